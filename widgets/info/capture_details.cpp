#include "widgets/info/capture_details.h"

#include <QDateTime>

#include "core/analysis/inventory.h"
#include "core/base/text.h"
#include "core/trace/running_call.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/shell_words.h"

namespace lanescope {
namespace {

/// A build can start thousands of processes.
constexpr std::size_t kMostProcesses = 200;
constexpr std::size_t kMostOpenRows = 12;

QString countText(std::uint64_t count) {
    return displayText(formatCount(count));
}

QString labelOf(std::string_view key) {
    if (key == property::kApi) return "API";
    if (key == property::kPciAddress) return "PCI address";
    const QString text = displayText(key);
    return text.left(1).toUpper() + text.mid(1);
}

/// A group with no rows is left out.
void addGroup(std::vector<Detail>& details, const QString& name, std::vector<Detail> rows) {
    const bool isLong = rows.size() > kMostOpenRows;
    if (!rows.empty()) details.push_back({.name = name, .children = std::move(rows), .startsFolded = isLong});
}

void addProperties(std::vector<Detail>& rows, const Properties& properties) {
    std::vector<Detail> versions;
    std::vector<Detail> variables;
    for (const auto& [key, value] : properties) {
        if (key.starts_with(property::kVersionPrefix)) {
            versions.push_back(
                {displayText(key.substr(property::kVersionPrefix.size())), displayText(value)});
        } else if (key.starts_with(property::kVariablePrefix)) {
            variables.push_back({displayText(key.substr(property::kVariablePrefix.size())),
                                 value.empty() ? "(empty)" : displayText(value)});
        } else if (key != property::kPausedSince && key != property::kClockOrigin &&
                   key != property::kTitle && key != property::kSortIndex) {
            rows.push_back({labelOf(key), displayText(value)});
        }
    }
    addGroup(rows, "Versions", std::move(versions));
    addGroup(rows, "Variables", std::move(variables));
}

Detail runOf(const Trace& trace, bool isLive) {
    const CaptureInfo& info = trace.info();
    std::vector<Detail> rows;
    QStringList words;
    for (const std::string& word : info.command) words << displayText(word);
    if (!words.isEmpty()) rows.push_back({"Command", joinShellWords(words)});
    if (!info.host.empty()) rows.push_back({"Host", displayText(info.host)});
    if (info.startedAt != 0) {
        const QDateTime started = QDateTime::fromMSecsSinceEpoch(info.startedAt / 1'000'000, Qt::UTC);
        rows.push_back({"Started", started.toString("yyyy-MM-dd hh:mm:ss 'UTC'")});
    }
    rows.push_back({"Ended", isLive ? "still running" : displayText(toText(info.ending))});
    rows.push_back({"Length", displayText(formatDuration(trace.span().length()))});
    rows.push_back({"Device times", displayText(toText(info.timing))});
    if (!info.emulatedArch.empty()) rows.push_back({"Emulated GPU", displayText(info.emulatedArch)});
    addProperties(rows, info.properties);
    return {.name = "Run", .children = std::move(rows)};
}

std::vector<Detail> gapsOf(const Trace& trace) {
    std::vector<Detail> rows;
    for (const auto& [cause, count] : trace.info().losses) {
        if (count > 0) rows.push_back({"Lost", displayText(formatCount(count, "record") + ' ' + cause)});
    }
    std::uint64_t untimed = 0;
    for (const NameTotals& totals : trace.totals().byName) {
        if (isDeviceWork(totals.kind)) untimed += totals.untimed;
        if (totals.kind != EventKind::Pause) continue;
        rows.push_back({"Recording off", displayText(formatDuration(totals.total) + ", in " +
                                                     formatCount(totals.count, "pause"))});
    }
    if (untimed > 0)
        rows.push_back({"Untimed", displayText(formatCount(untimed, "piece", "pieces") + " of device work")});
    for (const PlacedEvent& call : listUnfinished(trace, EventKind::Call)) {
        if (rows.size() > kMostProcesses) break;
        rows.push_back({.name = "Never returned",
                        .value = displayText(trace.text(call.name)),
                        .type = displayText(trackTitle(trace.track(call.id.track))),
                        .link = call});
    }
    for (const Track& track : trace.tracks()) {
        if (const auto call = runningCallOf(track); call && rows.size() <= kMostProcesses)
            rows.push_back({"Not returned", displayText(call->name), displayText(trackTitle(track))});
    }
    for (const std::string& warning : trace.warnings()) rows.push_back({"Warning", displayText(warning)});
    return rows;
}

std::vector<Detail> excludedOf(const CaptureInfo& info) {
    std::vector<Detail> counted;
    std::vector<Detail> uncounted;
    for (const auto& [name, count] : info.excluded) {
        if (count) counted.push_back({displayText(name), countText(*count), *count == 1 ? "call" : "calls"});
        if (!count) uncounted.push_back({displayText(name)});
    }
    if (uncounted.empty()) return counted;
    const QString functions = displayText(formatCount(uncounted.size(), "function"));
    counted.push_back(
        {.name = "Not counted", .value = functions, .children = std::move(uncounted), .startsFolded = true});
    return counted;
}

Detail deviceOf(const Track& device) {
    Detail detail{QString("Device %1").arg(device.number),
                  device.name.empty() ? "unnamed" : displayText(device.name)};
    addProperties(detail.children, device.properties);
    return detail;
}

std::vector<Detail> processesOf(const Trace& trace) {
    struct Parts {
        std::vector<Detail> rows;
        std::vector<Detail> threads;
    };
    std::map<TrackId, Parts> processes;
    std::size_t count = 0;
    for (std::uint32_t number = 0; const Track& track : trace.tracks()) {
        const TrackId id{number++};
        if (track.kind == TrackKind::Process && ++count <= kMostProcesses) processes[id];
        const auto parent = track.parent ? processes.find(*track.parent) : processes.end();
        if (parent == processes.end()) continue;
        if (track.kind == TrackKind::Device) parent->second.rows.push_back(deviceOf(track));
        if (track.kind != TrackKind::Thread) continue;
        parent->second.threads.push_back({QString::number(track.number), displayText(track.name),
                                          displayText(formatCount(trace.eventCount(id), "event"))});
    }
    std::vector<Detail> sections;
    for (auto& [id, parts] : processes) {
        addProperties(parts.rows, trace.track(id).properties);
        addGroup(parts.rows, "Threads", std::move(parts.threads));
        sections.push_back({.name = displayText(trackTitle(trace.track(id))),
                            .children = std::move(parts.rows),
                            .startsFolded = !sections.empty()});
    }
    if (count > kMostProcesses) sections.push_back({"More processes", countText(count - kMostProcesses)});
    return sections;
}

}  // namespace

std::vector<Detail> describeCapture(const Trace& trace, bool isLive) {
    std::vector<Detail> sections{runOf(trace, isLive)};
    std::vector<Detail> gaps = gapsOf(trace);
    sections.push_back({.name = "Gaps", .value = gaps.empty() ? "none" : "", .children = std::move(gaps)});
    addGroup(sections, "Calls left out", excludedOf(trace.info()));
    std::ranges::move(processesOf(trace), std::back_inserter(sections));
    return sections;
}

}  // namespace lanescope
