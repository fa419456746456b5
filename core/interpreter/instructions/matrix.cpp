// The matrix instructions (MFMA). Each computes D = A x B + C for one or more square blocks, whose elements
// are spread over the lanes and registers of the whole wave. They ignore exec.

#include <fmt/core.h>

#include "core/interpreter/executor.h"
#include "core/interpreter/instruction_set.h"

namespace lanescope::interpreter {
namespace {

/// Op::immediate holds the shape and Op::secondImmediate the broadcasts, bit for bit.
struct Shape {
    u8 size;
    u8 depth;
    u8 blocks;
    u8 inputBytes;

    unsigned inputsPerLane() const { return size * depth * blocks / kMaxLanes; }
};

struct Broadcasts {
    /// In each run of this many blocks, all take A from the one at `sourceBlock`.
    u8 blocksSharingA;
    u8 sourceBlock;
    u16 lanePatternOfB;

    unsigned laneOfB(unsigned lane) const {
        switch (lanePatternOfB) {
        case 0: return lane;
        case 1: return lane % 32;
        case 2: return lane % 32 + 32;
        case 3: return (lane + 16) % kMaxLanes;
        default: return lane % 16 + 16 * (lanePatternOfB - 4);
        }
    }
};

/// Where an element lies: in which lane, and at which place among that lane's elements.
struct Place {
    unsigned lane;
    unsigned item;
};

/// `line` is a row of A or a column of B.
Place inputPlace(Shape shape, unsigned block, unsigned line, unsigned k) {
    const unsigned perLane = shape.inputsPerLane();
    return {line + shape.size * (block + shape.blocks * (k / perLane)), k % perLane};
}

/// A lane holds four neighbouring rows of one column, or one row if they are doubles.
Place outputPlace(Shape shape, unsigned block, unsigned row, unsigned column) {
    const unsigned size = shape.size;
    const unsigned height = shape.inputBytes == 8 ? 1 : 4;
    const unsigned bands = kMaxLanes / size;
    const unsigned blocksSideBySide = std::max(bands * height / size, 1U);
    return {column + size * (block % blocksSideBySide + blocksSideBySide * (row / height % bands)),
            block * (size * size / kMaxLanes) + row / (height * bands) * height + row % height};
}

u64 bitsAt(Executor& executor, const Arg& arg, Place place, unsigned bytes) {
    if (arg.kind != Arg::Kind::Vector) return arg.constant;
    const Row* rows = executor.rows(arg) + place.item * bytes / 4;
    if (bytes == 8) return joinWords(rows[0][place.lane], rows[1][place.lane]);
    return rows[0][place.lane] >> place.item * bytes % 4 * 8;
}

template <class T>
T fromBits(u64 bits) {
    return std::bit_cast<T>(static_cast<typename FloatFormat<T>::Bits>(bits));
}

// The 16-bit forms have no denormals on gfx90a.
float fromHalf(u64 bits) {
    return halfToFloat(flushedHalf(static_cast<u32>(bits)));
}

float fromBrainFloat(u64 bits) {
    return flushed(fromBits<float>(bits << 16));
}

u32 fromSignedByte(u64 bits) {
    return static_cast<u32>(static_cast<i32>(bits << 24) >> 24);
}

template <class T>
T multiplyAdd(T a, T b, T sum) {
    if constexpr (std::is_integral_v<T>) {
        return a * b + sum;
    } else {
        return std::fma(a, b, sum);
    }
}

template <class T, T (*Widen)(u64)>
void multiply(Executor& executor, const Op& op) {
    const auto shape = std::bit_cast<Shape>(op.immediate);
    const auto broadcasts = std::bit_cast<Broadcasts>(op.secondImmediate);
    const auto input = [&](unsigned source, Place place) {
        return Widen(bitsAt(executor, op.sources[source], place, shape.inputBytes));
    };
    constexpr unsigned kWords = sizeof(T) == 8 ? 2 : 1;
    std::array<Row, 32> result;
    for (unsigned block = 0; block < shape.blocks; ++block) {
        const unsigned blockOfA = block - block % broadcasts.blocksSharingA + broadcasts.sourceBlock;
        std::array<std::array<T, 16>, 32> rows;
        std::array<std::array<T, 16>, 32> columns;
        for (unsigned line = 0; line < shape.size; ++line) {
            for (unsigned k = 0; k < shape.depth; ++k) {
                const Place inB = inputPlace(shape, block, line, k);
                rows[line][k] = input(0, inputPlace(shape, blockOfA, line, k));
                columns[line][k] = input(1, {broadcasts.laneOfB(inB.lane), inB.item});
            }
        }
        for (unsigned row = 0; row < shape.size; ++row) {
            Place place = outputPlace(shape, block, row, 0);
            for (unsigned column = 0; column < shape.size; ++column, ++place.lane) {
                T sum = fromBits<T>(bitsAt(executor, op.sources[2], place, sizeof(T)));
                for (unsigned k = 0; k < shape.depth; ++k)
                    sum = multiplyAdd(rows[row][k], columns[column][k], sum);
                if constexpr (std::is_same_v<T, float>) sum = shape.inputBytes == 2 ? flushed(sum) : sum;
                for (unsigned word = 0; word < kWords; ++word)
                    result[place.item * kWords + word][place.lane] =
                        static_cast<u32>(bitsOf(sum) >> 32 * word);
            }
        }
    }
    std::copy_n(result.begin(), op.result.words, executor.rows(op.result));
}

Broadcasts takeBroadcasts(Binder& binder, Shape shape) {
    // The forms for doubles have none, so their modifiers are left to be refused.
    if (shape.inputBytes == 8) return {1, 0, 0};
    const Broadcasts broadcasts{static_cast<u8>(1 << binder.modifier("cbsz").value_or(0)),
                                static_cast<u8>(binder.modifier("abid").value_or(0)),
                                static_cast<u16>(binder.modifier("blgp").value_or(0))};
    if (broadcasts.blocksSharingA > shape.blocks || broadcasts.sourceBlock >= broadcasts.blocksSharingA)
        throw Refusal("a broadcast beyond the blocks");
    return broadcasts;
}

void defineShape(InstructionSet& set, Type sum, const char* inputType, Shape shape, Handler handler) {
    const char* sumType = sum == Type::Int32 ? "i32" : sum == Type::Float32 ? "f32" : "f64";
    set.define(fmt::format("v_mfma_{0}_{1}x{1}x{2}{3}", sumType, shape.size, shape.depth, inputType),
               [=](Binder& binder) {
                   Op& op = binder.op;
                   const unsigned inputWords = shape.inputsPerLane() * shape.inputBytes / 4;
                   op.result =
                       binder.vectors(shape.size * shape.size * shape.blocks / kMaxLanes * wordsOf(sum));
                   op.sources = {
                       binder.vectors(inputWords), binder.vectors(inputWords),
                       binder.nextIsRegister() ? binder.vectors(op.result.words) : binder.scalarSource(sum)};
                   op.immediate = std::bit_cast<i32>(shape);
                   op.secondImmediate = std::bit_cast<i32>(takeBroadcasts(binder, shape));
                   op.handler = handler;
               });
}

/// The five shapes whose lanes each hold `perLane` inputs.
void defineFamily(InstructionSet& set, Type sum, const char* inputType, u8 inputBytes, unsigned perLane,
                  Handler handler) {
    for (const auto& [size, blocks] : {std::pair<u8, u8>{32, 2}, {16, 4}, {4, 16}, {32, 1}, {16, 1}}) {
        const auto depth = static_cast<u8>(perLane * kMaxLanes / (size * blocks));
        defineShape(set, sum, inputType, {size, depth, blocks, inputBytes}, handler);
    }
}

}  // namespace

void defineMatrices(InstructionSet& set) {
    defineFamily(set, Type::Float32, "f32", 4, 1, fastest<multiply<float, fromBits<float>>>());
    defineFamily(set, Type::Float32, "f16", 2, 4, fastest<multiply<float, fromHalf>>());
    defineFamily(set, Type::Float32, "bf16", 2, 2, fastest<multiply<float, fromBrainFloat>>());
    defineFamily(set, Type::Float32, "bf16_1k", 2, 4, fastest<multiply<float, fromBrainFloat>>());
    defineFamily(set, Type::Int32, "i8", 1, 4, fastest<multiply<u32, fromSignedByte>>());
    for (const Shape shape : {Shape{16, 4, 1, 8}, Shape{4, 4, 4, 8}})
        defineShape(set, Type::Float64, "f64", shape, fastest<multiply<double, fromBits<double>>>());
}

}  // namespace lanescope::interpreter
