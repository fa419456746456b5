#pragma once

// A vector ALU instruction is stated once, as a function of one lane (see signature.h). From that comes a
// kernel over all lanes. Everything else is shared: scalar and constant sources, the exec mask, modifiers,
// SDWA, DPP, packed forms and float modes are applied around the kernel by the handlers of
// vector_execution.cpp.

#include <cstring>
#include <map>
#include <string>

#include "core/interpreter/host_vectors.h"
#include "core/interpreter/instruction_set.h"
#include "core/interpreter/instructions/signature.h"

namespace lanescope::interpreter {

template <class T>
[[gnu::always_inline]] inline T loadLane(const Row* rows, std::size_t lane, bool flag) {
    if constexpr (std::is_same_v<T, bool>) {
        return flag;
    } else if constexpr (std::is_same_v<T, Half>) {
        return halfToFloat(rows[0][lane]);
    } else if constexpr (sizeof(T) == 8) {
        return std::bit_cast<T>(joinWords(rows[0][lane], rows[1][lane]));
    } else if constexpr (std::is_same_v<T, float>) {
        return std::bit_cast<float>(rows[0][lane]);
    } else {
        return T(rows[0][lane]);
    }
}

/// Returns the lane's flag.
template <class T>
[[gnu::always_inline]] inline bool storeLane(Row* rows, std::size_t lane, T value) {
    if constexpr (std::is_same_v<T, bool>) {
        return value;
    } else if constexpr (kIsFlagged<T>) {
        storeLane(rows, lane, value.value);
        return value.flag;
    } else {
        if constexpr (std::is_same_v<T, Half>) {
            rows[0][lane] = floatToHalf(value);
        } else if constexpr (sizeof(T) == 8) {
            rows[0][lane] = static_cast<u32>(std::bit_cast<u64>(value));
            rows[1][lane] = static_cast<u32>(std::bit_cast<u64>(value) >> 32);
        } else if constexpr (sizeof(T) == 4) {
            rows[0][lane] = std::bit_cast<u32>(value);
        } else {
            rows[0][lane] = static_cast<u16>(value);
        }
        return false;
    }
}

/// Eight lanes' doubles, in the order that the host makes most cheaply from two rows: 0 1 4 5, 2 3 6 7.
struct DoubleBlock {
    static constexpr std::size_t kLanes = 8;
    using Words = u32 __attribute__((vector_size(32)));

    void load(const Row* rows, std::size_t first) {
        Words low;
        Words high;
        std::memcpy(&low, &rows[0][first], sizeof low);
        std::memcpy(&high, &rows[1][first], sizeof high);
        const Words a = __builtin_shufflevector(low, high, 0, 8, 1, 9, 4, 12, 5, 13);
        const Words b = __builtin_shufflevector(low, high, 2, 10, 3, 11, 6, 14, 7, 15);
        std::memcpy(&values[0], &a, sizeof a);
        std::memcpy(&values[4], &b, sizeof b);
    }

    void store(Row* rows, std::size_t first) const {
        Words a;
        Words b;
        std::memcpy(&a, &values[0], sizeof a);
        std::memcpy(&b, &values[4], sizeof b);
        const Words low = __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14);
        const Words high = __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
        std::memcpy(&rows[0][first], &low, sizeof low);
        std::memcpy(&rows[1][first], &high, sizeof high);
    }

    alignas(Words) std::array<double, kLanes> values;
};

template <class Meaning, class Indices = typename TraitsOf<Meaning>::Indices>
struct Lanewise;

template <class Meaning, std::size_t... I>
struct Lanewise<Meaning, std::index_sequence<I...>> {
    using Traits = TraitsOf<Meaning>;

    template <bool IsWide = false>
    [[gnu::flatten]] static LaneMask run(Row* result, const Row* a, const Row* b, const Row* c,
                                         LaneMask flags) {
        const auto body = [=](std::size_t lane, bool flag) {
            return storeLane(result, lane,
                             Meaning{}(loadLane<typename Traits::template Parameter<I>>(I == 0   ? a
                                                                                        : I == 1 ? b
                                                                                                 : c,
                                                                                        lane, flag)...));
        };
        if constexpr (IsWide) {
            return mapWideLanes(flags, body);
        } else if constexpr (Traits::kSignature.readsFlag || Traits::kSignature.writesFlag) {
            return mapLanes(flags, body);
        } else if constexpr (Traits::kSignature.result == Type::Float64 &&
                             ((Traits::kSignature.sources[I] == Type::Float64) && ...)) {
            for (std::size_t first = 0; first < kMaxLanes; first += DoubleBlock::kLanes) {
                std::array<DoubleBlock, sizeof...(I)> sources;
                (sources[I].load(I == 0 ? a : I == 1 ? b : c, first), ...);
                DoubleBlock block;
                for (std::size_t i = 0; i < DoubleBlock::kLanes; ++i)
                    block.values[i] = Meaning{}(sources[I].values[i]...);
                block.store(result, first);
            }
            return 0;
        } else {
            LANESCOPE_INDEPENDENT_LANES
            for (std::size_t lane = 0; lane < kMaxLanes; ++lane) body(lane, false);
            return 0;
        }
    }
};

/// How an instruction differs from a plain application of its kernel.
enum VectorTrait : u32 {
    /// The result's old value is the last source.
    kAccumulates = 1 << 0,
    kSwapsSources = 1 << 1,
    kInvertsFlags = 1 << 2,
    kWritesExec = 1 << 3,
    /// It reads vcc, which the assembly does not name.
    kImplicitVcc = 1 << 4,
    /// A 16-bit result leaves the other half of its register alone, instead of clearing it.
    kKeepsOtherHalf = 1 << 5,
    kWritesHighHalf = 1 << 6,
    /// It runs on both halves of its registers (16 bits) or of its register pairs (32 bits).
    kPacked = 1 << 7,
    /// op_sel_hi says which sources are 16-bit floats.
    kMixesPrecision = 1 << 8,
    /// Its first two sources are pairs of 16-bit values, which op_sel rearranges.
    kPairedSources = 1 << 9,
    kHeedsRounding = 1 << 10,
    kKeepsDenormalInputs = 1 << 11,
    /// Its result is its source.
    kCopies = 1 << 12,
    kRelativeSource = 1 << 13,
    kRelativeResult = 1 << 14,
    /// Its result is the byte that op_sel chooses.
    kWritesByte = 1 << 15,
};

struct VectorDefinition {
    Signature signature;
    LaneKernel kernel = nullptr;
    /// For an integer result under the modifier clamp.
    LaneKernel saturatingKernel = nullptr;
    unsigned traits = 0;
};

/// Collects the definitions, so that one can be derived from another.
class VectorTable {
public:
    template <class Meaning>
    static LaneKernel kernelOf(Meaning /*meaning*/) {
        using Kernels = Lanewise<Meaning>;
        constexpr Signature kSignature = TraitsOf<Meaning>::kSignature;
        constexpr auto isWord = [](Type type) { return !is16Bit(type) && type != Type::Float64; };
        // Doubles are slower on wider vectors, and 16-bit values too rare to be compiled once more.
        if constexpr (!isWord(kSignature.result) || !std::ranges::all_of(kSignature.sources, isWord)) {
            return fastest<&Kernels::template run<>, nullptr>();
        } else {
            return fastest<&Kernels::template run<>,
                           &Kernels::template run<kSignature.readsFlag || kSignature.writesFlag>>();
        }
    }

    template <class Meaning>
    VectorDefinition& define(std::string_view mnemonic, Meaning meaning, unsigned traits = 0) {
        return add(mnemonic, {TraitsOf<Meaning>::kSignature, kernelOf(meaning), nullptr, traits});
    }

    /// The same operation as `original`, with more traits.
    VectorDefinition& derive(std::string_view mnemonic, std::string_view original, unsigned traits = 0);
    VectorDefinition& add(std::string_view mnemonic, const VectorDefinition& definition);

    const auto& definitions() const { return m_definitions; }

private:
    std::map<std::string, VectorDefinition, std::less<>> m_definitions;
};

void defineVectorIntegers(VectorTable& table);
void defineVectorFloats(VectorTable& table);
void defineVectorConversions(VectorTable& table);
void defineVectorComparisons(VectorTable& table);

/// The cheapest handler that can run a bound instruction.
Handler chooseVectorHandler(const Op& op, unsigned traits);

/// Takes an instruction's DPP modifiers; null if it has none.
std::shared_ptr<const LanePermutation> bindPermutation(Binder& binder);

}  // namespace lanescope::interpreter
