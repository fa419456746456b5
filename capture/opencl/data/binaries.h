#pragma once

// Keeps what a build made.
//
// Most drivers have a program's binaries at hand. PoCL compiles a kernel when it is launched, and compiles
// all of them when it is asked for a binary, which can take longer than the rest of the run. So PoCL is asked
// only when the program is let go or the process exits, and only within a budget. --dump asks at once.

#include "capture/opencl/data/programs.h"

namespace lanescope::opencl::data {

/// For a build that has succeeded. It stores the record.
void keepBinariesInTime(Build& build);

/// The last chance: the build is about to be freed or replaced.
void keepDueBinaries(Build& build);

/// The program has asked for them itself, so they cost nothing more.
void keepReadyBinaries(Build& build);

}  // namespace lanescope::opencl::data
