#include "core/performance/lacks.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/summary.h"
#include "core/base/text.h"
#include "core/performance/analysis.h"

namespace lanescope {
namespace {

using Sentences = std::vector<std::string>;

void addOfRecording(const Trace& trace, const Summary& summary, Sentences& lacks) {
    if (!trace.info().emulatedArch.empty())
        lacks.emplace_back(
            "Device times are emulated, and say nothing of a real GPU's speed. Nor do the findings.");
    if (trace.dumpCount() > 0) {
        lacks.push_back(
            fmt::format("Dumping held up {}, and the gaps around them have no cause here. Record without "
                        "--dump for true times.",
                        formatCount(trace.dumpCount(), "launch", "launches")));
    }
    if (trace.info().timing == TimingSource::Events)
        lacks.emplace_back(
            "Device times come from pairs of events, and so include the gaps around the work.");
    const auto wasLeftOut = [](const auto& function) { return function.second > 0U; };
    if (std::ranges::any_of(trace.info().excluded, wasLeftOut))
        lacks.emplace_back(
            "Some calls were left out of the recording. A wait or an allocation among them counts as the "
            "host's delay.");
    if (const auto stacks = trace.info().properties.find("with_stack");
        stacks != trace.info().properties.end() && stacks->second == "1")
        lacks.emplace_back(
            "PyTorch recorded Python's stacks, which slows the host and so lengthens the device's idle "
            "time.");
    if (summary.pauses > 0)
        lacks.push_back(fmt::format("Recording was off for {}, which is not counted as the host's delay.",
                                    formatDuration(summary.pausedNs)));
}

void addOfWork(const Analysis& analysis, const Summary& summary, Sentences& lacks) {
    DeviceAnalysis all;
    for (const DeviceAnalysis& device : analysis.devices) {
        all.workCount += device.workCount;
        all.untimed += device.untimed;
        all.uncalled += device.uncalled;
        all.latency.early += device.latency.early;
    }
    const auto pieces = [](std::uint64_t count) { return formatCount(count, "piece") + " of device work"; };
    if (const std::uint64_t untimed = analysis.isWhole ? summary.untimed : all.untimed; untimed > 0)
        lacks.push_back(
            fmt::format("There are no times for {}, so the device may have been busy where it seems idle.",
                        pieces(untimed)));
    if (all.workCount == 0) {
        lacks.emplace_back(analysis.isWhole ? "There is no device work, so nothing can be said of a GPU."
                                            : "There is no device work in this range.");
    } else if (all.uncalled > 0 && all.uncalled == all.workCount - all.untimed) {
        lacks.emplace_back(
            "No device work is linked to a call, so idle time has no cause and launches have no latency. "
            "Trace the runtime's calls too.");
    } else if (all.uncalled > 0) {
        lacks.push_back(fmt::format("There is no call for {}, so the gaps before those have no cause.",
                                    pieces(all.uncalled)));
    }
    if (all.latency.early > 0)
        lacks.push_back(
            fmt::format("The clocks of host and device disagree: {} began before the call. Latencies are too "
                        "short by as much.",
                        pieces(all.latency.early)));
}

void addOfCopies(const Analysis& analysis, Sentences& lacks) {
    std::uint64_t unsized = 0;
    std::uint64_t unknown = 0;
    for (const CopyClass& copies : analysis.copies) {
        if (copies.leastBytes == 0) unsized += copies.count;
        const bool hasHostSide = copies.direction == CopyDirection::HostToDevice ||
                                 copies.direction == CopyDirection::DeviceToHost;
        if (hasHostSide && copies.hostMemory == HostMemory::Unknown) unknown += copies.count;
    }
    if (unsized > 0)
        lacks.push_back(fmt::format("There is no size, and so no bandwidth, for {}.",
                                    formatCount(unsized, "copy", "copies")));
    if (unknown > 0)
        lacks.push_back(fmt::format("It is not known whether the host's memory was pinned in {}.",
                                    formatCount(unknown, "copy", "copies")));
}

void addOfKernels(const Analysis& analysis, Sentences& lacks) {
    std::uint64_t launches = 0;
    for (const NameStatistics& name : analysis.names) {
        if (name.kind == EventKind::Kernel) launches += name.count - name.untimed;
    }
    std::uint64_t sized = 0;
    std::uint64_t placed = 0;
    std::uint64_t bounded = 0;
    bool knowsSpills = false;
    for (const KernelShape& shape : analysis.shapes) {
        if (shape.needs.groupSize != KernelNeeds::kUnknown) sized += shape.count;
        if (shape.occupancy) placed += shape.count;
        if (shape.occupancy && shape.occupancy->isUpperBound) bounded += shape.count;
        knowsSpills = knowsSpills || shape.needs.spills != KernelNeeds::kUnknown;
    }
    const auto count = [](std::uint64_t number) { return formatCount(number, "launch", "launches"); };
    if (sized < launches)
        lacks.push_back(fmt::format("There is no work-group size, and so no occupancy, for {}.",
                                    count(launches - sized)));
    if (placed < sized)
        lacks.push_back(
            fmt::format("The device's architecture is not known, and so nor is the occupancy of {}.",
                        count(sized - placed)));
    if (bounded > 0)
        lacks.push_back(
            fmt::format("The registers or the LDS of {} are not known, so their occupancy is an upper bound.",
                        count(bounded)));
    if (sized > 0 && !knowsSpills)
        lacks.emplace_back(
            "Spills are counted only in recordings of HIP. Elsewhere, private memory may hold spills, arrays "
            "or a stack.");
}

}  // namespace

std::vector<std::string> listLacks(const Trace& trace, const Analysis& analysis) {
    const Summary summary = summarize(trace);
    Sentences lacks;
    addOfRecording(trace, summary, lacks);
    addOfWork(analysis, summary, lacks);
    addOfCopies(analysis, lacks);
    addOfKernels(analysis, lacks);
    if (analysis.memory.empty())
        lacks.emplace_back("There are no allocations of device memory, so its use is unknown.");
    if (analysis.ranges.empty())
        lacks.emplace_back(
            "There are no markers or operators, so time is not shown by part of the program. ROCTX or NVTX "
            "ranges give that.");
    std::ranges::copy(summary.warnings, std::back_inserter(lacks));
    return lacks;
}

}  // namespace lanescope
