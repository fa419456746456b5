#pragma once

// The bodies of the definitions that describe code: kernels, programs and host call stacks.

#include <string>
#include <string_view>

#include "core/trace/call_stack.h"
#include "core/trace/launch.h"
#include "core/trace/program.h"

namespace lanescope::lsc {

std::string encodeKernel(const Kernel& kernel);
std::string encodeProgram(const Program& program);
std::string encodeCallStack(const CallStack& stack);

Kernel decodeKernel(std::string_view message);
Program decodeProgram(std::string_view message);
CallStack decodeCallStack(std::string_view message);

// As Definition::footprint.
std::size_t footprintOf(const Kernel& kernel);
std::size_t footprintOf(const Program& program);
std::size_t footprintOf(const CallStack& stack);

}  // namespace lanescope::lsc
