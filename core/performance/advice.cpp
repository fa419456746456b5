#include "core/performance/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/debuginfo/names.h"
#include "core/performance/analysis.h"
#include "core/performance/work_tracks.h"
#include "core/trace/saturating.h"

namespace lanescope {
namespace {

using Kind = Advice::Kind;

/// What is cheaper than this, or happens less often, is not worth a change to the program.
struct Threshold {
    double share;
    std::uint64_t count;
};
constexpr Time kLeastCost = 50'000;

Threshold thresholdOf(Kind kind) {
    switch (kind) {
    case Kind::TinyLaunches: return {0.02, 16};
    case Kind::Synchronise:
    case Kind::PageableCopies:
    case Kind::AllocationInLoop: return {0.02, 3};
    case Kind::HeldBack: return {0.1, 3};
    case Kind::PartialWaves:
    case Kind::Spills: return {0.02, 1};
    case Kind::LateHost:
    case Kind::ExposedCommunication: break;
    }
    return {0.1, 1};
}

Time scaled(Time time, double factor) {
    return std::llround(std::min(static_cast<double>(time) * factor, static_cast<double>(kMaxTime) / 2));
}

std::string meanOf(Time total, std::uint64_t count) {
    return formatDuration(total / static_cast<Time>(std::max<std::uint64_t>(count, 1)));
}

class Adviser {
public:
    Adviser(const Trace& trace, const Analysis& analysis) : m_trace(trace), m_analysis(analysis) {}

    std::vector<Advice> advise() && {
        offerForWorstDevice(&Adviser::tinyLaunches);
        offerForWorstDevice(&Adviser::synchronises);
        offerForWorstDevice(&Adviser::allocations);
        offerForWorstDevice(&Adviser::lateHost);
        offerForWorstDevice(&Adviser::heldBack);
        offerForWorstDevice(&Adviser::communication);
        offerPageableCopies();
        offerForKernels(&Adviser::partialWaves);
        offerForKernels(&Adviser::spills);
        std::ranges::stable_sort(m_advice, std::greater(), &Advice::cost);
        return std::move(m_advice);
    }

private:
    /// Its cost is judged against `time`, where that is given.
    bool matters(Advice& advice, std::optional<Time> time = {}) const {
        const Threshold least = thresholdOf(advice.kind);
        advice.cost = std::min(advice.cost, m_analysis.active.length());
        advice.share = shareOf(advice.cost, m_analysis.active.length());
        return advice.cost >= kLeastCost &&
               shareOf(advice.cost, time.value_or(m_analysis.active.length())) >= least.share &&
               advice.count >= least.count;
    }

    /// Devices run side by side, so their costs do not add up.
    void offerForWorstDevice(Advice (Adviser::*examine)(const DeviceAnalysis&) const) {
        std::optional<Advice> worst;
        TrackId worstDevice{};
        std::size_t affected = 0;
        for (const DeviceAnalysis& device : m_analysis.devices) {
            Advice advice = (this->*examine)(device);
            // A fault in a loop is one however long it took to set that up.
            const bool recurs = thresholdOf(advice.kind).count > 1;
            if (!matters(advice, recurs ? std::optional(device.time.busy + device.patterns.steadyIdle)
                                        : std::nullopt))
                continue;
            ++affected;
            if (worst && advice.cost <= worst->cost) continue;
            worst = std::move(advice);
            worstDevice = device.device;
        }
        if (!worst) return;
        if (worst->kind == Kind::LateHost) worst->evidence += describeHost(worstDevice, worst->example);
        if (m_analysis.devices.size() > 1) {
            worst->evidence +=
                fmt::format(" It affects {} of {} devices; these figures are of the worst, {}.", affected,
                            m_analysis.devices.size(), deviceTitle(m_trace, worstDevice));
        }
        m_advice.push_back(std::move(*worst));
    }

    /// The kernels of which it holds make one piece of advice, led by the dearest.
    void offerForKernels(std::optional<Advice> (Adviser::*examine)(const KernelShape&) const) {
        std::map<TrackId, std::vector<Advice>> byDevice;
        for (const KernelShape& shape : m_analysis.shapes) {
            if (auto advice = (this->*examine)(shape)) byDevice[shape.device].push_back(std::move(*advice));
        }
        std::optional<Advice> worst;
        for (const auto& [device, all] : byDevice) {
            Advice sum = std::ranges::max(all, {}, &Advice::cost);
            sum.cost = 0;
            sum.count = 0;
            for (const Advice& each : all) {
                addTo(sum.cost, each.cost);
                sum.count += each.count;
            }
            if (all.size() > 1)
                sum.evidence +=
                    fmt::format(" The cost includes {}.", formatCount(all.size() - 1, "more such kernel"));
            if (matters(sum) && (!worst || sum.cost > worst->cost)) worst = std::move(sum);
        }
        if (worst) m_advice.push_back(std::move(*worst));
    }

    std::string kernelName(StringId name) const { return elided(shortKernelName(m_trace.text(name)), 80); }

    static StringId dearestOf(const GapPattern& pattern) {
        if (pattern.costByName.empty()) return StringId::Empty;
        return std::ranges::max_element(pattern.costByName, {},
                                        [](const auto& entry) { return entry.second; })
            ->first;
    }

    static Advice fromPattern(Kind kind, const GapPattern& pattern) {
        return {.kind = kind,
                .cost = pattern.cost,
                .count = pattern.count,
                .example = pattern.example,
                .event = pattern.exampleWork};
    }

    void pointAt(Advice& advice, EventId id) const {
        advice.event = id;
        if (const auto event = m_trace.event(id)) advice.example = {event->start, event->end};
    }

    bool isOpenCl(const DeviceAnalysis& device) const {
        const Properties& properties = m_trace.track(device.device).properties;
        return properties.contains(property::kApi) && properties.at(property::kApi) == toText(Api::OpenCl);
    }

    Advice tinyLaunches(const DeviceAnalysis& device) const {
        const GapPattern& pattern = device.patterns.tinyLaunches;
        Advice advice = fromPattern(Kind::TinyLaunches, pattern);
        advice.title = "Tiny launches leave the device waiting";
        advice.evidence = fmt::format(
            "{} ran for {} on average, each after a gap of {}: the device finishes them faster than they are "
            "launched. The most time was lost before {}.",
            formatCount(pattern.count, "launch", "launches"), meanOf(pattern.work, pattern.count),
            meanOf(pattern.idle, pattern.count), kernelName(dearestOf(pattern)));
        advice.remedy =
            isOpenCl(device)
                ? "Merge the kernels, give each launch more work, or record them in a command buffer."
                : "Capture the sequence in a graph and launch that, fuse the kernels, or give each launch "
                  "more work.";
        advice.basis =
            "The gaps, less the 1 µs that stays between the kernels of a graph. Any profiler slows the "
            "host's launches, so the gain without one is smaller.";
        return advice;
    }

    Advice synchronises(const DeviceAnalysis& device) const {
        const GapPattern& pattern = device.patterns.synchronises;
        Advice advice = fromPattern(Kind::Synchronise, pattern);
        advice.title = "Synchronising drains the device";
        advice.evidence = fmt::format(
            "The host waited for the device {} between kernels, mostly in {}. Each time the queue ran empty, "
            "and the device stood for {} on average until it had work again.",
            formatCount(pattern.count, "time"), elided(m_trace.text(dearestOf(pattern)), 80),
            meanOf(pattern.idle, pattern.count));
        advice.remedy =
            "Wait only where the host needs a result. Queue the next step first, read results back "
            "asynchronously and less often, and order streams with events.";
        advice.basis =
            "The part of each gap that the host would have hidden, had it run on instead of waiting.";
        return advice;
    }

    Advice allocations(const DeviceAnalysis& device) const {
        const GapPattern& pattern = device.patterns.allocations;
        Advice advice = fromPattern(Kind::AllocationInLoop, pattern);
        advice.title = "Memory is allocated and freed in a loop";
        advice.evidence = fmt::format(
            "The device waited {} between kernels while the host allocated or freed memory, mostly in {}. "
            "Such a gap lasted {} on average.",
            formatCount(pattern.count, "time"), elided(m_trace.text(dearestOf(pattern)), 80),
            meanOf(pattern.idle, pattern.count));
        advice.remedy = isOpenCl(device) ? "Create the buffers once, before the loop, and use them again."
                                         : "Allocate once before the loop, or use the stream-ordered "
                                           "allocator, which neither waits nor goes to the driver each time.";
        advice.basis = "The part of each gap that the host would have hidden without those calls.";
        return advice;
    }

    /// Names the innermost range of the device's process that covers most of the gap.
    std::string describeHost(TrackId device, TimeRange gap) const {
        const TrackId process = processOfTrack(m_trace, device);
        const Time middle = gap.begin + gap.length() / 2;
        std::optional<PlacedEvent> best;
        // Names that the program gave say the most, and the frames of idle Python threads the least.
        const auto rank = [](const Event& event) {
            return std::pair(event.kind == EventKind::Other, event.duration());
        };
        for (std::uint32_t number = 0; number < m_trace.tracks().size(); ++number) {
            const TrackId track{number};
            if (processOfTrack(m_trace, track) != process || m_trace.ancestor(track, TrackKind::Device))
                continue;
            m_trace.forEachEvent(track, {middle, middle + 1}, [&](const PlacedEvent& event) {
                const bool covers = gap.clippedTo({event.start, event.end}).length() >= gap.length() / 2;
                if (covers && event.duration() / 2 <= gap.length() && (!best || rank(event) < rank(*best)))
                    best = event;
            });
        }
        if (!best) return " No one call, operator or marker covers that gap.";
        return fmt::format(" For most of that gap the host was in {}.",
                           elided(m_trace.text(best->name), 120));
    }

    Advice lateHost(const DeviceAnalysis& device) const {
        const GapPattern& pattern = device.patterns.lateHost;
        Advice advice = fromPattern(Kind::LateHost, pattern);
        advice.title = "The device waits for the host's own work";
        advice.evidence = fmt::format(
            "In {} between kernels, the host had not yet asked for the next work. The longest lasted {}.",
            formatCount(pattern.count, "gap"), formatDuration(pattern.example.length()));
        advice.remedy =
            "Do that work while the device runs: prepare the next input on other threads, ahead of time. A "
            "CPU profiler shows what takes the time.";
        advice.basis = "All of the host's delay, so it is an upper bound.";
        return advice;
    }

    Advice heldBack(const DeviceAnalysis& device) const {
        const GapPattern& pattern = device.patterns.heldBack;
        Advice advice = fromPattern(Kind::HeldBack, pattern);
        // A device that is made of the host's threads waits whenever those do.
        if (!m_trace.info().emulatedArch.empty() ||
            (isOpenCl(device) && waveSizeOf(m_trace.track(device.device), {}) == 0))
            advice.cost = 0;
        advice.title = "Queued work does not start";
        advice.evidence = fmt::format(
            "The device stood idle {} although the next kernel had long been launched. The most time was "
            "lost before {}.",
            formatCount(pattern.count, "time"), kernelName(dearestOf(pattern)));
        advice.remedy = isOpenCl(device)
                            ? "Call clFlush after enqueuing, and look at the events that it waits for."
                            : "Look at the events that its stream waits for, and at whether another process "
                              "uses the device.";
        advice.basis = "All of that waiting, so it is an upper bound.";
        return advice;
    }

    Advice communication(const DeviceAnalysis& device) const {
        const DeviceTime::OfClass& time = device.time.of(WorkClass::Communication);
        Advice advice{.kind = Kind::ExposedCommunication, .cost = time.exposed, .count = 1};
        advice.title = "Communication is not hidden behind compute";
        advice.evidence = fmt::format(
            "Collectives and copies between devices ran for {}, and for {} of that nothing was computed.",
            formatDuration(time.busy), formatPercent(shareOf(time.exposed, time.busy)));
        advice.remedy =
            "Overlap them with compute on another stream, or send less. A collective also waits for the "
            "slowest rank, so compare the ranks.";
        advice.basis = "All of the time in which only communication ran, so it is an upper bound.";
        // The longest run of stretches that have nearly as much of it as any has.
        const std::vector<double>& shares = time.overTime.values();
        const double much = shares.empty() ? 0 : 0.9 * std::ranges::max(shares);
        for (std::size_t first = 0, last = 0; last < shares.size(); ++last) {
            if (shares[last] < much) first = last + 1;
            const TimeRange run{time.overTime.bin(std::min(first, last)).begin, time.overTime.bin(last).end};
            if (first <= last && run.length() > advice.example.length()) advice.example = run;
        }
        return advice;
    }

    /// Of pinned copies in the same direction and class of size; 0 if there are none.
    double pinnedRate(const CopyClass& like) const {
        const auto found = std::ranges::find_if(m_analysis.copies, [&](const CopyClass& other) {
            return other.hostMemory == HostMemory::Pinned && other.direction == like.direction &&
                   other.leastBytes == like.leastBytes;
        });
        return found == m_analysis.copies.end() ? 0 : found->rate();
    }

    void offerPageableCopies() {
        // Smaller ones take as long whatever their memory.
        constexpr std::uint64_t kLeastBytes = 64 << 10;
        Advice advice{.kind = Kind::PageableCopies};
        CopyClass sum;
        for (const CopyClass& copies : m_analysis.copies) {
            if (copies.hostMemory != HostMemory::Pageable || copies.leastBytes < kLeastBytes) continue;
            const double pinned = pinnedRate(copies);
            addTo(advice.cost,
                  scaled(copies.time, pinned > 0 ? std::max(1 - copies.rate() / pinned, 0.0) : 0.5));
            advice.count += copies.countInLoop;
            sum.count += copies.count;
            addTo(sum.bytes, copies.bytes);
            addTo(sum.time, copies.time);
            if (copies.exampleDuration <= sum.exampleDuration) continue;
            sum.exampleDuration = copies.exampleDuration;
            pointAt(advice, copies.example);
        }
        advice.cost /= static_cast<Time>(std::max<std::size_t>(m_analysis.devices.size(), 1));
        advice.title = "Copies use pageable host memory";
        advice.evidence = fmt::format(
            "{} moved {} in {}, at {}. The driver passes pageable memory through a buffer of its own, and "
            "the host waits for that.",
            formatCount(sum.count, "copy", "copies"), formatBytes(sum.bytes), formatDuration(sum.time),
            formatRate(sum.rate()));
        advice.remedy =
            "Allocate the host's side as pinned memory (pin_memory in PyTorch), and copy asynchronously.";
        advice.basis =
            "The time saved at the rate of this trace's pinned copies of that size, or else half of the "
            "time.";
        // Copies that only set up and read back count too, if they are most of the run.
        if (sum.time > m_analysis.active.length() / 2)
            advice.count = std::max(sum.count, thresholdOf(advice.kind).count);
        const bool isWorthIt = matters(advice);
        advice.count = sum.count;
        if (isWorthIt) m_advice.push_back(std::move(advice));
    }

    std::optional<Advice> partialWaves(const KernelShape& shape) const {
        constexpr double kLeastIdle = 0.15;
        if (shape.idleLanes.value_or(0) < kLeastIdle || shape.timeOfLarge == 0) return std::nullopt;
        const std::uint32_t wave = waveSizeOf(m_trace.track(shape.device), shape.needs);
        Advice advice{.kind = Kind::PartialWaves,
                      .cost = scaled(shape.timeOfLarge, *shape.idleLanes),
                      .count = shape.count};
        advice.title = "Work-groups leave lanes empty";
        advice.evidence =
            fmt::format("{} has work-groups of {} on waves of {}, so {} of its lanes have no work-item.",
                        kernelName(shape.name), shape.needs.groupSize, wave, formatPercent(*shape.idleLanes));
        advice.remedy = fmt::format("Make the size of the work-groups a multiple of {}.", wave);
        advice.basis = "That share of the kernel's time. A kernel that is bound by memory gains less.";
        pointAt(advice, shape.example);
        return advice;
    }

    std::optional<Advice> spills(const KernelShape& shape) const {
        constexpr double kGuessedShare = 0.1;
        const KernelNeeds& needs = shape.needs;
        // Scalar registers spill into vector registers, which is cheap and takes no memory.
        if (needs.spills == KernelNeeds::kUnknown || needs.spills == 0 || needs.privateBytes == 0)
            return std::nullopt;
        Advice advice{.kind = Kind::Spills, .cost = scaled(shape.time, kGuessedShare), .count = shape.count};
        advice.title = "A kernel spills registers to memory";
        advice.evidence =
            fmt::format("{} spills {}, and takes {} of private memory for each work-item. It ran for {}.",
                        kernelName(shape.name), formatCount(needs.spills, "register"),
                        formatBytes(needs.privateBytes), formatDuration(shape.time));
        advice.remedy =
            "Declare its real work-group size with __launch_bounds__, compile with optimisation, or keep "
            "fewer values alive.";
        advice.basis =
            "A guess of a tenth of the kernel's time, since a trace does not show how often spills run.";
        pointAt(advice, shape.example);
        return advice;
    }

    const Trace& m_trace;
    const Analysis& m_analysis;
    std::vector<Advice> m_advice;
};

}  // namespace

std::string_view toText(Advice::Kind kind) {
    constexpr std::array<std::string_view, 9> kNames{
        "tiny-launches",         "synchronise",   "pageable-copies",
        "allocation-in-loop",    "late-host",     "held-back",
        "exposed-communication", "partial-waves", "spills"};
    return kNames[toNumber(kind)];
}

std::vector<Advice> advise(const Trace& trace, const Analysis& analysis) {
    return Adviser(trace, analysis).advise();
}

}  // namespace lanescope
