#include "core/analysis/summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/trace/saturating.h"

namespace lanescope {
namespace {

void addName(const NameTotals& totals, const std::string& name, Summary& summary) {
    if (isDeviceWork(totals.kind)) addTo(summary.untimed, totals.untimed);
    switch (totals.kind) {
    case EventKind::Call:
        addTo(summary.apiCalls, totals.count);
        addTo(summary.failedCalls, totals.failed);
        addTo(summary.calls[name], totals.count);
        break;
    case EventKind::Kernel:
        addTo(summary.kernels, totals.count);
        addTo(summary.kernelNs, totals.total);
        summary.byKernel.push_back({name, totals.count, totals.total});
        break;
    case EventKind::Copy:
        addTo(summary.copies, totals.count);
        addTo(summary.copyNs, totals.total);
        addTo(summary.copiedBytes, totals.bytes);
        break;
    case EventKind::Fill: addTo(summary.fills, totals.count); break;
    case EventKind::Command: addTo(summary.commands, totals.count); break;
    case EventKind::Marker:
        addTo(summary.markers, totals.count);
        summary.byMarker.push_back({name, totals.count, totals.total});
        break;
    case EventKind::Pause:
        addTo(summary.pauses, totals.count);
        addTo(summary.pausedNs, totals.total);
        break;
    case EventKind::Operator: addTo(summary.operators, totals.count); break;
    case EventKind::Other: addTo(summary.others, totals.count); break;
    case EventKind::Sample: break;
    }
}

}  // namespace

Summary summarize(const Trace& trace) {
    Summary summary;
    const Totals& totals = trace.totals();
    for (const NameTotals& name : totals.byName) addName(name, std::string(trace.text(name.name)), summary);
    const auto tookLonger = [](const Summary::NamedTotal& a, const Summary::NamedTotal& b) {
        return a.totalNs != b.totalNs ? a.totalNs > b.totalNs : a.name < b.name;
    };
    std::ranges::sort(summary.byKernel, tookLonger);
    std::ranges::sort(summary.byMarker, tookLonger);
    summary.processes = std::ranges::count(trace.tracks(), TrackKind::Process, &Track::kind);
    summary.busyNs = totals.busy;
    summary.spanNs = totals.span.length();
    summary.ended = toText(trace.info().ending);
    summary.warnings = trace.warnings();
    for (const auto& [cause, count] : trace.info().losses) {
        addTo(summary.lost, count);
        if (count > 0)
            summary.warnings.push_back(fmt::format("Lost: {} {}.", formatCount(count, "record"), cause));
    }
    return summary;
}

}  // namespace lanescope
