#pragma once

// The recorder's dealings with the HSA runtime beneath HIP. It interposes the loader, because whatever a
// program's device code came in (any bundle, a module, hiprtc), it reaches the loader as one plain ELF file.

#include <cstdint>
#include <span>
#include <string_view>

namespace lanescope::hip {

bool isInterposedHsaFunction(std::string_view name);

/// What to add to a device's timestamp, modulo 2^64, to get the capture's clock.
std::uint64_t deviceClockOffset();

/// Reads memory that HIP does not know of, such as a code object's variables.
bool copyThroughHsa(std::span<std::byte> into, std::uint64_t address);

}  // namespace lanescope::hip
