#include "tests/support/recording.h"

#include <algorithm>
#include <sstream>

#include "core/arguments/arguments.h"

namespace lanescope::test {
namespace {

std::string describe(const ArgumentValue& value) {
    if (value.target) {
        return describeAllocation(value.target->allocation) + '+' + std::to_string(value.target->offset);
    }
    if (value.children.empty()) return value.text;
    std::string text;
    for (const ArgumentValue& field : value.children) {
        text += (text.empty() ? "{" : ", ") + field.name + '=' + describe(field);
    }
    return text + '}';
}

}  // namespace

std::uint64_t Recording::reported(const std::string& name) const {
    std::istringstream lines(run.out);
    std::string word;
    for (std::uint64_t number = 0; lines >> word >> number;) {
        if (word == name) return number;
    }
    throw std::runtime_error("The program did not report " + name + ": " + run.out);
}

std::vector<PlacedEvent> Recording::events(EventKind kind, std::optional<TrackId> track) const {
    std::vector<PlacedEvent> found;
    for (std::uint32_t i = 0; i < trace->tracks().size(); ++i) {
        if (track && *track != TrackId{i}) continue;
        trace->forEachEvent(TrackId{i}, {}, [&](const PlacedEvent& event) {
            if (event.kind == kind) found.push_back(event);
        });
    }
    std::ranges::stable_sort(found, {}, &Event::start);
    return found;
}

std::vector<PlacedEvent> Recording::calls(std::string_view wanted) const {
    std::vector<PlacedEvent> found = events(EventKind::Call);
    std::erase_if(found, [&](const PlacedEvent& call) { return name(call) != wanted; });
    return found;
}

Strings Recording::callNames() const {
    Strings names;
    for (const PlacedEvent& call : events(EventKind::Call)) names.push_back(name(call));
    std::erase_if(names, [](const std::string& it) {
        return it.starts_with("__hipRegister") || it.starts_with("__hipUnregister");
    });
    return names;
}

Strings Recording::values(const PlacedEvent& call) const {
    Strings texts;
    for (const NamedValue& value : trace->details(call.id).values)
        texts.push_back(value.field.name + '=' + value.text);
    return texts;
}

Strings Recording::arguments(std::uint64_t launch) const {
    Strings texts;
    for (const ArgumentValue& value : ArgumentReader(*trace).read(trace->launch(launch)).values) {
        texts.push_back(value.type + ' ' + value.name + '=' + describe(value));
    }
    return texts;
}

std::vector<TrackId> Recording::tracks(TrackKind kind) const {
    std::vector<TrackId> found;
    for (std::uint32_t i = 0; i < trace->tracks().size(); ++i) {
        if (trace->tracks()[i].kind == kind) found.push_back(TrackId{i});
    }
    return found;
}

std::size_t Recording::untimed(EventKind kind) const {
    return std::ranges::count_if(events(kind),
                                 [](const Event& event) { return event.has(EventFlags::Untimed); });
}

std::vector<int> Recording::launchesByProcess() const {
    std::map<TrackId, int> counts;
    for (std::uint64_t n = 0; n < trace->launchCount(); ++n) {
        ++counts[trace->ancestor(trace->launch(n).stream, TrackKind::Process).value()];
    }
    std::vector<int> result;
    result.reserve(counts.size());
    for (const auto& [process, count] : counts) result.push_back(count);
    return result;
}

}  // namespace lanescope::test
