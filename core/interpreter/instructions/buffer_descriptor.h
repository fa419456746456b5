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
          addsLane((wave.scalars[first + 3] >> 23 & 1) != 0),
          boundsRule(wave.scalars[first + 3] >> 28 & 3) {}

    /// Whether an access lies within the buffer.
    bool holds(isa::Target target, bool hasIndex, u32 index, u64 end) const {
        const bool byRecord = target.isRdna() ? boundsRule < 3 || (swizzled && stride != 0)
                                              : stride != 0 && (hasIndex || addsLane);
        if (!byRecord) return end <= records;
        if (target.isRdna() && boundsRule == 2) return records != 0;
        return index < records && (!target.isRdna() || boundsRule == 1 || end <= stride);
    }

    u64 base;
    u32 stride;
    /// Bytes, unless the access is by index.
    u32 records;
    /// In a swizzled buffer, how many records have their words interleaved.
    u32 interleavedRecords;
    bool swizzled;
    bool addsLane;
    /// RDNA's OOB_SELECT.
    u32 boundsRule;
};

}  // namespace lanescope::interpreter
