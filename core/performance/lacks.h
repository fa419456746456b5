#pragma once

#include <string>
#include <vector>

#include "core/trace/trace.h"

namespace lanescope {

struct Analysis;

/// Sentences on what the trace lacks, what cannot be said for that, and how to get it.
std::vector<std::string> listLacks(const Trace& trace, const Analysis& analysis);

}  // namespace lanescope
