#pragma once

// Does for an OpenCL launch what AMD's runtime would: it builds the program, gives the buffers addresses, and
// lays out the arguments and the local memory.

#include "core/codeobject/metadata.h"
#include "core/compile/compilers.h"
#include "core/replay/saved_launch.h"

namespace lanescope::replaying {

/// Where the driver chose the size of the work-groups, this chooses one too. Throws Error.
void completeGeometry(Launch& launch);

/// Whether the program's own binary is one that the interpreter runs.
bool hasInterpretableBinary(const SavedLaunch& saved);

/// That binary, or else the program's source compiled for `target`. Throws Error and Cancelled.
Bytes amdCodeOf(const SavedLaunch& saved, OpenClTarget target, const std::stop_token& stop);

/// The device address of each region. Buffers lie far apart, and views of one buffer lie where it does.
std::vector<std::uint64_t> addressesOf(const SavedLaunch& saved);

struct ArgumentSegment {
    Bytes bytes;
    /// Beyond the kernel's own.
    std::uint32_t dynamicLds = 0;
    /// Ranges of the LDS that lie between the arguments' shares, and belong to none.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> ldsGaps;
};

/// Throws Error, naming the argument, for one that cannot be passed.
ArgumentSegment layOutArguments(const SavedLaunch& saved, const KernelMetadata& kernel,
                                std::span<const std::uint64_t> addresses);

/// "argument 'out'", or "argument 2".
std::string titleOfParameter(const SavedLaunch& saved, std::size_t index);

/// The bytes of an OpenCL or CUDA parameter. Throws Error if the launch lacks them.
ByteView bytesOfParameter(const SavedLaunch& saved, std::size_t index);

}  // namespace lanescope::replaying
