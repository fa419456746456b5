#pragma once

// Judges a run that has stopped, and says why it came out so.

#include <stop_token>

#include "core/interpreter/fault.h"
#include "core/replay/launch_run.h"
#include "core/replay/replay.h"

namespace lanescope::replaying {

/// Compares a run that has ended with the recorded output. Throws Error if that is damaged, and Cancelled.
ReplayResult judgeEnded(const LaunchRun& run, const ReplayOptions& options, const std::stop_token& stop);

/// Whether a fault may be for want of memory that the dump lacks, and not the kernel's own.
bool mayBeUnsaved(const PreparedLaunch& prepared, const interpreter::Fault& fault);

/// Fault::description, with the argument that a wild access most likely went through.
std::string describeFault(const PreparedLaunch& prepared, const interpreter::Fault& fault);

/// Tells a failure of the kernel from a gap in the dump or in the interpreter.
ReplayResult judgeFault(const LaunchRun& run, const interpreter::Fault& fault);

}  // namespace lanescope::replaying
