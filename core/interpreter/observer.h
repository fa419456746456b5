#pragma once

#include <cstdint>

#include "core/interpreter/wave.h"

namespace lanescope::interpreter {

class WorkGroup;
struct Op;

/// An access of some lanes to one kind of memory. An instruction may make several.
struct MemoryAccess {
    enum class Space : std::uint8_t { Global, Shared, Private };
    enum class Kind : std::uint8_t { Load, Store, Atomic };

    Space space = Space::Global;
    Kind kind = Kind::Load;
    LaneMask lanes = 0;
    std::uint64_t base = 0;
    /// Null for a scalar load, which counts as lane 0's.
    const Row* offsets = nullptr;
    /// For each lane.
    std::uint32_t size = 0;
    /// What is stored, a row for each word.
    const Row* data = nullptr;
    /// How many words of the instruction's data come before those of this access.
    std::uint32_t firstWord = 0;

    /// A device address, or an offset in the LDS or in the lane's private memory.
    std::uint64_t addressOf(unsigned lane) const {
        return offsets != nullptr ? base + (*offsets)[lane] : base;
    }
};

/// Is told of host memory before a kernel changes it, so that the change can be undone.
class WriteJournal {
public:
    virtual ~WriteJournal() = default;
    virtual void beforeWrite(std::span<std::byte> bytes) = 0;
};

/// Watches a kernel run. It is called on the thread that runs the wave. Without one, none of this costs
/// anything.
class Observer {
public:
    virtual ~Observer() = default;

    /// The other two concern this instruction.
    virtual void beforeInstruction(const WorkGroup& /*group*/, const Wave& /*wave*/, const Op& /*op*/) {}
    virtual void beforeAccess(const MemoryAccess& /*access*/) {}
    /// Not for an instruction that faults.
    virtual void afterInstruction() {}
};

}  // namespace lanescope::interpreter
