#include "core/lanes/wave_driver.h"

#include <algorithm>
#include <utility>

#include "core/interpreter/executor.h"
#include "core/interpreter/global_wave_sync.h"
#include "core/lanes/stop_finder.h"

namespace lanescope::lanes {
namespace {

using interpreter::StopReason;
using interpreter::Wave;
using interpreter::WaveStatus;

/// How long a wave waits for its own work-group before others start.
constexpr std::uint64_t kOwnGroupTurns = 16;
/// No device holds more.
constexpr std::uint64_t kMostResidentWaves = 65'536;

bool canRun(const Wave& wave) {
    return wave.status == WaveStatus::Ready || wave.status == WaveStatus::AtGridBarrier;
}

}  // namespace

WaveDriver::WaveDriver(Timeline& timeline, const Options& options, std::stop_token stop)
    : m_timeline(timeline),
      m_table(timeline.waves()),
      m_options(options),
      m_stop(std::move(stop)),
      m_executor(std::make_unique<interpreter::Executor>(m_table.dispatch())) {
    m_executor->observe(options.finder != nullptr && options.finder->hasWatchpoints() ? options.finder
                                                                                      : options.observer);
}

WaveDriver::~WaveDriver() = default;

void WaveDriver::advance(ThreadNumber thread, std::uint64_t limit) {
    if (std::exchange(m_thread, thread) != thread) m_detector = {};
    const Resident resident = start(m_table.numbering().positionOf(thread));
    openBarrier(resident);
    runOrWait(resident, limit, true, m_detector);
    while (!m_halt && resident.wave().status == WaveStatus::AtGridBarrier)
        runOrWait(resident, 1, true, m_detector);
    openBarrier(resident);
    m_table.retireIfEnded(resident.position.group);
}

void WaveDriver::checkBreakpoint(ThreadNumber thread) {
    if (m_options.finder != nullptr && !m_options.finder->addresses().empty())
        checkBreakpoint(start(m_table.numbering().positionOf(thread)));
}

void WaveDriver::haltAt(Halt::Cause cause, const Resident& resident) {
    m_halt = {cause, m_table.numbering().threadAt(resident.group.id(), resident.position.index)};
}

void WaveDriver::checkBreakpoint(const Resident& resident) {
    const Wave& wave = resident.wave();
    if (m_halt || wave.status != WaveStatus::Ready ||
        !std::ranges::binary_search(m_options.finder->addresses(), wave.pc))
        return;
    if (!m_table.hasStoppedHere(m_table.threadOf({resident.group.id(), wave.index}), wave) &&
        m_options.finder->checkBreakpoints(resident.group, wave, m_timeline.now()))
        haltAt(Halt::Cause::Hit, resident);
}

StopReason WaveDriver::run(const Resident& resident, std::uint64_t limit, bool hitsBreakpoints) {
    const StopFinder* finder = m_options.finder;
    hitsBreakpoints = hitsBreakpoints && finder != nullptr;
    if (!m_halt && (m_stop.stop_requested() || m_timeline.now() >= m_options.until)) m_halt = Halt{};
    if (hitsBreakpoints) checkBreakpoint(resident);
    if (m_halt) return StopReason::Limit;
    limit = std::min(limit, m_options.until - m_timeline.now());
    const auto breakpoints = hitsBreakpoints ? finder->addresses() : std::span<const std::uint64_t>();
    // A watchpoint can be hit by any instruction.
    const std::uint64_t stride = finder != nullptr && finder->hasWatchpoints() ? 1 : limit;
    StopReason reason = StopReason::Limit;
    for (; limit > 0 && reason == StopReason::Limit && !m_halt; limit -= stride) {
        reason = m_timeline.run(*m_executor, resident.group, resident.position, stride, breakpoints);
        if (finder != nullptr && finder->hit()) haltAt(Halt::Cause::Hit, resident);
    }
    if (reason == StopReason::Faulted) haltAt(Halt::Cause::Fault, resident);
    return reason;
}

void WaveDriver::runOrWait(const Resident& resident, std::uint64_t limit, bool hitsBreakpoints,
                           WaitDetector& detector) {
    const StopReason reason = run(resident, limit, hitsBreakpoints);
    if (!m_halt && detector.isWaiting(resident.wave(), reason)) giveOthersATurn(resident, detector.waits());
}

void WaveDriver::openBarrier(const Resident& waiter) {
    const std::span<const Wave> waves = waiter.group.waves();
    const Wave* current = nullptr;
    WaitDetector detector;
    while (!m_halt && waiter.wave().status == WaveStatus::AtBarrier) {
        const auto next = std::ranges::find_if(waves, canRun);
        if (std::exchange(current, &*next) != &*next) detector = {};
        // The wave that opens the barrier would run straight on, so it goes one instruction at a time.
        const bool isLast = std::none_of(next + 1, waves.end(), canRun);
        runOrWait(waiter.sibling(next->index), isLast ? 1 : kSlice, m_options.othersHitBreakpoints, detector);
    }
}

void WaveDriver::giveOthersATurn(const Resident& waiter, std::uint64_t turn) {
    const bool atGridBarrier = waiter.wave().status == WaveStatus::AtGridBarrier;
    const std::uint64_t version = m_table.dispatch().globalSync().version();
    bool moved = giveTurn(waiter.position.group, waiter);
    if (moved && !atGridBarrier && turn <= kOwnGroupTurns) return;
    moved |= giveOtherGroupsATurn(waiter);
    if (m_halt || moved || !atGridBarrier || version != m_table.dispatch().globalSync().version()) return;
    m_executor->faultDeadlocked(waiter.group);
    haltAt(Halt::Cause::Fault, waiter.sibling(waiter.group.fault()->wave));
}

bool WaveDriver::giveTurn(std::uint64_t group, const Resident& waiter) {
    if (m_halt) return false;
    const Resident first = start({group, 0});
    bool moved = false;
    for (const Wave& wave : first.group.waves()) {
        if (!canRun(wave) || &wave == &waiter.wave()) continue;
        const auto before = std::pair(wave.status, wave.pc);
        run(first.sibling(wave.index), kSlice, m_options.othersHitBreakpoints);
        moved |= before.first == WaveStatus::Ready || before != std::pair(wave.status, wave.pc);
    }
    m_table.retireIfEnded(group);
    return moved;
}

bool WaveDriver::giveOtherGroupsATurn(const Resident& waiter) {
    bool moved = false;
    for (auto group = m_table.nextResident(0); group; group = m_table.nextResident(*group + 1)) {
        if (*group != waiter.position.group) moved |= giveTurn(*group, waiter);
    }
    const interpreter::DispatchSettings& settings = m_table.dispatch().settings();
    const std::uint64_t room = settings.cooperative ? kMostResidentWaves : settings.residentWaves;
    const auto fresh = m_table.firstUnstarted();
    if (fresh && m_table.residentCount() * m_table.dispatch().wavesInGroup({}) < room) {
        moved |= giveTurn(*fresh, waiter);
    }
    return moved;
}

}  // namespace lanescope::lanes
