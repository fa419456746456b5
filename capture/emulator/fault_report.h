#pragma once

#include <cstdint>
#include <string>

#include "capture/emulator/loader.h"
#include "capture/emulator/memory.h"
#include "core/interpreter/fault.h"

namespace lanescope::emulator {

/// The demangled name of the kernel whose descriptor is at a device address.
std::string kernelName(const LoadedCode& code, std::uint64_t descriptor);

/// Several lines for people: what happened, in which kernel, source line and lane, and the likely cause.
std::string reportFault(const Memory& memory, const LoadedCode& code, std::uint64_t descriptor,
                        const interpreter::Fault& fault);

}  // namespace lanescope::emulator
