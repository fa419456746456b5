#pragma once

// What modifiers and float modes do to the sources and results of vector instructions: SDWA, DPP, neg, abs,
// clamping and the flushing of denormals. All is inline, to be compiled with each handler for the host's
// vectors.

#include "core/interpreter/executor.h"
#include "core/interpreter/instructions/vector_alu.h"

namespace lanescope::interpreter {

/// Room for one operand of any width.
using Buffer = std::array<Row, 2>;

template <class Change>
void transform(Row& to, const Row& from, Change change) {
    fillRow(to, [&](std::size_t lane) { return change(from[lane]); });
}

struct Field {
    explicit Field(isa::Part part)
        : width(part < isa::Part::Word0 ? 8 : 16),
          shift(part < isa::Part::Word0    ? 8 * static_cast<u32>(part)
                : part == isa::Part::Word1 ? 16
                                           : 0) {}

    u32 width;
    u32 shift;
};

inline void extractPart(Row& to, const Row& from, isa::Part part, bool signExtend) {
    const Field field(part);
    const u32 up = 32 - field.width - field.shift;
    const u32 down = 32 - field.width;
    const u32 kept = signExtend ? ~0U : lowBits<u32>(field.width);
    transform(to, from,
              [=](u32 word) { return static_cast<u32>(static_cast<i32>(word << up) >> down) & kept; });
}

inline void placePart(Row& value, const Row& old, isa::Part part, isa::UnusedBits unused) {
    const Field field(part);
    extractPart(value, value, field.width == 8 ? isa::Part::Byte0 : isa::Part::Word0,
                unused == isa::UnusedBits::SignExtend);
    const u32 kept = unused == isa::UnusedBits::Preserve ? ~(lowBits<u32>(field.width) << field.shift) : 0;
    fillRow(value, [&](std::size_t lane) { return value[lane] << field.shift | (old[lane] & kept); });
}

inline u32 signBitOf(Type type) {
    return is16Bit(type) || type == Type::Float16Pair ? 0x8000 : 0x8000'0000;
}

enum class Direction { Input, Output };

inline bool flushesDenormals(u32 modeRegister, Type type, Direction direction) {
    const unsigned bit = (type == Type::Float32 ? 4 : 6) + (direction == Direction::Output ? 1 : 0);
    return isFloat(type) && (modeRegister >> bit & 1) == 0;
}

inline void flushDenormals(Row* rows, Type type) {
    const u32 exponent = type == Type::Float16 ? 0x7C00 : type == Type::Float32 ? 0x7F80'0000 : 0x7FF0'0000;
    const u32 sign = signBitOf(type);
    Row& top = rows[wordsOf(type) - 1];
    if (type == Type::Float64)
        fillRow(rows[0],
                [&](std::size_t lane) { return rows[0][lane] & (0U - ((top[lane] & exponent) != 0)); });
    transform(top, top, [=](u32 word) { return (word & exponent) == 0 ? word & sign : word; });
}

/// neg and abs. `rows` may be in `buffer` already.
inline const Row* changeSign(const Arg& arg, const Row* rows, Buffer& buffer) {
    const unsigned top = wordsOf(arg.type) - 1;
    if (top != 0) copyLanes(buffer[0], rows[0], kAllLanes);
    const u32 kept = arg.absolute ? ~signBitOf(arg.type) : ~0U;
    const u32 flipped = arg.negate ? signBitOf(arg.type) : 0;
    transform(buffer[top], rows[top], [=](u32 word) { return (word & kept) ^ flipped; });
    return buffer.data();
}

/// Applies a source's own modifiers and the denormal mode. `rows` may be in `buffer` already.
inline const Row* modify(Executor& executor, const Op& op, const Arg& arg, const Row* rows, Buffer& buffer) {
    const bool flush =
        !op.vector.keepsDenormalInputs && flushesDenormals(executor.wave().mode, arg.type, Direction::Input);
    if (!arg.modified() && !flush) return rows;

    if (arg.part != isa::Part::Dword) {
        extractPart(buffer[0], *rows, arg.part, arg.signExtend);
        rows = buffer.data();
    }
    if (arg.widenHalf) {
        transform(buffer[0], *rows, [](u32 half) { return bitsOf(halfToFloat(half)); });
        rows = buffer.data();
    }
    changeSign(arg, rows, buffer);
    if (flush) flushDenormals(buffer.data(), arg.type);
    return buffer.data();
}

/// Returns the lanes that still take part.
inline LaneMask permute(const LanePermutation& permutation, const Row* from, unsigned words, Buffer& to,
                        LaneMask exec) {
    LaneMask fed = permutation.hasSource;
    if (exec != kAllLanes && !permutation.readsInactive) {
        forEachLane(fed, [&](unsigned lane) { fed &= ~((~exec >> permutation.source[lane] & 1) << lane); });
    }
    for (unsigned word = 0; word < words; ++word) {
        Row moved;
        fillRow(moved, [&](std::size_t lane) { return from[word][permutation.source[lane]]; });
        broadcast(to[word], 0);
        copyLanes(to[word], moved, fed);
    }
    return exec & permutation.enabled & (permutation.zeroFill ? kAllLanes : fed);
}

/// op_sel and neg on the sources of a dot product.
inline const Row* rearrangePair(const VectorOptions& options, unsigned source, const Row* rows,
                                Buffer& buffer) {
    const u32 lowShift = (options.selectLow >> source & 1) * 16;
    const u32 highShift = (options.selectHigh >> source & 1) * 16;
    const u32 negateLow = options.negateLow >> source & 1;
    const u32 negateHigh = options.negateHigh >> source & 1;
    if (source == 2) {
        transform(buffer[0], rows[0], [=](u32 word) { return word ^ negateLow << 31; });
    } else {
        const u32 flipped = negateLow << 15 | negateHigh << 31;
        transform(buffer[0], rows[0], [=](u32 word) {
            return ((word >> lowShift & 0xFFFF) | word >> highShift << 16) ^ flipped;
        });
    }
    return buffer.data();
}

inline bool rearrangesPairs(const VectorOptions& options) {
    return (options.selectLow | options.negateLow | options.negateHigh) != 0 ||
           (options.selectHigh & 0b11) != 0b11;
}

template <class T>
void scaleAndClamp(Row* rows, int scale, bool clamp, bool nanToZero) {
    using Number = std::conditional_t<std::is_same_v<T, double>, double, float>;
    const auto factor = powerOfTwo<Number>(scale);
    const Number low = clamp ? 0 : -std::numeric_limits<Number>::infinity();
    const Number high = clamp ? 1 : std::numeric_limits<Number>::infinity();
    for (std::size_t lane = 0; lane < kMaxLanes; ++lane) {
        const Number value = loadLane<T>(rows, lane, false) * factor;
        const Number limited = value > low ? std::min(value, high) : low;
        storeLane<T>(rows, lane, std::isnan(value) && !(clamp && nanToZero) ? value : limited);
    }
}

inline void finishFloats(u32 modeRegister, const Op& op, Row* result) {
    const Type type = op.result.type;
    const bool flush = flushesDenormals(modeRegister, type, Direction::Output);
    // Hardware ignores the output scale in IEEE mode and where denormals are kept.
    const int scale = flush && (modeRegister & mode::kIeee) == 0 ? op.vector.outputScale : 0;
    if (scale != 0 || op.vector.clamp) {
        const bool nanToZero = (modeRegister & mode::kClampNanToZero) != 0;
        if (type == Type::Float16) scaleAndClamp<Half>(result, scale, op.vector.clamp, nanToZero);
        if (type == Type::Float32) scaleAndClamp<float>(result, scale, op.vector.clamp, nanToZero);
        if (type == Type::Float64) scaleAndClamp<double>(result, scale, op.vector.clamp, nanToZero);
    }
    if (flush) flushDenormals(result, type);
}

}  // namespace lanescope::interpreter
