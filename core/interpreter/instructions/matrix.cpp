// CDNA's matrix instructions (MFMA), for one or more square blocks, and their sparse forms (SMFMAC).

#include <fmt/core.h>

#include "core/interpreter/instruction_set.h"
#include "core/interpreter/instructions/matrix_tile.h"

namespace lanescope::interpreter {
namespace {

/// Op::immediate holds the shape and Op::secondImmediate the options, bit for bit.
struct Shape {
    Shape(unsigned lines, unsigned products, unsigned count, Element left, Element right)
        : size(lines), depth(products), blocks(count), ofA(left), ofB(right) {}

    u8 size;
    u8 depth;
    u8 blocks;
    Element ofA : 4;
    Element ofB : 4;

    unsigned inputsPerLane() const { return size * depth * blocks / kMaxLanes; }
    unsigned inputBits() const { return bitsOfElement(ofA); }
};

struct Options {
    /// In each run of this many blocks, all take A from the one at `sourceBlock`.
    u32 blocksSharingA : 8 = 1;
    u32 sourceBlock : 8 = 0;
    u32 lanePatternOfB : 4 = 0;
    /// A bit for each of A, B and C.
    u32 negations : 3 = 0;
    /// The 16-bit forms have no denormals on gfx90a.
    u32 flushes : 1 = 0;
    /// A has two of each four elements. Where their positions start in the third source.
    u32 isSparse : 1 = 0;
    u32 firstPositionBit : 7 = 0;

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

/// A lane holds four neighbouring rows of one column, or one row if they are doubles.
ElementPlace placeOfRow(Shape shape, unsigned block, unsigned row) {
    const unsigned size = shape.size;
    const unsigned height = shape.ofA == Element::Double ? 1 : 4;
    const unsigned bands = kMaxLanes / size;
    const unsigned blocksSideBySide = std::max(bands * height / size, 1U);
    return {size * (block % blocksSideBySide + blocksSideBySide * (row / height % bands)),
            block * (size * size / kMaxLanes) + row / (height * bands) * height + row % height};
}

template <class T>
void gatherInputs(Executor& executor, const Op& op, unsigned block, Tile<T>& tile) {
    const auto shape = std::bit_cast<Shape>(op.immediate);
    const auto options = std::bit_cast<Options>(op.secondImmediate);
    const auto input = [&](unsigned source, ElementPlace place) {
        const T value =
            widen<T>(source == 0 ? shape.ofA : shape.ofB,
                     bitsAt(executor, op.sources[source], place, shape.inputBits()), options.flushes);
        return (options.negations >> source & 1) != 0 ? -value : value;
    };
    const unsigned perLane = shape.inputsPerLane();
    const unsigned blockOfA = block - block % options.blocksSharingA + options.sourceBlock;
    for (unsigned k = 0; k < shape.depth; ++k) {
        const unsigned band = shape.blocks * (k / perLane);
        const unsigned item = k % perLane;
        for (unsigned line = 0; line < shape.size; ++line) {
            tile.b[k][line] = input(1, {options.laneOfB(line + shape.size * (block + band)), item});
            const unsigned lane = line + shape.size * (blockOfA + band);
            tile.a[line][k] = options.isSparse ? 0 : input(0, {lane, item});
            for (unsigned kept = item / 4 * 2; options.isSparse && kept < item / 4 * 2 + 2; ++kept) {
                const u32 position =
                    (*executor.rows(op.sources[2]))[lane] >> (options.firstPositionBit + 2 * kept) & 3;
                if (position == item % 4) tile.a[line][k] += input(0, {lane, kept});
            }
        }
    }
}

template <class T>
void multiply(Executor& executor, const Op& op) {
    constexpr unsigned kWords = sizeof(T) == 8 ? 2 : 1;
    const auto shape = std::bit_cast<Shape>(op.immediate);
    const auto options = std::bit_cast<Options>(op.secondImmediate);
    const Arg& addend = options.isSparse ? op.result : op.sources[2];
    std::array<Row, 32> result;
    Tile<T> tile;
    for (unsigned block = 0; block < shape.blocks; ++block) {
        gatherInputs(executor, op, block, tile);
        for (unsigned row = 0; row < shape.size; ++row) {
            const ElementPlace first = placeOfRow(shape, block, row);
            for (unsigned column = 0; column < shape.size; ++column) {
                const u64 bits = bitsAt(executor, addend, {first.lane + column, first.item}, 32 * kWords);
                const auto sum = std::bit_cast<T>(static_cast<typename FloatFormat<T>::Bits>(bits));
                tile.sums[row][column] = (options.negations & 4) != 0 ? -sum : sum;
            }
        }
        tile.multiply(shape.size, shape.depth);
        for (unsigned row = 0; row < shape.size; ++row) {
            const ElementPlace first = placeOfRow(shape, block, row);
            for (unsigned column = 0; column < shape.size; ++column) {
                T sum = tile.sums[row][column];
                if constexpr (std::is_same_v<T, float>) sum = options.flushes ? flushed(sum) : sum;
                for (unsigned word = 0; word < kWords; ++word)
                    result[first.item * kWords + word][first.lane + column] =
                        static_cast<u32>(bitsOf(sum) >> 32 * word);
            }
        }
    }
    std::copy_n(result.begin(), op.result.words, executor.rows(op.result));
}

Options takeOptions(Binder& binder, Shape shape, bool isSparse) {
    const auto take = [&](const char* name) { return static_cast<u32>(binder.modifier(name).value_or(0)); };
    Options options;
    if (shape.ofA == Element::Double) {
        options.negations = take("neg");
        return options;
    }
    const u32 sharing = take("cbsz");
    const u32 source = take("abid");
    if (isSparse) {
        options.isSparse = 1;
        options.firstPositionBit = sharing == 0 ? source * shape.inputsPerLane() % 32 : 0;
        return options;
    }
    if (1U << sharing > shape.blocks || source >= 1U << sharing)
        throw Refusal("a broadcast beyond the blocks");
    options.blocksSharingA = 1U << sharing;
    options.sourceBlock = source;
    options.lanePatternOfB = take("blgp");
    options.flushes = binder.target().family == isa::Family::Cdna2 && shape.inputBits() == 16;
    return options;
}

Type sumOf(Element element) {
    return element == Element::Double ? Type::Float64
           : element == Element::Int8 ? Type::Int32
                                      : Type::Float32;
}

void bindMatrix(Binder& binder, Shape shape, bool isSparse) {
    Op& op = binder.op;
    const Type sum = sumOf(shape.ofA);
    const unsigned inputWords = shape.inputsPerLane() * shape.inputBits() / 32;
    op.result = binder.vectors(shape.size * shape.size * shape.blocks / kMaxLanes * wordsOf(sum));
    op.sources = {binder.vectors(isSparse ? inputWords / 2 : inputWords), binder.vectors(inputWords),
                  isSparse || binder.nextIsRegister() ? binder.vectors(isSparse ? 1 : op.result.words)
                                                      : binder.scalarSource(sum)};
    op.immediate = std::bit_cast<i32>(shape);
    op.secondImmediate = std::bit_cast<i32>(takeOptions(binder, shape, isSparse));
    op.handler = sum == Type::Float64 ? fastest<multiply<double>>()
                 : sum == Type::Int32 ? fastest<multiply<u32>>()
                                      : fastest<multiply<float>>();
}

/// gfx942's names say how many blocks there are, and have a bar before the type.
void defineShape(InstructionSet& set, const std::string& type, Shape shape, bool isSparse = false) {
    const Type sum = sumOf(shape.ofA);
    const std::string stem = fmt::format("v_{0}_{1}_{2}x{2}x{3}", isSparse ? "smfmac" : "mfma",
                                         sum == Type::Int32     ? "i32"
                                         : sum == Type::Float32 ? "f32"
                                                                : "f64",
                                         +shape.size, +shape.depth);
    const auto bind = [=](Binder& binder) { bindMatrix(binder, shape, isSparse); };
    set.define(stem + type, bind);
    if (type == "bf16" && shape.inputsPerLane() == 4) set.define(stem + type + "_1k", bind);
    set.define(stem + (shape.blocks > 1 ? fmt::format("_{}b_", +shape.blocks) : "_") + type, bind);
}

/// The five shapes whose lanes each hold `perLane` inputs.
void defineFamily(InstructionSet& set, const std::string& type, Element ofA, Element ofB, unsigned perLane,
                  bool isSparse = false) {
    for (const auto& [size, blocks] : {std::pair<u8, u8>{32, 2}, {16, 4}, {4, 16}, {32, 1}, {16, 1}}) {
        const auto depth = static_cast<u8>(perLane * kMaxLanes / (size * blocks));
        defineShape(set, type, Shape{size, depth, blocks, ofA, ofB}, isSparse);
    }
}

}  // namespace

void defineMatrices(InstructionSet& set) {
    const auto defineBoth = [&](const std::string& type, Element ofA, Element ofB) {
        const unsigned perLane = 64 / bitsOfElement(ofA);
        defineFamily(set, type, ofA, ofB, perLane);
        defineFamily(set, type, ofA, ofB, 2 * perLane, true);
    };
    using enum Element;
    defineFamily(set, "f32", Single, Single, 1);
    defineFamily(set, "xf32", ShortSingle, ShortSingle, 2);
    defineFamily(set, "bf16", Brain, Brain, 2);
    defineFamily(set, "i8", Int8, Int8, 4);
    defineBoth("f16", Half, Half);
    defineBoth("bf16", Brain, Brain);
    defineBoth("i8", Int8, Int8);
    defineBoth("fp8_fp8", Fp8, Fp8);
    defineBoth("fp8_bf8", Fp8, Bf8);
    defineBoth("bf8_fp8", Bf8, Fp8);
    defineBoth("bf8_bf8", Bf8, Bf8);
    for (const Shape shape : {Shape{16, 4, 1, Double, Double}, Shape{4, 4, 4, Double, Double}})
        defineShape(set, "f64", shape);
}

}  // namespace lanescope::interpreter
