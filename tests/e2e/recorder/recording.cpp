#include "tests/e2e/recorder/recording.h"

#include <algorithm>
#include <sstream>

#include "core/arguments/arguments.h"
#include "core/lsc/open.h"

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

ProcessResult RecorderTest::run(const Strings& command, const Strings& flags, Strings environment) const {
    Strings arguments{"record", "--emulate", "-o", output()};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    arguments.emplace_back("--");
    arguments.insert(arguments.end(), command.begin(), command.end());
    environment.push_back("TMPDIR=" + temporaryFolder().string());
    return runLanescope(arguments, {.environment = environment});
}

Recording RecorderTest::record(const Strings& command, const Strings& flags, const Strings& environment,
                               int status) const {
    const ProcessResult result = run(command, flags, environment);
    if (result.status != status) throw std::runtime_error(testing::PrintToString(result));
    return {result, openTrace(output())};
}

std::string RecorderTest::runtimeLibrary() {
    return GetParam() == "system" ? SYSTEM_RUNTIME : ROCM6_RUNTIME;
}

std::string RecorderTest::moduleFile() {
    return buildPath("tests/code/recorder_module.co");
}

bool RecorderTest::runtimeHas(const char* symbol) {
    return runProcess({"grep", "-qaF", symbol, runtimeLibrary()}).status == 0;
}

}  // namespace lanescope::test
