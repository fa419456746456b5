#pragma once

// What the console says when a motion ends.

#include "core/console/context.h"

namespace lanescope::console {

/// Notes the selection, for the report.
void depart(Context& context);

/// Whether all the breakpoints of the stop are to be passed. It counts their hits, and leaves in the stop
/// only the others.
bool passesOver(Stop& stop, Context& context);

/// The kernel's output is not part of it.
void reportStop(const Stop& stop, Context& context);

/// "Watchpoint", and so on.
std::string_view titleOf(Breakpoint::Kind kind);

}  // namespace lanescope::console
