// RDNA 3's matrix instructions (WMMA), which are all 16 x 16 x 16. Each of the first 16 lanes holds a row of
// A and a column of B, and the program repeats those in the other lanes. The rows of C and D fill the wave,
// 16 lanes each, register by register.

#include "core/interpreter/instruction_set.h"
#include "core/interpreter/instructions/matrix_tile.h"

namespace lanescope::interpreter {
namespace {

constexpr unsigned kSize = 16;

/// It is kept in Op::immediate, bit for bit.
struct Form {
    Element ofA;
    Element ofB;
    /// Half or Brain where the sums take half of each register, from bit `shift`.
    Element ofSums;
    u8 shift;
};

template <class T>
void multiply(Executor& executor, const Op& op) {
    const auto form = std::bit_cast<Form>(op.immediate);
    const unsigned bits = bitsOfElement(form.ofA);
    const auto placeOf = [lanes = executor.wave().size](unsigned row, unsigned column) {
        return ElementPlace{row * kSize % lanes + column, row * kSize / lanes};
    };
    const auto addendAt = [&](ElementPlace place) {
        return static_cast<u32>(bitsAt(executor, op.sources[2], place, 32) >>
                                (op.sources[2].words > 1 ? form.shift : 0));
    };
    Tile<T> tile;
    for (unsigned i = 0; i < kSize; ++i) {
        for (unsigned j = 0; j < kSize; ++j) {
            tile.a[i][j] = widen<T>(form.ofA, bitsAt(executor, op.sources[0], {i, j}, bits), false);
            tile.b[j][i] = widen<T>(form.ofB, bitsAt(executor, op.sources[1], {i, j}, bits), false);
            tile.sums[i][j] =
                std::is_integral_v<T> ? 0 : widen<T>(form.ofSums, addendAt(placeOf(i, j)), false);
        }
    }
    tile.multiply(kSize, kSize);

    std::array<Row, 8> result;
    std::copy_n(executor.rows(op.result), op.result.words, result.begin());
    for (unsigned i = 0; i < kSize; ++i) {
        for (unsigned j = 0; j < kSize; ++j) {
            const ElementPlace place = placeOf(i, j);
            u32& word = result[place.item][place.lane];
            const T sum = tile.sums[i][j];
            if constexpr (std::is_integral_v<T>) {
                const i64 exact = i64{static_cast<i32>(sum)} + static_cast<i32>(addendAt(place));
                word = static_cast<u32>(op.vector.clamp ? saturate<i32>(exact) : exact);
            } else if (form.ofSums == Element::Single) {
                word = bitsOf(sum);
            } else {
                const u32 narrow = form.ofSums == Element::Half ? floatToHalf(sum) : floatToBrain(sum);
                word = (word & ~(0xFFFFU << form.shift)) | narrow << form.shift;
            }
        }
    }
    std::copy_n(result.begin(), op.result.words, executor.rows(op.result));
}

/// For integers, `input` is the unsigned kind.
void define(InstructionSet& set, const char* mnemonic, Element input, Element sums) {
    set.define(mnemonic, [=](Binder& binder) {
        Op& op = binder.op;
        const bool isInteger = input >= Element::Int8;
        const unsigned inputWords = kSize * bitsOfElement(input) / 32;
        op.result = binder.vectors(kSize * kSize / binder.target().waveSize);
        op.sources = {binder.vectors(inputWords), binder.vectors(inputWords),
                      binder.nextIsRegister()
                          ? binder.vectors(op.result.words)
                          : binder.scalarSource(sums == Element::Half ? Type::Float16 : Type::Float32)};
        Form form{input, input, sums, 0};
        if (sums == Element::Brain) op.sources[2].constant >>= 16;
        if (sums != Element::Single) form.shift = (binder.modifier("op_sel").value_or(0) & 4) != 0 ? 16 : 0;
        if (isInteger) {
            const i64 signs = binder.modifier("neg_lo").value_or(0);
            const Element withSign = input == Element::UInt8 ? Element::Int8 : Element::Int4;
            if ((signs & 1) != 0) form.ofA = withSign;
            if ((signs & 2) != 0) form.ofB = withSign;
            op.vector.clamp = binder.flag("clamp");
        }
        op.immediate = std::bit_cast<i32>(form);
        op.handler = isInteger ? fastest<multiply<u32>>() : fastest<multiply<float>>();
    });
}

}  // namespace

void defineWaveMatrices(InstructionSet& set) {
    using enum Element;
    define(set, "v_wmma_f32_16x16x16_f16", Half, Single);
    define(set, "v_wmma_f32_16x16x16_bf16", Brain, Single);
    define(set, "v_wmma_f16_16x16x16_f16", Half, Half);
    define(set, "v_wmma_bf16_16x16x16_bf16", Brain, Brain);
    define(set, "v_wmma_i32_16x16x16_iu8", UInt8, Single);
    define(set, "v_wmma_i32_16x16x16_iu4", UInt4, Single);
}

}  // namespace lanescope::interpreter
