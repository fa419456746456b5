#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/lanes/lane_model.h"

namespace lanescope::console {

struct Context;

/// Reads FUNCTION, LINE, FILE:LINE, FILE:FUNCTION, +LINES, -LINES or *ADDRESS. No text means "here",
/// and a bare LINE is in the file that was listed since the last stop, if one was.
BreakpointRequest parseLocation(std::string_view text, const Context& context);

/// The selected wave's source line. Throws Error if it has none.
SourceLocation currentLine(const Context& context);

/// The names that a location can have, for completion.
std::vector<std::string> locationNames(const Context& context);

}  // namespace lanescope::console
