#pragma once

// What the three kinds of memory share where an access goes lane by lane.

#include <string>

#include "core/interpreter/instructions/lane_memory.h"

namespace lanescope::interpreter {

/// One lane's data.
using Words = std::array<u32, 4>;

/// The start of a fault's sentence: "A 4-byte load from".
std::string describeAccess(Transfer::Kind kind, unsigned bytes);

/// Tells the observer of the access.
void reportAccess(Executor& executor, const LaneAccess& access, MemoryAccess::Space space, u64 base,
                  const Row& offsets);

/// Gives a lane the old value, and returns the new one.
u64 applyAtomic(const LaneAccess& access, unsigned lane, u64 old);

/// One lane's access to memory that no other thread uses, or that is not accessed atomically.
void accessBytes(const LaneAccess& access, unsigned lane, std::byte* memory);

/// Stops the kernel if the access is an atomic that is not aligned.
void requireAligned(Executor& executor, const LaneAccess& access, unsigned lane, u64 address);

}  // namespace lanescope::interpreter
