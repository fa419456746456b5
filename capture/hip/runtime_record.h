#pragma once

#include <cstdint>

namespace lanescope::hip {

/// activity_record_t, the same in every release.
struct RuntimeRecord {
    std::uint32_t domain;
    /// An OpenCL command type.
    std::uint32_t command;
    std::uint32_t operation;
    std::uint64_t correlation;
    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t device;
    std::uint64_t queue;
    /// For a kernel, from ROCm 5.3, a pointer to its name.
    std::uint64_t bytes;
};
static_assert(sizeof(RuntimeRecord) == 64);

/// The command that launches a graph without parallel branches. It gives a record for each kernel, in turn.
inline constexpr std::uint32_t kBatchOfKernels = 0x11f1;

}  // namespace lanescope::hip
