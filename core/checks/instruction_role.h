#pragma once

#include <cstdint>
#include <string_view>

namespace lanescope::checks {

/// What the checks need to know of an instruction beyond its operands.
struct InstructionRole {
    enum class Kind : std::uint8_t {
        /// Its results follow from all its sources.
        Plain,
        Move,
        /// Each lane's by a mask, or the wave's by SCC.
        Select,
        ScalarSelect,
        ReadLane,
        ReadFirstLane,
        WriteLane,
        /// Each lane pulls from the lane that its first source names; or lanes are mixed in another way.
        Pull,
        Shuffle,
        Matrix,
        // Bit by bit, on scalar registers.
        And,
        Or,
        AndNot,
        OrNot,
        Xor,
        Memory,
        BranchOnScc,
        BranchOnVcc,
        Barrier,
        GridSync,
    };

    Kind kind = Kind::Plain;
    bool isScalar = false;
    bool writesScc = false;
    /// Its result is the old EXEC, and what it works out is the new one.
    bool savesExec = false;
    /// It works on two halves, or two registers, side by side.
    bool isPacked = false;
    /// For atomics: it adds or subtracts, or it ignores what was there.
    bool accumulates = false;
    bool exchanges = false;

    static InstructionRole of(std::string_view mnemonic);
};

}  // namespace lanescope::checks
