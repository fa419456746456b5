#pragma once

// The memory that CUPTI writes its activity records to. It takes a buffer for each thread that submits work,
// and hands it back, on a thread of its own, once all the work in it has finished.

#include <cupti_result.h>

#include <cstdint>

namespace lanescope::cuda {

CUptiResult offerBuffers();
/// Undoes what would mislead another client of CUPTI.
void withdrawBuffers();

/// Whether CUPTI holds any.
bool hasLentBuffers();

/// Stores the finished records at the front of the buffers that CUPTI still holds, so that one kernel that is
/// slow, or that hangs, does not hold back those before it. Returns how many records were read so far in all.
std::uint64_t readLentBuffers();

}  // namespace lanescope::cuda
