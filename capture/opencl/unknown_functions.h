#pragma once

// Extension functions that are not in the table are recorded by name and times alone.
//
// OpenCL passes only integers and pointers, each in a register or in a word of the stack that the caller
// owns. So one wrapper fits all: it hands on more words than any function takes, and the function ignores the
// rest.

#include <string_view>

namespace lanescope::opencl {

/// What to hand out in place of `address`. That is itself, with a warning, when there are too many.
void* wrapUnknown(std::string_view name, void* address);

}  // namespace lanescope::opencl
