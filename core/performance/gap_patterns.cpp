#include "core/performance/gap_patterns.h"

#include <numeric>
#include <utility>

#include "core/trace/saturating.h"

namespace lanescope {
namespace {

/// Work is tiny if it is shorter than this, or than the gap before it.
constexpr Time kTinyWork = 50'000;
/// A longer gap is the host's other work, and not the making of a launch.
constexpr Time kLongestLaunchGap = 500'000;
/// What remains between the kernels of a graph.
constexpr Time kGapInGraph = 1'000;
constexpr std::size_t kLaunchesShown = 16;
constexpr std::size_t kMostPending = 4096;

bool isKernel(const TimedWork& work) {
    return work.workClass == WorkClass::Compute || work.workClass == WorkClass::Communication;
}

}  // namespace

void GapPatternMeter::add(const TimedWork& work, const std::optional<Gap>& gap) {
    if (gap && !m_kernels.empty()) sort(work, *gap);
    if (isKernel(work)) m_kernels.insert(work.name);
    if (!isKernel(work) && m_pending.size() < kMostPending) return;
    for (const Instance& instance : m_pending) count(instance);
    m_pending.clear();
    m_patterns.steadyIdle += std::exchange(m_pendingIdle, 0);
}

void GapPatternMeter::sort(const TimedWork& work, const Gap& gap) {
    const Time idle = std::accumulate(gap.parts.begin(), gap.parts.end(), Time{0});
    const auto note = [&](GapPattern GapPatterns::* pattern, Time cost, StringId name) {
        if (cost > 0) m_pending.push_back({pattern, cost, idle, name, gap.range, work});
    };
    const auto blocker = [&](HostBlock::Kind kind) { return gap.blockers[toNumber(kind)]; };
    const Time held = gap.part(IdleCause::HeldBack);
    const bool isFirstLaunch = isKernel(work) && !m_kernels.contains(work.name);
    m_pendingIdle += isFirstLaunch ? idle - held - gap.part(IdleCause::LaunchCost) : idle;
    const Time waited = gap.part(IdleCause::Synchronise);
    const Time allocated = gap.part(IdleCause::Allocation);
    const Time late = gap.part(IdleCause::HostLate);
    // A host that had not been held up would have queued the work in time, unless it is late anyway. A launch
    // that takes very long compiles or loads the kernel.
    const Time launch =
        gap.part(IdleCause::LaunchCost) < kLongestLaunchGap ? gap.part(IdleCause::LaunchCost) : 0;
    if (waited > 0 || allocated > 0) {
        const Time hidden = late < kTinyWork ? launch : 0;
        note(&GapPatterns::synchronises, waited + (waited >= allocated ? hidden : 0),
             blocker(HostBlock::Kind::Synchronise));
        note(&GapPatterns::allocations, allocated + (waited < allocated ? hidden : 0),
             blocker(HostBlock::Kind::Allocation));
    } else if (!work.isOfGraph && gap.range.length() < kLongestLaunchGap &&
               work.end - work.start < std::max(kTinyWork, gap.range.length())) {
        const Time lost = late + launch + held;
        if (lost > std::min(2 * kGapInGraph, work.end - work.start))
            note(&GapPatterns::tinyLaunches, lost - std::min(kGapInGraph, lost / 2), work.name);
        return;
    }
    note(&GapPatterns::lateHost, late, StringId::Empty);
    if (isKernel(work) && !isFirstLaunch) note(&GapPatterns::heldBack, held, work.name);
}

void GapPatternMeter::count(const Instance& instance) {
    GapPattern& pattern = m_patterns.*instance.pattern;
    ++pattern.count;
    pattern.cost += instance.cost;
    pattern.idle += instance.idle;
    addTo(pattern.work, instance.work.end - instance.work.start);
    pattern.costByName[instance.name] += instance.cost;

    const Instance* first = &instance;
    TimeRange shown = instance.range;
    Time cost = instance.cost;
    if (instance.pattern == &GapPatterns::tinyLaunches) {
        if (m_recent.size() == kLaunchesShown) m_recent.pop_front();
        m_recent.push_back(instance);
        first = &m_recent.front();
        shown = {first->range.begin, instance.work.end};
        // The gaps in it, less all else.
        cost = -shown.length();
        for (const Instance& each : m_recent) cost += 2 * each.cost;
        if (m_recent.size() < kLaunchesShown) return;
    }
    if (cost <= pattern.exampleCost) return;
    pattern.exampleCost = cost;
    pattern.example = shown;
    pattern.exampleWork = first->work.id();
}

GapPatterns GapPatternMeter::finish() && {
    return std::move(m_patterns);
}

}  // namespace lanescope
