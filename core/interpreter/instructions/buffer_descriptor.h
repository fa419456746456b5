#pragma once

#include "core/interpreter/numbers.h"
#include "core/interpreter/wave.h"

namespace lanescope::interpreter {

/// The four scalar registers that describe a buffer.
struct BufferDescriptor {
    BufferDescriptor(const Wave& wave, unsigned first)
        : base(wave.scalarPair(first) & lowBits<u64>(48)),
          stride(wave.scalars[first + 1] >> 16 & 0x3FFF),
          records(wave.scalars[first + 2]),
          interleavedRecords(8U << (wave.scalars[first + 3] >> 21 & 3)),
          swizzled(wave.scalars[first + 1] >> 31 != 0),
          addsLane((wave.scalars[first + 3] >> 23 & 1) != 0) {}

    u64 base;
    u32 stride;
    /// Bytes, unless the access is by index.
    u32 records;
    /// In a swizzled buffer, how many records have their words interleaved.
    u32 interleavedRecords;
    bool swizzled;
    bool addsLane;
};

}  // namespace lanescope::interpreter
