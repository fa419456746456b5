#pragma once

// Most drivers name a kernel's parameters only if it was built with -cl-kernel-arg-info. So builds get that
// option, and the program gets the answers that it would have had without.

#include <string>

#include "capture/opencl/data/driver.h"
#include "capture/opencl/data/programs.h"

namespace lanescope::opencl::data {

/// Whether to add it to these options, which may be null.
AddedOption chooseAddedOption(const Driver& driver, const spool::ProgramRecord& build, const char* options);

/// The option comes first, where an unfinished one such as a last "-I" cannot take it for its value.
std::string withAddedOption(const char* options);

/// Options as a driver reports them, or a log that quotes them.
std::string withoutAddedOption(std::string text);

}  // namespace lanescope::opencl::data
