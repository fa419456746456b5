#include "core/interpreter/global_wave_sync.h"

namespace lanescope::interpreter {
namespace {

bool settle(Wave& wave, bool passed) {
    wave.status = passed ? WaveStatus::Ready : WaveStatus::AtGridBarrier;
    return passed;
}

}  // namespace

void GlobalWaveSync::initialise(unsigned resource, std::uint32_t count) {
    const std::lock_guard lock(m_mutex);
    m_resources.at(resource).tokens = count;
    ++m_version;
}

void GlobalWaveSync::signal(unsigned resource, std::uint32_t count) {
    const std::lock_guard lock(m_mutex);
    m_resources.at(resource).tokens += count;
    ++m_version;
}

void GlobalWaveSync::releaseAll(unsigned resource) {
    const std::lock_guard lock(m_mutex);
    ++m_resources.at(resource).round;
    ++m_version;
}

bool GlobalWaveSync::passBarrier(unsigned resource, std::uint32_t otherWaves, Wave& wave) {
    const std::lock_guard lock(m_mutex);
    Resource& barrier = m_resources.at(resource);
    if (wave.status != WaveStatus::AtGridBarrier) {
        wave.gridBarrierRound = barrier.round;
        if (++barrier.arrived > otherWaves) {
            barrier.arrived = 0;
            ++barrier.round;
            ++m_version;
        }
    }
    return settle(wave, barrier.round != wave.gridBarrierRound);
}

bool GlobalWaveSync::passSemaphore(unsigned resource, Wave& wave) {
    const std::lock_guard lock(m_mutex);
    Resource& semaphore = m_resources.at(resource);
    if (wave.status != WaveStatus::AtGridBarrier) wave.gridBarrierRound = semaphore.round;
    if (semaphore.round != wave.gridBarrierRound) return settle(wave, true);
    if (semaphore.tokens == 0) return settle(wave, false);
    --semaphore.tokens;
    return settle(wave, true);
}

}  // namespace lanescope::interpreter
