#pragma once

// Moves data between the lanes of a wave and the three kinds of memory. Each function first tries to check
// all lanes at once and then copy without further checks; what does not fit that, or is observed, goes lane
// by lane.

#include "core/interpreter/executor.h"

namespace lanescope::interpreter {

/// Room for the widest access.
using LoadedRows = std::array<Row, 4>;

struct LaneAccess {
    Transfer transfer;
    LaneMask lanes = 0;
    /// What is stored, and an atomic's operands.
    const Row* data = nullptr;
    const Row* second = nullptr;
    /// Takes what is loaded, zero-extended, or what an atomic found. Other lanes keep what they hold.
    Row* loaded = nullptr;
    /// As in MemoryAccess.
    u32 firstWord = 0;
};

/// Calls the best compilation of a function.
template <auto Function, class... Arguments>
void callFastest(Arguments&&... arguments) {
    static const auto function = fastest<Function>();
    function(std::forward<Arguments>(arguments)...);
}

/// Each lane's address is `base` plus its offset.
void accessGlobal(Executor& executor, const LaneAccess& access, u64 base, const Row& offsets);
/// Beyond the work-group's LDS, loads give 0 and stores are dropped, as in hardware.
void accessShared(Executor& executor, const LaneAccess& access, const Row& offsets);
void accessPrivate(Executor& executor, const LaneAccess& access, const Row& offsets);
/// The same where all lanes have one offset, as for variables on the stack.
void accessPrivate(Executor& executor, const LaneAccess& access, u32 offset);

/// The access of an instruction's active lanes to the data in its second source. `buffer` must outlive it.
LaneAccess beginAccess(Executor& executor, const Op& op, LoadedRows& buffer);
/// Moves what was loaded into the instruction's result, if it has one.
void finishAccess(Executor& executor, const Op& op, const LaneAccess& access);

/// Stops the kernel for a global access that is not wholly in memory that allows it.
[[noreturn]] void faultGlobal(Executor& executor, Transfer::Kind kind, u64 address, unsigned bytes,
                              std::optional<unsigned> lane);

}  // namespace lanescope::interpreter
