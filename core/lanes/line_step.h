#pragma once

#include <cstddef>
#include <optional>

#include "core/interpreter/wave.h"
#include "core/lanes/code_map.h"

namespace lanescope::lanes {

/// Decides where a step by line ends.
class LineStep {
public:
    LineStep(const CodeMap& code, const interpreter::Wave& wave)
        : m_code(code), m_line(code.placeOf(wave).location), m_depth(code.ownDepth(wave)) {}

    /// Call it after each instruction.
    bool isDone(const interpreter::Wave& wave) {
        const CodeMap::StepInfo& here = m_code.stepInfoAt(wave.pc);
        // A branch that no lane takes is not part of the program's path.
        if (!here.location || wave.exec() == 0) return false;
        if (wave.callStack.size() < m_depth) {
            // As in GDB, a return finishes the line of the call.
            m_depth = wave.callStack.size();
            m_line = here.startsLine ? std::nullopt : here.location;
        }
        return here.isStop && (here.location != m_line || wave.callStack.size() > m_depth);
    }

private:
    const CodeMap& m_code;
    std::optional<SourceLocation> m_line;
    std::size_t m_depth;
};

}  // namespace lanescope::lanes
