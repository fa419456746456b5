#pragma once

#include <cstdint>
#include <string>

namespace lanescope::test {

/// The words that an item reads, and that it writes.
inline constexpr unsigned kRandomKernelWords = 16;

/// C source with no undefined behaviour, the same for the same seed. It defines `item(in, out, uniform)`, and
/// for an AMD GPU the kernel `run(in, out, uniform)`, which calls that for each work-item of one work-group.
std::string randomKernel(std::uint64_t seed);

}  // namespace lanescope::test
