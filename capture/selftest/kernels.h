#pragma once

// The self-test's kernels. Each takes an input, an output and the number of work-items, and stands for one
// part of a GPU, so that a mismatch says where to look.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/trace/capture_info.h"

namespace lanescope::selftest {

inline constexpr std::uint32_t kGroupSize = 128;
inline constexpr std::uint32_t kGroups = 8;
/// It leaves a wave partly empty.
inline constexpr std::uint32_t kItems = kGroups * kGroupSize - 21;

/// The input, or an output: four words for each work-item.
using Words = std::vector<std::uint32_t>;
inline constexpr std::size_t kWordCount = std::size_t{4} * kGroups * kGroupSize;
inline constexpr std::size_t kBufferBytes = kWordCount * sizeof(std::uint32_t);

/// The only kernel whose output is floats that a device may round in its own way.
inline constexpr std::string_view kApproximateKernel = "approximations";

/// All that the API's source can have. Each is left out of the source for a device that lacks its part.
std::vector<std::string> kernelNames(Api api);

/// HIP, OpenCL C or PTX.
std::string sourceFor(Api api);

/// Random words, with the edge cases of integers among them.
Words input();

}  // namespace lanescope::selftest
