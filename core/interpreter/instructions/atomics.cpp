#include "core/interpreter/instructions/atomics.h"
#include "core/interpreter/instructions/small_floats.h"

namespace lanescope::interpreter {
namespace {

template <class T>
using BitsOfSize = std::conditional_t<sizeof(T) == 4, u32, u64>;

template <class T, class Update>
u64 onBits(u64 old, u64 data, u64 second) {
    const auto typed = [](u64 bits) { return std::bit_cast<T>(static_cast<BitsOfSize<T>>(bits)); };
    if constexpr (std::is_invocable_v<Update, T, T>) {
        return std::bit_cast<BitsOfSize<T>>(T{Update{}(typed(old), typed(data))});
    } else {
        return std::bit_cast<BitsOfSize<T>>(T{Update{}(typed(old), typed(data), typed(second))});
    }
}

class Collector {
public:
    template <class T, class Update>
    void add(const char* memoryName, const char* ldsName, char ldsKind, Update /*update*/) {
        add(memoryName, ldsName, ldsKind, sizeof(T), std::is_invocable_v<Update, T, T> ? 1 : 2,
            onBits<T, Update>);
    }

    std::vector<AtomicOperation> operations;

private:
    void add(std::string memoryName, const char* ldsName, char ldsKind, u8 bytes, unsigned operands,
             AtomicUpdate update) {
        const std::string ldsType = ldsKind + std::to_string(bytes * 8);
        if (!memoryName.empty() && ldsKind == 'f') {
            memoryName += "_" + ldsType;
        } else if (!memoryName.empty() && bytes == 8) {
            memoryName += "_x2";
        }
        operations.push_back({std::move(memoryName), ldsName, ldsType, bytes, operands, update});
    }
};

template <class T>
void addIntegers(Collector& all) {
    using Signed = std::make_signed_t<T>;
    all.add<T>("swap", "wrxchg", 'b', [](T, T data) { return data; });
    all.add<T>("cmpswap", "cmpstore", 'b',
               [](T old, T data, T expected) { return old == expected ? data : old; });
    all.add<T>("", "cmpst", 'b', [](T old, T expected, T data) { return old == expected ? data : old; });
    all.add<T>("add", "add", 'u', [](T old, T data) { return old + data; });
    all.add<T>("sub", "sub", 'u', [](T old, T data) { return old - data; });
    all.add<T>("", "rsub", 'u', [](T old, T data) { return data - old; });
    all.add<T>("inc", "inc", 'u', [](T old, T limit) { return old >= limit ? 0 : old + 1; });
    all.add<T>("dec", "dec", 'u', [](T old, T limit) { return old == 0 || old > limit ? limit : old - 1; });
    all.add<T>("umin", "min", 'u', [](T old, T data) { return std::min(old, data); });
    all.add<T>("umax", "max", 'u', [](T old, T data) { return std::max(old, data); });
    all.add<Signed>("smin", "min", 'i', [](Signed old, Signed data) { return std::min(old, data); });
    all.add<Signed>("smax", "max", 'i', [](Signed old, Signed data) { return std::max(old, data); });
    all.add<T>("and", "and", 'b', [](T old, T data) { return old & data; });
    all.add<T>("or", "or", 'b', [](T old, T data) { return old | data; });
    all.add<T>("xor", "xor", 'b', [](T old, T data) { return old ^ data; });
    all.add<T>("", "mskor", 'b', [](T old, T mask, T data) { return (old & ~mask) | data; });
}

template <class T>
void addFloats(Collector& all) {
    all.add<T>("min", "min", 'f', [](T old, T data) { return extremum<T, false>(old, data); });
    all.add<T>("max", "max", 'f', [](T old, T data) { return extremum<T, true>(old, data); });
    all.add<T>("cmpswap", "cmpstore", 'f',
               [](T old, T data, T expected) { return old == expected ? data : old; });
    all.add<T>("", "cmpst", 'f', [](T old, T expected, T data) { return old == expected ? data : old; });
}

template <float (*Widen)(u32), u32 (*Narrow)(float)>
u64 addPairs(u64 old, u64 data, u64 /*second*/) {
    const auto sum = [&](unsigned shift) {
        return Narrow(Widen(static_cast<u32>(old >> shift)) + Widen(static_cast<u32>(data >> shift)))
               << shift;
    };
    return sum(0) | sum(16);
}

}  // namespace

std::vector<AtomicOperation> atomicOperations() {
    Collector all;
    addIntegers<u32>(all);
    addIntegers<u64>(all);
    addFloats<float>(all);
    addFloats<double>(all);
    all.add<double>("add", "add", 'f', [](double old, double data) { return old + data; });
    // Only in global memory does this one lack denormals.
    all.add<float>("", "add", 'f', [](float old, float data) { return old + data; });
    all.add<float>("add", "", 'f',
                   [](float old, float data) { return flushed(flushed(old) + flushed(data)); });
    all.operations.push_back({"pk_add_f16", "pk_add", "f16", 4, 1, addPairs<halfToFloat, floatToHalf>});
    all.operations.push_back({"pk_add_bf16", "pk_add", "bf16", 4, 1, addPairs<brainToFloat, floatToBrain>});
    all.add<u32>("csub", "", 'u', [](u32 old, u32 data) { return old - std::min(old, data); });
    all.add<u32>("", "wrap", 'b',
                 [](u32 old, u32 step, u32 refill) { return old >= step ? old - step : old + refill; });
    return std::move(all.operations);
}

}  // namespace lanescope::interpreter
