#pragma once

// A decoded instruction, in terms that are the same for every AMD GPU: a mnemonic, operands in the order of
// the assembly language, and named modifiers. Nothing here says what an instruction means.

#include <cstdint>
#include <string>
#include <vector>

namespace lanescope::isa {

/// CDNA has s0 to s101, and names for the next four.
inline constexpr unsigned kSgprCount = 106;
inline constexpr unsigned kFlatScratch = 102;
inline constexpr unsigned kXnackMask = 104;
inline constexpr unsigned kVcc = 106;
inline constexpr unsigned kFirstTrapTemporary = 108;
inline constexpr unsigned kM0 = 124;
inline constexpr unsigned kExec = 126;
/// Two pairs that no operand can name: one takes what is written to null, and one is RDNA's flat_scratch.
inline constexpr unsigned kDiscarded = 128;
inline constexpr unsigned kHiddenFlatScratch = 130;
inline constexpr unsigned kScalarRegisterCount = 132;

/// v0 to v255 are numbered from 0, and the accumulation registers a0 to a255 follow them.
inline constexpr unsigned kFirstAgpr = 256;
inline constexpr unsigned kVectorRegisterCount = 512;

/// Values that an instruction can read but that no register holds.
enum class Special : std::uint8_t {
    Scc,
    VccIsZero,
    ExecIsZero,
    SharedBase,
    SharedLimit,
    PrivateBase,
    PrivateLimit
};

struct Operand {
    enum class Kind : std::uint8_t {
        Off,      ///< Left out, as in "global_load_dword v0, v[2:3], off".
        Null,     ///< It reads as 0, and drops what is written.
        Scalar,   ///< `count` scalar registers from `index`.
        Vector,   ///< `count` vector registers from `index`.
        Integer,  ///< `value`.
        Real,     ///< A built-in floating-point constant; `value` holds the bits of a double.
        Special,  ///< `index` is a Special.
    };

    Kind kind = Kind::Off;
    std::uint8_t count = 0;
    std::uint16_t index = 0;
    bool negate = false;
    bool absolute = false;
    bool signExtend = false;
    /// An Integer that is spelled out in 32 bits, and is not one of the small ones that are built in.
    bool literal = false;
    /// As in "v2.h".
    bool highHalf = false;
    std::int64_t value = 0;
};

/// "glc" has the value 1 and "offset:16" the value 16. A list is packed with its first item lowest:
/// two bits an item for quad_perm, three for dpp8, and one for the others.
struct Modifier {
    std::string name;
    std::int64_t value = 1;
};

/// The values of the modifiers dst_sel, src0_sel and src1_sel.
enum class Part : std::uint8_t { Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword };

/// The values of the modifier dst_unused.
enum class UnusedBits : std::uint8_t { Zero, SignExtend, Preserve };

struct Instruction {
    /// Without the suffix of its encoding: "v_add_f32" for v_add_f32_e32, _e64, _sdwa and _dpp alike.
    /// It is the one of common_names.h, and so may not be that of the text.
    std::string mnemonic;
    /// As LLVM's disassembler writes it; ".long 0x..." for a word that is no instruction.
    std::string text;
    std::uint8_t size = 4;
    /// False for a word that is no instruction, or one whose operands have no form here.
    bool valid = false;
    std::vector<Operand> operands;
    std::vector<Modifier> modifiers;
    /// The second of two operations that issue together, if there is one.
    std::vector<Instruction> paired;
};

}  // namespace lanescope::isa
