#include "core/lanes/step_goal.h"

namespace lanescope::lanes {

StepGoal::StepGoal(const CodeMap& code, Motion motion, const interpreter::Wave& wave, const CallFrame& frame)
    : m_code(code),
      m_motion(motion),
      m_calls(motion == Motion::NextInstruction ? wave.callStack.size() : frame.calls),
      m_level(frame.level),
      m_line(code.placeOf(wave, frame).location) {
    for (const std::uint64_t address : wave.callStack)
        m_callerLevels.push_back(std::max<std::size_t>(code.stepInfoAt(address - 1).frames.size(), 1) - 1);
}

bool StepGoal::hasLeftFrame(const WavePoint& point) const {
    if (point.calls != m_calls) return point.calls < m_calls;
    const CodeMap::StepInfo& here = m_code.stepInfoAt(point.pc);
    return here.location && here.frames.size() <= m_level;
}

const std::optional<SourceLocation>* StepGoal::lineAt(const WavePoint& point) const {
    const CodeMap::StepInfo& here = m_code.stepInfoAt(point.pc);
    // A branch that no lane takes is not part of the program's path.
    if (!here.location || !point.isActive) return nullptr;
    if (m_motion == Motion::Step) return &here.location;
    if (point.calls > m_calls) return nullptr;
    const std::optional<SourceLocation>& line =
        here.frames[std::min(levelAt(point), here.frames.size() - 1)].location;
    return line ? &line : nullptr;
}

std::size_t StepGoal::levelAt(const WavePoint& point) const {
    return point.calls < m_calls ? m_callerLevels.at(point.calls) : m_level;
}

void StepGoal::returnTo(const WavePoint& point) {
    m_level = levelAt(point);
    m_calls = point.calls;
}

bool StepGoal::isReachedAt(const WavePoint& point) {
    if (m_motion == Motion::StepInstruction) return true;
    if (m_motion == Motion::NextInstruction) return point.calls <= m_calls;
    if (m_motion == Motion::Finish) return hasLeftFrame(point);
    const auto* line = lineAt(point);
    if (line == nullptr) return false;
    const CodeMap::StepInfo& here = m_code.stepInfoAt(point.pc);
    if (point.calls < m_calls) {
        // As in GDB, a return finishes the line of the call.
        returnTo(point);
        m_line = here.startsLine ? std::nullopt : *line;
    }
    return here.isStop && (*line != m_line || point.calls > m_calls);
}

bool StepGoal::isSettledBy(const WavePoint& point) {
    if (m_motion != Motion::Step && m_motion != Motion::Next) {
        if (isReachedAt(point)) m_best = point;
        return m_best.has_value();
    }
    const auto* line = lineAt(point);
    if (line == nullptr || !m_code.stepInfoAt(point.pc).isStop) return false;
    if (m_best && (*line != m_line || point.calls != m_best->calls)) {
        // What follows a return is the rest of the call's line, where no step ends.
        if (point.calls <= m_best->calls || m_code.stepInfoAt(m_best->pc).startsLine) return true;
    }
    if (point.calls < m_calls) returnTo(point);
    m_best = point;
    m_line = *line;
    return false;
}

std::uint32_t StepGoal::callsNotEnteredAt(const WavePoint& point) const {
    const std::size_t frames = m_code.stepInfoAt(point.pc).frames.size();
    const bool passesOverCalls =
        m_motion == Motion::Next || (m_motion == Motion::Finish && point.calls < m_calls);
    return passesOverCalls && frames > levelAt(point)
               ? static_cast<std::uint32_t>(frames - 1 - levelAt(point))
               : 0;
}

}  // namespace lanescope::lanes
