#include "core/lanes/wave_table.h"

#include <algorithm>

namespace lanescope::lanes {

using interpreter::Wave;
using interpreter::WorkGroup;

WaveKey WaveTable::keyOf(ThreadNumber thread) const {
    const WavePosition position = m_numbering.positionOf(thread);
    return {m_dispatch.groupAt(position.group), position.index};
}

void WaveTable::restore(const State& state) {
    m_resident = state.resident;
    m_ended = state.ended;
    m_stoppedAt.clear();
}

std::uint64_t WaveTable::residentBytes() const {
    std::uint64_t bytes = 0;
    for (const auto& [number, group] : m_resident) {
        bytes += group.lds().size();
        for (const Wave& wave : group.waves())
            bytes += sizeof wave + (wave.vectors.size() + wave.scratch.size()) * sizeof(interpreter::Row);
    }
    return bytes;
}

const WorkGroup& WaveTable::view(std::uint64_t group) const {
    if (const auto resident = m_resident.find(group); resident != m_resident.end()) return resident->second;
    const Dim3 id = m_dispatch.groupAt(group);
    if (!m_viewed || m_viewed->id() != id) m_viewed.emplace(m_dispatch, id);
    return *m_viewed;
}

const Wave* WaveTable::liveWave(ThreadNumber thread) const {
    const WavePosition position = m_numbering.positionOf(thread);
    if (skipEnded(position.group) != position.group) return nullptr;
    const Wave& wave = view(position.group).waves()[position.index];
    return wave.status == interpreter::WaveStatus::Ended ? nullptr : &wave;
}

std::optional<ThreadNumber> WaveTable::nextLiveThread(ThreadNumber thread) const {
    for (thread = std::max<ThreadNumber>(thread, 1); thread <= m_numbering.waveCount(); ++thread) {
        const std::uint64_t group = m_numbering.positionOf(thread).group;
        const std::uint64_t live = skipEnded(group);
        if (live == m_dispatch.groupCount().volume()) break;
        if (live != group) thread = m_numbering.threadAt(m_dispatch.groupAt(live), 0);
        if (!m_resident.contains(live) || liveWave(thread) != nullptr) return thread;
    }
    return std::nullopt;
}

std::uint64_t WaveTable::skipEnded(std::uint64_t group) const {
    const auto after = m_ended.upper_bound(group);
    return after == m_ended.begin() ? group : std::max(group, std::prev(after)->second);
}

WorkGroup& WaveTable::start(std::uint64_t group) {
    return m_resident.try_emplace(group, m_dispatch, m_dispatch.groupAt(group)).first->second;
}

void WaveTable::retireIfEnded(std::uint64_t group) {
    const auto resident = m_resident.find(group);
    if (resident == m_resident.end() || !resident->second.ended()) return;
    const ThreadNumber first = m_numbering.threadAt(resident->second.id(), 0);
    m_stoppedAt.erase(m_stoppedAt.lower_bound(first),
                      m_stoppedAt.lower_bound(first + resident->second.waves().size()));
    m_resident.erase(resident);

    const std::uint64_t end = skipEnded(group + 1);
    m_ended.erase(group + 1);
    const auto after = m_ended.upper_bound(group);
    const bool extends = after != m_ended.begin() && std::prev(after)->second == group;
    m_ended[extends ? std::prev(after)->first : group] = end;
}

std::optional<std::uint64_t> WaveTable::nextResident(std::uint64_t group) const {
    const auto resident = m_resident.lower_bound(group);
    return resident == m_resident.end() ? std::nullopt : std::optional(resident->first);
}

std::optional<std::uint64_t> WaveTable::firstUnstarted() const {
    std::uint64_t group = skipEnded(0);
    while (m_resident.contains(group)) group = skipEnded(group + 1);
    return group < m_dispatch.groupCount().volume() ? std::optional(group) : std::nullopt;
}

void WaveTable::markStopped(ThreadNumber thread) {
    if (const Wave* wave = liveWave(thread)) m_stoppedAt[thread] = wave->executed;
}

bool WaveTable::hasStoppedHere(ThreadNumber thread, const Wave& wave) const {
    const auto stop = m_stoppedAt.find(thread);
    return stop != m_stoppedAt.end() && stop->second == wave.executed;
}

}  // namespace lanescope::lanes
