#pragma once

// How GDB names a place in the code, and the wave and lane that stand there.

#include <cstdint>
#include <string>

#include "core/lanes/lane_model.h"

namespace lanescope::console {

struct Context;

/// Without its folders.
std::string fileName(const std::string& path);

/// "scale(float*)".
std::string symbolName(const CodePlace& place);

/// "<scale(float*)+16>".
std::string symbolText(const CodePlace& place);

/// "out", or "out@entry" for a parameter that is known only as it was passed.
std::string nameOf(const LaneVariable& variable);

/// "scale (factor=2) at kernels.hip:12". In the middle of a line, or with no line, the address comes first.
std::string frameText(const LaneFrame& frame);

/// "#0  ".
std::string levelText(std::uint32_t level);

/// The selected one, if the wave has not ended.
std::optional<LaneFrame> selectedFrame(const Context& context);

/// The line's number, a tab and its text; or the file's name, if the text is not at hand.
std::string sourceLineText(const SourceLocation& location, const Context& context);

/// The selected thread and lane: "2, lane 4 (AMDGPU Lane ...)".
std::string selectionText(const Context& context);

/// Says the selected frame after `prefix`, then the source line if there is one.
void sayFrame(std::string_view prefix, Context& context);

}  // namespace lanescope::console
