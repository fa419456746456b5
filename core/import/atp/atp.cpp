// The .atp files of Radeon Compute Profiler and CodeXL. This follows their writers' source: no real one was
// found.

#include <list>

#include "core/base/decimal.h"
#include "core/exchange/atp_layout.h"
#include "core/import/atp/calls.h"
#include "core/import/atp/lines.h"
#include "core/import/importers.h"
#include "core/import/own_records.h"

namespace lanescope::atp {
namespace {

using import::Assembler;

void readHeader(std::string_view header, TrackId process, Assembler& assembler) {
    CaptureInfo& info = assembler.info();
    Track& track = assembler.tracks()[process];
    for (std::string_view line; !(line = Lines::takeLine(header)).empty();) {
        const std::string_view key = trimmed(takeUpTo(line, '='));
        std::string_view value = trimmed(line);
        if (key.ends_with("ExcludedAPIs")) {
            while (!value.empty()) {
                if (const std::string_view name = trimmed(takeUpTo(value, ',')); !name.empty())
                    info.excluded[std::string(name)] = std::nullopt;
            }
        } else if (key == "EnvVar") {
            const std::string_view name = takeUpTo(value, '=');
            track.properties[std::string(property::kVariablePrefix).append(name)] = value;
        } else if (key == "Application") {
            info.command.emplace(info.command.begin(), value);
            track.name = value.substr(value.find_last_of("/\\") + 1);
        } else if (key == "ApplicationArgs") {
            if (!value.empty()) info.command.emplace_back(value);
        } else {
            assembler.describe(std::array{textField(key, value)});
        }
    }
}

void addMarkers(std::span<const std::string_view> blocks, TrackId thread, Assembler& assembler,
                const Progress& progress) {
    struct Open {
        std::string_view name;
        std::string_view group;
        Time start;
    };
    std::vector<Open> open;
    const auto close = [&](Time end, EventFlags flags) {
        const auto [name, group, start] = open.back();
        open.pop_back();
        const bool isDefault = group.empty() || group == kDefaultGroup;
        const TrackId track =
            assembler.tracks().markers(thread, isDefault ? kDefaultMarkerDomain : unescaped(group));
        assembler.add({.track = track,
                       .kind = EventKind::Marker,
                       .name = unescaped(name),
                       .start = start,
                       .end = end,
                       .flags = flags});
    };
    for (const std::string_view block : blocks) {
        Lines lines(block, progress);
        for (std::string_view line; !(line = lines.next()).empty();) {
            const std::string_view word = takeWord(line);
            std::string_view name = word == kBeginMarker ? takeWord(line) : "";
            std::optional<Time> time = parseTime(takeWord(line));
            // A marker that is named at its end may begin with no name.
            if (!time && parseTime(name)) time = parseTime(std::exchange(name, {}));
            if (!time || !isOneOf(word, {kBeginMarker, kEndMarker, kNamingEndMarker})) {
                assembler.skip("of markers that could not be read");
            } else if (word == kBeginMarker) {
                open.push_back({name, line, *time});
            } else if (open.empty()) {
                assembler.skip("for the end of a marker that never began");
            } else {
                if (word == kNamingEndMarker && !line.empty()) open.back().name = takeWord(line);
                if (word == kNamingEndMarker && !line.empty()) open.back().group = line;
                close(*time, EventFlags::None);
            }
        }
    }
    if (!open.empty()) assembler.warn("Some markers never ended; they are shown up to the end of the trace.");
    while (!open.empty())
        close(std::max(assembler.latestTime(), open.back().start), EventFlags::NeverReturned);
}

void addOwnRecords(std::string_view text, Assembler& assembler, const Progress& progress) {
    Lines lines(text.substr(0, text.size() - kOwnEnd.size()), progress);
    import::OwnRecords records(assembler, lines.next());
    Fields attributes;
    Fields fields;
    for (std::string_view line; !(line = lines.next()).empty();) {
        attributes.clear();
        fields.clear();
        if (!readJsonObject(takeUpTo(line, '\t'), attributes) ||
            (!line.empty() && !readJsonObject(line, fields))) {
            assembler.skip("of JSON that could not be read");
            continue;
        }
        records.addRow(attributes, fields);
    }
    assembler.setFormat("Lanescope's .atp");
}

void addContents(const Contents& contents, Assembler& assembler, const Progress& progress) {
    import::TrackTree& tracks = assembler.tracks();
    const TrackId process = contents.pid ? tracks.process(*contents.pid) : tracks.soleProcess();
    readHeader(contents.header, process, assembler);
    const Progress silent = progress.withoutReports();
    DeviceWork work(contents, process, assembler, silent);
    std::size_t done = 0;
    for (const auto& [key, entries] : contents.threads) {
        const double from = Progress::shareOf(done, contents.threads.size());
        addCalls(entries, tracks.thread(process, key.first), work, assembler,
                 progress.part(from, Progress::shareOf(++done, contents.threads.size())));
    }
    for (const std::string_view block : contents.packets) {
        Lines lines(block, silent);
        for (std::string_view line; !(line = lines.next()).empty();) {
            const bool isCount = parseInteger(line).has_value();
            if (!isCount) work.addPacket(line);
        }
    }
    for (const auto& [tid, blocks] : contents.markers)
        addMarkers(blocks, tracks.thread(process, tid), assembler, silent);
    if (contents.pid)
        assembler.warn(
            "These are the fragments of a run that was interrupted, so its last calls may be missing.");
    assembler.setFormat(contents.pid ? "Fragments of a .atp trace" : "Radeon Compute Profiler .atp");
}

}  // namespace
}  // namespace lanescope::atp

void lanescope::import::importAtp(Paths files, Assembler& assembler, const Progress& progress) {
    constexpr double kIndexingShare = 0.2;
    std::list<Input> inputs;
    atp::Contents contents;
    for (const std::filesystem::path& file : files) {
        const double from = kIndexingShare * Progress::shareOf(inputs.size(), files.size());
        const double to = kIndexingShare * Progress::shareOf(inputs.size() + 1, files.size());
        contents.add(inputs.emplace_back(file, progress.part(from, to)), assembler);
    }
    if (contents.ownRecords.substr(contents.ownRecords.find_last_of(kBlanks) + 1) == atp::kOwnEnd) {
        atp::addOwnRecords(contents.ownRecords, assembler, progress.part(kIndexingShare, 1));
    } else {
        if (!contents.ownRecords.empty())
            assembler.warn(
                "The export is cut off in its last section, so only what .atp itself can hold is shown.");
        atp::addContents(contents, assembler, progress.part(kIndexingShare, 1));
    }
    for (const Input& input : inputs) {
        for (const std::string& warning : input.warnings()) assembler.warn(warning);
    }
}
