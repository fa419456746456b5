#pragma once

// The part of `summary` that tells of processes, devices, memory and what the capture leaves out.

#include <string>

#include "app/cli/json_output.h"
#include "core/base/text_table.h"
#include "core/trace/trace.h"

namespace lanescope::cli {

void addFacts(const Trace& trace, Json& object);
/// Adds no row for what the trace does not have.
void addFacts(const Trace& trace, TextTable& table);

}  // namespace lanescope::cli
