#include "core/lanes/wait_detector.h"

#include <functional>
#include <span>
#include <string_view>

namespace lanescope::lanes {
namespace {

/// Most waves end before this, and cost nothing.
constexpr std::uint64_t kFreeLooks = 4;
/// A loop that counts while it waits never repeats itself, so after this many states it is taken to wait.
constexpr std::size_t kPatience = 2048;

template <class Range>
std::size_t hashOf(const Range& range) {
    const ByteView bytes = std::as_bytes(std::span(range));
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace

bool WaitDetector::isWaiting(const interpreter::Wave& wave, interpreter::StopReason reason) {
    bool waiting = wave.status == interpreter::WaveStatus::AtGridBarrier;
    if (wave.status == interpreter::WaveStatus::Ready &&
        (reason == interpreter::StopReason::Yielded || wave.executed - m_lastLook >= kSlice)) {
        m_lastLook = wave.executed;
        waiting = ++m_looks > kFreeLooks && repeatsItself(wave);
    }
    m_waits += waiting ? 1 : 0;
    return waiting;
}

bool WaitDetector::repeatsItself(const interpreter::Wave& wave) {
    if (m_states.size() == kPatience) return true;
    const std::size_t state =
        wave.pc + hashOf(wave.scalars) + 3 * hashOf(wave.vectors) + 5 * hashOf(wave.scratch);
    return !m_states.insert(state).second;
}

}  // namespace lanescope::lanes
