#include "tests/e2e/formats/formats_test.h"

#include <fmt/format.h>
#include <sqlite3.h>
#include <zlib.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/import/open_files.h"

namespace lanescope::test {

Strings Opened::list(EventKind kind) const {
    Strings lines;
    for (const PlacedEvent& one : events(kind))
        lines.push_back(one.has(EventFlags::Untimed)
                            ? name(one) + " untimed"
                            : fmt::format("{} {}+{}", name(one), one.start, one.duration()));
    return lines;
}

PlacedEvent Opened::event(std::string_view wanted) const {
    for (unsigned kind = 0; kind <= toNumber(kLastEventKind); ++kind) {
        for (const PlacedEvent& one : events(static_cast<EventKind>(kind))) {
            if (name(one) == wanted) return one;
        }
    }
    throw std::logic_error(fmt::format("There is no event '{}'.", wanted));
}

std::string Opened::pathOf(TrackId id) const {
    const Track& track = trace->track(id);
    return (track.parent ? pathOf(*track.parent) + '/' : "") + trackTitle(track);
}

std::string Opened::callOf(std::string_view work) const {
    const std::optional<PlacedEvent> call = trace->callOf(event(work));
    return call ? name(*call) : "";
}

Strings Opened::samples(std::string_view counter) const {
    Strings lines;
    for (const PlacedEvent& sample : events(EventKind::Sample)) {
        if (name(sample) == counter)
            lines.push_back(fmt::format("{}={}", sample.start, sample.sampleValue()));
    }
    return lines;
}

Strings Opened::everything() const {
    Strings lines;
    for (std::uint32_t track = 0; track < trace->tracks().size(); ++track) {
        trace->forEachEvent(TrackId{track}, {}, [&](const PlacedEvent& one) {
            const EventDetails details = trace->details(one.id);
            Strings fields;
            for (const NamedValue& value : details.values) {
                // An export adds these to a recorded kernel.
                const bool isOfLaunch =
                    one.kind == EventKind::Kernel &&
                    (value.field.name.starts_with("argument ") || value.field.name == "call site");
                if (value.form != Value::Form::Absent && !isOfLaunch)
                    fields.push_back(value.field.name + '=' + value.text);
            }
            std::ranges::sort(fields);
            std::string& line = lines.emplace_back(fmt::format(
                "{} {} {} {}+{} bytes {} {} flags {} result {} {} [{}]", pathOf(one.id.track),
                toText(one.kind), name(one), one.start, one.duration(), one.bytes, toText(one.direction),
                toNumber(one.flags), one.result, details.result, fmt::join(fields, ";")));
            if (const auto call = trace->callOf(one)) line += fmt::format(" called at {}", call->start);
            if (const auto number = one.kind == EventKind::Kernel ? trace->launchOf(one) : std::nullopt) {
                const Launch launch = trace->launch(*number);
                line += fmt::format(" grid {} block {}", formatDim3(launch.grid), formatDim3(launch.block));
            }
        });
    }
    trace->forEachAllocation([&](const AllocationLifetime& held) {
        lines.push_back(fmt::format("allocation {:#x} {} '{}' {} to {}", held.allocation.address,
                                    held.allocation.size, held.allocation.name, held.allocated,
                                    held.freed.value_or(-1)));
    });
    trace->forEachFlowPoint({}, [&](const FlowPoint& point) {
        lines.push_back(fmt::format("flow {} {} {} {} {} {}", pathOf(point.track), point.time, point.id,
                                    toNumber(point.step), point.bindsToNext, trace->text(point.name)));
    });
    std::ranges::sort(lines);
    return lines;
}

Opened FormatsTest::open(const std::vector<std::filesystem::path>& paths) {
    // The fuzzer's seeds.
    if (const char* kept = std::getenv("TEST_KEEP_FILES")) {
        static int count = 0;
        const auto folder = std::filesystem::path(kept) / std::to_string(++count);
        std::filesystem::create_directory(folder);
        std::error_code ignored;
        for (const std::filesystem::path& path : paths) std::filesystem::copy(path, folder, ignored);
    }
    return {{{}, openFiles(paths)}};
}

Opened FormatsTest::openText(std::string_view content, std::string_view name) const {
    return open({m_scratch.write(name, content)});
}

std::string FormatsTest::refusalOf(const std::filesystem::path& path) {
    try {
        open({path});
        return {};
    } catch (const Error& error) {
        return error.what();
    }
}

std::filesystem::path FormatsTest::exportTo(const Opened& opened, std::string_view name,
                                            TimeRange range) const {
    exportTrace(*opened.trace, m_scratch / name, {.format = exportFormatOf(name).value(), .range = range});
    return m_scratch / name;
}

std::filesystem::path FormatsTest::gzip(std::string_view name, std::string_view content, int repeats) const {
    gzFile file = ::gzopen((m_scratch / name).c_str(), "wb");
    for (int i = 0; i < repeats; ++i) ::gzfwrite(content.data(), 1, content.size(), file);
    EXPECT_EQ(::gzclose(file), Z_OK);
    return m_scratch / name;
}

std::filesystem::path FormatsTest::makeDatabase(std::string_view name, const std::string& sql) const {
    sqlite3* database = nullptr;
    ::sqlite3_open((m_scratch / name).c_str(), &database);
    EXPECT_EQ(::sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
        << ::sqlite3_errmsg(database);
    ::sqlite3_close(database);
    return m_scratch / name;
}

Strings differences(const Strings& a, const Strings& b) {
    Strings lines;
    std::ranges::set_symmetric_difference(a, b, std::back_inserter(lines));
    return lines;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    if (text.find(from) == std::string::npos) throw std::logic_error(fmt::format("There is no '{}'.", from));
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

}  // namespace lanescope::test
