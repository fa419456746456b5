#pragma once

// An instruction made ready to run: its handler chosen, its constants converted and its operands checked.

#include <array>
#include <memory>
#include <stdexcept>

#include "core/interpreter/numbers.h"
#include "core/interpreter/observer.h"
#include "core/interpreter/wave.h"

namespace lanescope::interpreter {

class Executor;
struct Op;

/// What an operand holds, as far as that decides its width, its constants and its modifiers.
enum class Type : u8 { None, Int16, Float16, Float16Pair, Int32, Float32, Unsigned64, Signed64, Float64 };

constexpr unsigned wordsOf(Type type) {
    return type == Type::None ? 0 : type >= Type::Unsigned64 ? 2 : 1;
}

constexpr bool is16Bit(Type type) {
    return type == Type::Int16 || type == Type::Float16;
}

constexpr bool isFloat(Type type) {
    return type == Type::Float16 || type == Type::Float32 || type == Type::Float64;
}

struct Arg {
    /// A Condition is scc, vccz or execz. The executor turns it into a Constant before a handler sees it.
    enum class Kind : u8 { None, Vector, Scalar, Constant, Condition };

    Kind kind = Kind::None;
    Type type = Type::None;
    u8 words = 0;
    isa::Part part = isa::Part::Dword;
    u16 index = 0;
    bool negate : 1 = false;
    bool absolute : 1 = false;
    bool signExtend : 1 = false;
    /// A 16-bit float where the operation takes a 32-bit one.
    bool widenHalf : 1 = false;
    u64 constant = 0;

    explicit operator bool() const { return kind != Kind::None; }
    bool modified() const { return part != isa::Part::Dword || negate || absolute || widenHalf; }
};

using Handler = void (*)(Executor&, const Op&);

/// One vector operation on all lanes. A 64-bit value takes two rows. Returns each lane's carry or comparison.
using LaneKernel = LaneMask (*)(Row* result, const Row* a, const Row* b, const Row* c, LaneMask flags);

/// The new content of memory, from its old content and an atomic's operands.
using AtomicUpdate = u64 (*)(u64 old, u64 data, u64 second);

/// Where each lane takes its first source from, under a DPP modifier.
struct LanePermutation {
    std::array<u8, kMaxLanes> source{};
    LaneMask hasSource = 0;
    LaneMask enabled = 0;
    /// A lane with no active source reads zero, instead of being left alone.
    bool zeroFill = false;
    bool readsInactive = false;
};

/// What a vector ALU instruction does beyond its kernel.
struct VectorOptions {
    /// Which floats it handles, as the bits of MODE that concern them.
    u8 modeBits = 0;
    /// The result is multiplied by two to this power.
    i8 outputScale = 0;
    isa::UnusedBits unusedBits = isa::UnusedBits::Zero;
    /// For packed operands, one bit for each source: which half feeds each half of the result, and its sign.
    u8 selectLow = 0;
    u8 selectHigh = 0b111;
    u8 negateLow = 0;
    u8 negateHigh = 0;
    bool present : 1 = false;
    bool clamp : 1 = false;
    bool swapSources : 1 = false;
    bool invertFlags : 1 = false;
    bool writesExec : 1 = false;
    bool heedsRounding : 1 = false;
    bool keepsDenormalInputs : 1 = false;
    /// m0 is added to the number of its first source, or of its result.
    bool relativeSource : 1 = false;
    bool relativeResult : 1 = false;
};

/// What a load, store or atomic moves for each lane.
struct Transfer {
    using Kind = MemoryAccess::Kind;
    /// The half of a register that a d16 form fills or stores.
    enum class Half : u8 { Whole, Low, High };

    Kind kind = Kind::Load;
    u8 bytes = 4;
    bool signExtend = false;
    Half half = Half::Whole;
    /// It reads what other waves may be changing, so it might be part of a wait.
    bool polls = false;
    /// What is loaded goes to the LDS at m0, a word for each lane, instead of to a register.
    bool intoLds = false;
    AtomicUpdate update = nullptr;

    unsigned words() const { return (bytes + 3U) / 4; }
};

struct Op {
    /// In `vgprEnd`, sends the instruction through the executor's slow path every time.
    static constexpr u16 kAlwaysAdjust = 0xFFFF;

    Handler handler = nullptr;
    LaneKernel kernel = nullptr;
    u8 size = 4;
    /// One past the highest registers used, numbered as in isa::Operand; 0 for none.
    u16 vgprEnd = 0;
    u16 agprEnd = 0;
    /// An offset in memory or in the code, or another constant of the instruction's own.
    i32 immediate = 0;
    i32 secondImmediate = 0;
    VectorOptions vector;

    Arg result;
    std::array<Arg, 3> sources;
    /// Lane masks, written and read.
    Arg flagsOut;
    Arg flagsIn;

    /// The first scalar register of a memory instruction's base address or buffer descriptor.
    u16 base = 0;
    Transfer transfer;
    std::shared_ptr<const LanePermutation> permutation;

    /// Of a dual-issue instruction, in the order in which they run. The other fields are those of the first.
    std::shared_ptr<const std::pair<Op, Op>> halves;
    bool isSecondInText = false;
    bool continuesInstruction = false;
};

/// Why an instruction cannot be run, in words that follow "The interpreter does not support".
class Refusal : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The fields of the MODE register.
namespace mode {
inline constexpr u32 kRounding32 = 0x03;
inline constexpr u32 kRounding16And64 = 0x0C;
inline constexpr u32 kDenormals32 = 0x30;
inline constexpr u32 kDenormals16And64 = 0xC0;
inline constexpr u32 kClampNanToZero = 1U << 8;
inline constexpr u32 kIeee = 1U << 9;
inline constexpr u32 kIndexRegisters = 1U << 27;
/// Round to nearest and keep denormals, which is what the host does.
inline constexpr u32 kHostFloats = kDenormals32 | kDenormals16And64;
inline constexpr u32 kSupported = 0x3FF | kIndexRegisters;
}  // namespace mode

inline bool indexesRegisters(const Op& op, const Wave& wave) {
    return op.vector.relativeSource || op.vector.relativeResult || (wave.mode & mode::kIndexRegisters) != 0;
}

/// With CDNA's indexing on, m0 holds the index, and from bit 12 says which sources and whether the result
/// take it.
inline void applyRegisterIndex(Op& op, const Wave& wave) {
    const u32 distance = std::min(wave.m0(), isa::kVectorRegisterCount);
    if (op.vector.relativeSource) op.sources[0].index += distance;
    if (op.vector.relativeResult) op.result.index += distance;
    if (!op.vector.present || (wave.mode & mode::kIndexRegisters) == 0) return;
    unsigned enableBit = 12;
    for (Arg* arg : {&op.sources[0], &op.sources[1], &op.sources[2], &op.result}) {
        if ((wave.m0() >> enableBit++ & 1) != 0 && arg->kind == Arg::Kind::Vector)
            arg->index += wave.m0() & 0xFF;
    }
}

}  // namespace lanescope::interpreter
