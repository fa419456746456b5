#pragma once

// What the console says when a motion ends.

#include "core/console/context.h"

namespace lanescope::console {

/// Notes the selection, for the report.
void depart(Context& context);

/// Whether the stop is at a breakpoint that is to be passed. It counts the hit.
bool passesOver(const Stop& stop, Context& context);

/// The kernel's output is not part of it.
void reportStop(const Stop& stop, Context& context);

/// "Watchpoint", and so on.
std::string_view titleOf(Breakpoint::Kind kind);

}  // namespace lanescope::console
