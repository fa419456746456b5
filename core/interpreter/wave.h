#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/base/bytes.h"
#include "core/isa/instruction.h"
#include "core/isa/target.h"

namespace lanescope::interpreter {

inline constexpr unsigned kMaxLanes = 64;

/// One bit for each lane of a wave.
using LaneMask = std::uint64_t;

/// One 32-bit value for each lane, laid out for the host's vector instructions.
struct alignas(64) Row : std::array<std::uint32_t, kMaxLanes> {};

/// What fresh registers, LDS and private memory hold: a NaN as a float or a double, and a wild pointer.
inline constexpr std::uint32_t kPoison = 0x7FF7'DEAD;

enum class WaveStatus : std::uint8_t {
    Ready,
    AtBarrier,      ///< Waits for the other waves of its work-group. `pc` is already past the barrier.
    AtGridBarrier,  ///< Waits for other work-groups, in an instruction that it tries again when it is run.
    Ended,
    Faulted,  ///< `pc` is that of the instruction at fault.
};

/// Its first register.
inline unsigned flatScratchOf(isa::Target target) {
    return target.isRdna() ? isa::kHiddenFlatScratch : isa::kFlatScratch;
}

using ScalarRegisters = std::array<std::uint32_t, isa::kScalarRegisterCount>;

/// A function's registers as they were when it made a call. Code objects have no rules for unwinding.
struct CallerRegisters {
    ScalarRegisters scalars;
    std::vector<Row> vectors;
};

/// All the state of one wave. It is a plain value, and points at nothing that changes.
struct Wave {
    std::uint64_t pc = 0;
    WaveStatus status = WaveStatus::Ready;
    bool scc = false;
    /// The hardware's MODE register: rounding, denormals, register indexing.
    std::uint32_t mode = 0;
    /// The wave's number in its work-group.
    std::uint32_t index = 0;
    /// Lanes from `usedLanes` up to `size` have no work-item.
    std::uint32_t size = kMaxLanes;
    std::uint32_t usedLanes = 0;
    /// A bit for each of `size` lanes.
    LaneMask allLanes = ~LaneMask{0};
    /// How many of v0... and a0... the kernel has.
    std::uint32_t vgprCount = 0;
    std::uint32_t agprCount = 0;
    /// Each lane's private memory, in bytes.
    std::uint32_t privateSize = 0;
    /// Instructions executed so far.
    std::uint64_t executed = 0;
    /// Cycles spent in s_sleep, which count on the wave's clock.
    std::uint64_t slept = 0;
    /// How often it has read memory that others may be changing. It yields every so often.
    std::uint32_t polls = 0;
    /// The round of the grid barrier whose end the wave waits for.
    std::uint64_t gridBarrierRound = 0;
    /// The return addresses of the calls in progress, outermost first.
    std::vector<std::uint64_t> callStack;
    /// For the outermost of those, if DispatchSettings::keepsCallers.
    std::vector<std::shared_ptr<const CallerRegisters>> callers;

    /// Numbered as in isa::Operand.
    ScalarRegisters scalars{};
    /// Numbered as in isa::Operand. Accumulation registers appear when first used.
    std::vector<Row> vectors;
    /// Row n holds the nth 32-bit word of each lane's private memory. Rows appear when first used.
    std::vector<Row> scratch;

    std::uint64_t scalarPair(unsigned first) const {
        return scalars[first] | std::uint64_t{scalars[first + 1]} << 32;
    }
    LaneMask exec() const { return scalarPair(isa::kExec) & allLanes; }
    LaneMask vcc() const { return scalarPair(isa::kVcc) & allLanes; }
    std::uint32_t m0() const { return scalars[isa::kM0]; }

    /// These give kPoison for a register or lane that the wave does not have.
    std::uint32_t sgpr(unsigned number) const;
    std::uint32_t vgpr(unsigned number, unsigned lane) const;
    std::uint32_t agpr(unsigned number, unsigned lane) const;

    /// Reads one lane's private memory from a byte offset. False if that goes past `privateSize`.
    bool readPrivate(unsigned lane, std::uint64_t offset, std::span<std::byte> bytes) const;
};

}  // namespace lanescope::interpreter
