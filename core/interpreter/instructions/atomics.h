#pragma once

// What each atomic does to memory, shared by the scalar, vector and LDS instructions.

#include <string>
#include <vector>

#include "core/interpreter/op.h"

namespace lanescope::interpreter {

struct AtomicOperation {
    /// As in global_atomic_smin_x2, without the prefix; empty if only LDS has it.
    std::string memoryName;
    /// As in ds_min_rtn_i64: "min" and "i64"; empty if LDS lacks it.
    std::string ldsName;
    std::string ldsType;
    u8 bytes = 4;
    /// How many values it takes from registers.
    unsigned operands = 1;
    AtomicUpdate update = nullptr;

    Transfer transfer(bool returnsOld) const {
        return {.kind = Transfer::Kind::Atomic, .bytes = bytes, .polls = returnsOld, .update = update};
    }
};

std::vector<AtomicOperation> atomicOperations();

}  // namespace lanescope::interpreter
