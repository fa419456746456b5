#pragma once

// What DWARF says of the variables at one address, without LLVM's types.

#include "core/debuginfo/type.h"

namespace lanescope {

/// One step of a DWARF expression. Every constant is DW_OP_constu, every register DW_OP_regx or DW_OP_bregx,
/// and every address DW_OP_addr. DW_OP_convert has its type's size and whether that is signed.
struct LocationStep {
    std::uint8_t code = 0;
    std::uint64_t first = 0;
    std::uint64_t second = 0;
};

inline constexpr std::uint8_t kUnreadable = 0;
inline constexpr std::uint8_t kConstant = 0x10;
inline constexpr std::uint8_t kStackValue = 0x9F;
/// AMD's additions, by their first codes.
inline constexpr std::uint8_t kFormSpaceAddress = 0xE1;
inline constexpr std::uint8_t kPushLane = 0xE2;
inline constexpr std::uint8_t kOffset = 0xE3;
inline constexpr std::uint8_t kOffsetConstant = 0xE4;
inline constexpr std::uint8_t kUndefined = 0xE7;
inline constexpr std::uint8_t kPieceEnd = 0xEA;

/// Empty where the value is nowhere.
using LocationProgram = std::vector<LocationStep>;

struct VariableInfo {
    std::string name;
    TypePtr type;
    LocationProgram location;
    bool isParameter = false;
};

struct FrameVariables {
    /// Those of inner blocks come first. The parameters come last, in their order.
    std::vector<VariableInfo> variables;
    /// That of the function which holds the code, also for an inlined one.
    LocationProgram frameBase;
    /// Null for void.
    TypePtr result;
};

}  // namespace lanescope
