#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/dim3.h"

namespace lanescope::interpreter {

enum class FaultKind {
    UnknownInstruction,  ///< No instruction at all, or one that is not implemented.
    Unsupported,         ///< A known instruction with a modifier, operand or mode that is not implemented.
    BadRegister,         ///< A register beyond those that the kernel's descriptor allocates.
    BadJump,             ///< The program counter left the loaded code.
    WildAddress,
    ReadOnlyAddress,
    MisalignedAtomic,
    PrivateOverflow,
    Trap,  ///< abort(), a failed assert() or __builtin_trap().
    Deadlock,
};

/// Why and where a kernel stopped.
struct Fault {
    FaultKind kind = FaultKind::UnknownInstruction;
    /// The device address and the disassembly of the instruction at fault.
    std::uint64_t pc = 0;
    std::string instruction;
    Dim3 group;
    /// The wave's number in its work-group.
    std::uint32_t wave = 0;
    /// The lane at fault or, where the whole wave is, its first active lane; and that lane's work-item.
    std::uint32_t lane = 0;
    Dim3 workItem;
    std::optional<std::uint64_t> address;
    /// One sentence on what happened, without the place: "A 4-byte store to 0x7f3a00001000 is just past the
    /// end of a device allocation (4,096 bytes at 0x7f3a00000000)."
    std::string description;
    /// The return addresses of the calls in progress, outermost first.
    std::vector<std::uint64_t> callStack;
};

}  // namespace lanescope::interpreter
