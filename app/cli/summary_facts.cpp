#include "app/cli/summary_facts.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/analysis/inventory.h"
#include "core/analysis/memory_use.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/trace/running_call.h"

namespace lanescope::cli {
namespace {

constexpr std::size_t kMostPausesInJson = 1000;
constexpr std::size_t kMostRows = 8;
constexpr std::size_t kLineLength = 90;

using Lines = std::vector<std::string>;

/// Nothing if the allocations are damaged, which the trace then warns of.
std::optional<MemoryUse> memoryUseOf(const Trace& trace) {
    try {
        return measureMemoryUse(trace);
    } catch (const Error&) {
        return std::nullopt;
    }
}

Json numberOf(const Trace& trace, TrackId track, TrackKind kind) {
    const auto found = trace.ancestor(track, kind);
    return found ? Json(trace.track(*found).number) : Json();
}

/// What an unfinished capture has no event for yet may lie before all that it has.
Time sinceStart(const Trace& trace, Time time) {
    return trace.eventCount() > 0 ? std::max(time - trace.span().begin, Time{0}) : 0;
}

Json unfinishedToJson(const Trace& trace, EventKind kind) {
    Json list = Json::array();
    const auto add = [&](std::string_view name, TrackId track, Time start) {
        list.push_back({{"name", name},
                        {"process", numberOf(trace, track, TrackKind::Process)},
                        {"thread", numberOf(trace, track, TrackKind::Thread)},
                        {"start_ns", sinceStart(trace, start)}});
    };
    for (const PlacedEvent& event : listUnfinished(trace, kind))
        add(trace.text(event.name), event.id.track, event.start);
    if (kind != EventKind::Call) return list;
    for (std::uint32_t id = 0; id < trace.tracks().size(); ++id) {
        if (const auto call = runningCallOf(trace.tracks()[id])) add(call->name, TrackId{id}, call->start);
    }
    return list;
}

void addProcesses(const Trace& trace, Json& object) {
    Json list = Json::array();
    Properties versions;
    Properties variables;
    for (const ProcessFacts& process : listProcesses(trace)) {
        const Track& track = trace.track(process.track);
        list.push_back({{"process", track.number},
                        {"name", track.name},
                        {"versions", process.versions},
                        {"variables", process.variables}});
        versions.insert(process.versions.begin(), process.versions.end());
        variables.insert(process.variables.begin(), process.variables.end());
    }
    object["versions"] = versions;
    object["variables"] = variables;
    object["by_process"] = list;
}

/// The first few under one title, each once.
void addRows(TextTable& table, const std::string& title, const Lines& lines, std::size_t most = kMostRows) {
    Lines shown;
    for (const std::string& line : lines) {
        if (std::ranges::find(shown, line) != shown.end()) continue;
        if (shown.size() == most) return table.addRow({"", "... and more; --json lists them."});
        table.addRow({shown.empty() ? title : "", line});
        shown.push_back(line);
    }
}

/// Joins short items into lines.
Lines wrap(const Lines& items) {
    Lines lines;
    for (const std::string& item : items) {
        if (!lines.empty()) lines.back() += ',';
        if (lines.empty() || lines.back().size() + item.size() >= kLineLength) {
            lines.push_back(item);
        } else {
            lines.back() += ' ' + item;
        }
    }
    return lines;
}

Lines describeDevices(const Trace& trace) {
    std::vector<DeviceFacts> devices = listDevices(trace);
    std::ranges::stable_partition(devices, &DeviceFacts::used);
    Lines lines;
    for (const DeviceFacts& device : devices) {
        const Track& track = trace.track(device.track);
        std::string line = fmt::format("{} {}", device.api, track.number);
        if (!track.name.empty()) line += ": " + track.name;
        if (!device.pciAddress.empty()) line += " at " + device.pciAddress;
        if (!device.driverVersion.empty()) line += ", driver " + device.driverVersion;
        // One that another process used is listed already.
        if (!device.used && std::ranges::find(lines, line) == lines.end()) line += " (not used)";
        lines.push_back(line);
    }
    return lines;
}

Lines describePauses(const Trace& trace) {
    Lines lines;
    for (const PauseSpan& pause : listPauses(trace, kMostRows + 1)) {
        lines.push_back(fmt::format("from {} {} in {}", formatDuration(sinceStart(trace, pause.start)),
                                    pause.end ? "to " + formatDuration(sinceStart(trace, *pause.end)) : "on",
                                    trackTitle(trace.track(pause.process))));
    }
    return lines;
}

Lines describeUnfinished(const Trace& trace, EventKind kind) {
    Lines lines;
    for (const PlacedEvent& event : listUnfinished(trace, kind)) {
        const TrackId owner = trace.ancestor(event.id.track, TrackKind::Thread)
                                  .value_or(trace.track(event.id.track).parent.value_or(event.id.track));
        lines.push_back(fmt::format("{} in {}, after {}", trace.text(event.name),
                                    trackTitle(trace.track(owner)), formatDuration(event.duration())));
    }
    if (kind != EventKind::Call) return lines;
    for (const Track& track : trace.tracks()) {
        if (const auto call = runningCallOf(track))
            lines.push_back(fmt::format("{} in {}, as far as this file goes", call->name, trackTitle(track)));
    }
    return lines;
}

Lines describeExcluded(const CaptureInfo& info, bool counted) {
    Lines items;
    for (const auto& [name, count] : info.excluded) {
        if (count.has_value() == counted)
            items.push_back(count ? fmt::format("{} ({})", name, formatCount(*count)) : name);
    }
    return wrap(items);
}

Lines describeProperties(const Trace& trace, Properties ProcessFacts::* which, char separator) {
    std::set<std::string> items;
    for (const ProcessFacts& process : listProcesses(trace)) {
        for (const auto& [name, value] : process.*which)
            items.insert(fmt::format("{}{}{}", name, separator, value));
    }
    return wrap({items.begin(), items.end()});
}

}  // namespace

void addFacts(const Trace& trace, Json& object) {
    Json& devices = object["devices"] = Json::array();
    for (const DeviceFacts& device : listDevices(trace)) {
        const Track& track = trace.track(device.track);
        devices.push_back({{"process", numberOf(trace, device.track, TrackKind::Process)},
                           {"api", device.api},
                           {"ordinal", track.number},
                           {"name", orNull(track.name)},
                           {"pci_address", orNull(device.pciAddress)},
                           {"driver_version", orNull(device.driverVersion)},
                           {"used", device.used}});
    }
    const std::optional<MemoryUse> memory = memoryUseOf(trace);
    object["allocations"] = !memory ? Json()
                                    : Json{{"count", memory->allocations},
                                           {"peak_bytes", memory->peakBytes},
                                           {"held", memory->held},
                                           {"held_bytes", memory->heldBytes}};
    object["never_returned"] = unfinishedToJson(trace, EventKind::Call);
    object["open_ranges"] = unfinishedToJson(trace, EventKind::Marker);

    Json& excluded = object["excluded"] = Json::object();
    for (const auto& [name, count] : trace.info().excluded) excluded[name] = count ? Json(*count) : Json();

    Json& pauses = object["pauses"] = Json::array();
    for (const PauseSpan& pause : listPauses(trace, kMostPausesInJson)) {
        pauses.push_back({{"process", trace.track(pause.process).number},
                          {"start_ns", sinceStart(trace, pause.start)},
                          {"end_ns", pause.end ? Json(sinceStart(trace, *pause.end)) : Json()}});
    }
    addProcesses(trace, object);
}

void addFacts(const Trace& trace, TextTable& table) {
    constexpr std::size_t kMostDevices = 32;
    constexpr std::size_t kMostUncountedRows = 2;
    if (const auto memory = memoryUseOf(trace); memory && memory->allocations > 0) {
        table.addRow(
            {"Allocations", fmt::format("{}, at most {} at once; {} held at the end ({})",
                                        formatCount(memory->allocations), formatBytes(memory->peakBytes),
                                        formatCount(memory->held), formatBytes(memory->heldBytes))});
    }
    addRows(table, "Recording off", describePauses(trace));
    addRows(table, "Never returned", describeUnfinished(trace, EventKind::Call));
    addRows(table, "Open ranges", describeUnfinished(trace, EventKind::Marker));
    addRows(table, "Left out", describeExcluded(trace.info(), true));
    addRows(table, "Left out, uncounted", describeExcluded(trace.info(), false), kMostUncountedRows);
    addRows(table, "Devices", describeDevices(trace), kMostDevices);
    addRows(table, "Versions", describeProperties(trace, &ProcessFacts::versions, ' '));
    addRows(table, "Variables", describeProperties(trace, &ProcessFacts::variables, '='));
}

}  // namespace lanescope::cli
