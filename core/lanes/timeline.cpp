#include "core/lanes/timeline.h"

#include <algorithm>
#include <limits>

#include "core/base/error.h"
#include "core/interpreter/executor.h"
#include "core/lanes/wait_detector.h"

namespace lanescope::lanes {
namespace {

/// About a millisecond of running.
constexpr Tick kCheckpointInterval = 50'000;
/// Copying so many bytes of waves costs a fraction of an instruction.
constexpr std::uint64_t kBytesPerTick = 8;
constexpr std::size_t kMostCheckpoints = 48;
constexpr std::uint64_t kMostBytes = 256 << 20;
constexpr std::size_t kMostTurns = 1 << 21;

}  // namespace

Timeline::Timeline(const replaying::PreparedLaunch& prepared) : m_prepared(prepared) {
    startOver();
}

void Timeline::startOver() {
    m_checkpoints.clear();
    m_machine = std::make_unique<Machine>(m_prepared, static_cast<WriteJournal*>(this));
    m_now = 0;
    takeCheckpoint();
}

void Timeline::beforeWrite(std::span<std::byte> bytes) {
    if (!m_checkpoints.empty()) m_checkpoints.back().pages.save(bytes);
}

void Timeline::takeCheckpoint() {
    m_checkpoints.push_back({m_now, waves().state(), launch().state(), waves().residentBytes()});
}

void Timeline::checkpointIfDue() {
    const Checkpoint& last = m_checkpoints.back();
    if (m_now - last.tick < std::max(kCheckpointInterval, last.waveBytes / kBytesPerTick) &&
        last.pages.size() < kMostBytes / 4)
        return;
    takeCheckpoint();
    if (m_checkpoints.size() > kMostCheckpoints) dropLeastUsefulCheckpoint();
    const auto bytes = [&] {
        std::uint64_t sum = 0;
        for (const Checkpoint& it : m_checkpoints) sum += it.waveBytes + it.pages.size();
        return sum;
    };
    // Merging frees waves and pages that were written twice. If that is not enough, the distant past goes.
    while (m_checkpoints.size() > kMostCheckpoints / 4 && bytes() > kMostBytes) dropLeastUsefulCheckpoint();
    while (m_checkpoints.size() > 1 && bytes() > kMostBytes) m_checkpoints.pop_front();
    // A log that has been cut cannot be run from the start.
    if (m_earliest != 0) m_earliest = std::max(m_earliest, m_checkpoints.front().tick);
}

/// That whose loss leaves the smallest gap for its age.
void Timeline::dropLeastUsefulCheckpoint() {
    auto chosen = m_checkpoints.begin() + 1;
    double smallest = std::numeric_limits<double>::max();
    for (auto it = chosen; it + 1 != m_checkpoints.end(); ++it) {
        const double gap = static_cast<double>(it[1].tick - it[-1].tick) /
                           static_cast<double>(m_now - it[1].tick + kCheckpointInterval);
        if (gap < smallest) std::tie(smallest, chosen) = std::pair(gap, it);
    }
    chosen[-1].pages.absorb(chosen->pages);
    m_checkpoints.erase(chosen);
}

std::deque<Timeline::Turn>::const_iterator Timeline::turnAfter(Tick tick) const {
    return std::ranges::upper_bound(m_turns, tick, {}, &Turn::end);
}

Tick Timeline::startOf(const std::deque<Turn>::const_iterator& turn) const {
    return std::max(turn == m_turns.begin() ? 0 : std::prev(turn)->end, m_earliest);
}

void Timeline::forgetFuture() {
    if (m_turns.empty() || m_turns.back().end == m_now) return;
    const auto current = turnAfter(m_now);
    const Turn cut{m_now, current->position, current->executed - (current->end - m_now)};
    const bool hasBegun = startOf(current) < m_now;
    m_turns.erase(current, m_turns.cend());
    if (hasBegun) m_turns.push_back(cut);
}

void Timeline::log(WavePosition position, const interpreter::Wave& wave) {
    if (wave.executed == m_executedBefore) return;
    m_now = nowWithin(wave);
    if (m_turns.empty() || m_turns.back().position != position) m_turns.emplace_back();
    m_turns.back() = {m_now, position, wave.executed};
    if (m_turns.size() <= kMostTurns) return;
    while (m_checkpoints.size() > 1 && m_checkpoints.front().tick < m_turns[kMostTurns / 4].end)
        m_checkpoints.pop_front();
    m_earliest = m_checkpoints.front().tick;
    m_turns.erase(m_turns.cbegin(), turnAfter(m_earliest));
}

interpreter::StopReason Timeline::run(interpreter::Executor& executor, interpreter::WorkGroup& group,
                                      WavePosition position, std::uint64_t limit,
                                      std::span<const std::uint64_t> breakpoints) {
    forgetFuture();
    checkpointIfDue();
    const interpreter::Wave& wave = group.waves()[position.index];
    m_executedBefore = wave.executed;
    try {
        const interpreter::StopReason reason = executor.run(group, position.index, limit, breakpoints);
        log(position, wave);
        return reason;
    } catch (const Error&) {
        log(position, wave);
        throw;
    }
}

void Timeline::rewind(Tick target, const std::stop_token& stop) {
    if (target < m_checkpoints.front().tick) {
        startOver();
    } else {
        for (; m_checkpoints.back().tick > target; m_checkpoints.pop_back())
            m_checkpoints.back().pages.restore();
        Checkpoint& checkpoint = m_checkpoints.back();
        std::exchange(checkpoint.pages, {}).restore();
        waves().restore(checkpoint.waves);
        launch().restore(checkpoint.launch);
        m_now = checkpoint.tick;
    }
    play(target, nullptr, stop);
}

void Timeline::play(Tick target, interpreter::Observer* observer, const std::stop_token& stop) {
    interpreter::Executor executor(waves().dispatch());
    executor.observe(observer);
    for (auto turn = turnAfter(m_now); m_now < target && turn != m_turns.end();
         turn += m_now == turn->end ? 1 : 0) {
        if (stop.stop_requested()) throw Cancelled();
        checkpointIfDue();
        interpreter::WorkGroup& group = waves().start(turn->position.group);
        const interpreter::Wave& wave = group.waves()[turn->position.index];
        m_executedBefore = wave.executed;
        executor.run(group, wave.index, std::min(std::min(turn->end, target) - m_now, kSlice));
        if (wave.executed == m_executedBefore)
            throw Error("The launch did not run the same way twice; restart it.");
        m_now = nowWithin(wave);
        waves().retireIfEnded(turn->position.group);
        // It has been printed before.
        launch().takeOutput();
    }
}

std::optional<Tick> Timeline::lastActivity(WavePosition position, Tick before) const {
    if (before <= m_earliest) return std::nullopt;
    for (auto turn = std::make_reverse_iterator(turnAfter(before - 1) + 1);
         turn != m_turns.rend() && turn->end > m_earliest; ++turn) {
        if (turn->position == position) return std::min(turn->end, before);
    }
    return std::nullopt;
}

std::optional<Tick> Timeline::tickOfStep(WavePosition position, std::uint64_t step) const {
    const auto turn = std::find_if(turnAfter(m_earliest), m_turns.end(), [&](const Turn& it) {
        return it.position == position && it.executed > step;
    });
    if (turn == m_turns.end() || turn->executed - step > turn->end - startOf(turn)) return std::nullopt;
    return turn->end - (turn->executed - step);
}

}  // namespace lanescope::lanes
