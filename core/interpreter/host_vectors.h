#pragma once

// Loops over a wave's lanes are plain C++ that the compiler vectorises. Each is compiled for any processor,
// for AVX2 and for AVX-512, and the choice is made once, when an instruction is decoded.

#include <bit>

#include "core/interpreter/numbers.h"
#include "core/interpreter/wave.h"

// Registers either coincide or are apart, and a lane touches only its own column.
#ifdef __clang__
#define LANESCOPE_INDEPENDENT_LANES
#else
#define LANESCOPE_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

namespace lanescope::interpreter {

inline constexpr LaneMask kAllLanes = ~LaneMask{0};

enum class HostVectors { Any, Avx2, Avx512 };

HostVectors hostVectors();

template <auto Function>
struct Compiled;

template <class Result, class... Arguments, Result (*Function)(Arguments...)>
struct Compiled<Function> {
#ifdef __x86_64__
    [[gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten]]
#endif
    static Result forAvx2(Arguments... arguments) {
        return Function(arguments...);
    }

#if defined(__x86_64__) && !defined(__clang__)
    [[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,avx512cd,fma,bmi,bmi2,popcnt,prefer-vector-width=512"),
      gnu::flatten]]
#endif
    static Result forAvx512(Arguments... arguments) {
        return Function(arguments...);
    }
};

/// `Function`, with all that it calls inline, compiled for the best instructions that the host has.
/// `Wide` stands in for it under AVX-512; with nullptr, AVX2 is used there too.
template <auto Function, auto Wide = Function>
auto fastest() {
    const HostVectors best = hostVectors();
    if constexpr (!std::is_null_pointer_v<decltype(Wide)>) {
        if (best == HostVectors::Avx512) return &Compiled<Wide>::forAvx512;
    }
    return best == HostVectors::Any ? Function : &Compiled<Function>::forAvx2;
}

/// Masks are turned into lanes and back 32 bits at a time, which keeps the vectors 32 bits wide.
inline constexpr unsigned kMaskWordLanes = 32;
alignas(64) inline constexpr auto kLaneBit = [] {
    std::array<u32, kMaskWordLanes> bits{};
    for (unsigned lane = 0; lane < kMaskWordLanes; ++lane) bits[lane] = 1U << lane;
    return bits;
}();

/// Calls `body(lane, isInMask)` for every lane, and returns the lanes for which it was true.
template <class Body>
[[gnu::always_inline]] inline LaneMask mapLanes(LaneMask mask, Body body) {
    LaneMask result = 0;
    for (std::size_t first = 0; first < kMaxLanes; first += kMaskWordLanes) {
        const auto in = static_cast<u32>(mask >> first);
        u32 out = 0;
        LANESCOPE_INDEPENDENT_LANES
        for (std::size_t i = 0; i < kMaskWordLanes; ++i) {
            const u32 bit = kLaneBit[i];
            out |= bit & (0U - static_cast<u32>(body(first + i, (in & bit) != 0)));
        }
        result |= LaneMask{out} << first;
    }
    return result;
}

#if defined(__x86_64__) && !defined(__clang__)
/// AVX-512 has registers for masks, which no compiler finds by itself.
[[gnu::target("avx512f,avx512dq")]] inline LaneMask signsOf(const Row& row) {
    using Block = int __attribute__((vector_size(64), may_alias));
    LaneMask mask = 0;
#pragma GCC unroll 4
    for (std::size_t first = 0; first < kMaxLanes; first += 16)
        mask |= LaneMask{__builtin_ia32_cvtd2mask512(*reinterpret_cast<const Block*>(&row[first]))} << first;
    return mask;
}

[[gnu::target("avx512f,avx512dq")]] inline void spreadMask(Row& row, LaneMask mask) {
    using Block = int __attribute__((vector_size(64), may_alias));
#pragma GCC unroll 4
    for (std::size_t first = 0; first < kMaxLanes; first += 16)
        *reinterpret_cast<Block*>(&row[first]) = __builtin_ia32_cvtmask2d512(static_cast<u16>(mask >> first));
}

/// As mapLanes, for code that is compiled for AVX-512 alone.
template <class Body>
[[gnu::always_inline]] inline LaneMask mapWideLanes(LaneMask mask, Body body) {
    Row flags;
    spreadMask(flags, mask);
    LANESCOPE_INDEPENDENT_LANES
    for (std::size_t lane = 0; lane < kMaxLanes; ++lane)
        flags[lane] = 0U - static_cast<u32>(body(lane, flags[lane] != 0));
    return signsOf(flags);
}
#else
template <class Body>
LaneMask mapWideLanes(LaneMask mask, Body body) {
    return mapLanes(mask, body);
}
#endif

/// Sets every lane of `row` to `value(lane)`.
template <class Value>
[[gnu::always_inline]] inline void fillRow(Row& row, Value value) {
    LANESCOPE_INDEPENDENT_LANES
    for (std::size_t lane = 0; lane < kMaxLanes; ++lane) row[lane] = value(lane);
}

inline void broadcast(Row& row, u32 value) {
    fillRow(row, [value](std::size_t) { return value; });
}

inline void copyLanes(Row& to, const Row& from, LaneMask lanes) {
    if (lanes == kAllLanes) return fillRow(to, [&](std::size_t lane) { return from[lane]; });
    mapLanes(lanes, [&](std::size_t lane, bool active) {
        const u32 fresh = from[lane];
        const u32 old = to[lane];
        to[lane] = old ^ ((old ^ fresh) & (0U - active));
        return false;
    });
}

/// Lane 0 if there is none, as in v_readfirstlane_b32.
inline unsigned firstLane(LaneMask lanes) {
    return lanes == 0 ? 0 : std::countr_zero(lanes);
}

template <class Body>
[[gnu::always_inline]] inline void forEachLane(LaneMask lanes, Body body) {
    for (; lanes != 0; lanes &= lanes - 1) body(static_cast<unsigned>(std::countr_zero(lanes)));
}

}  // namespace lanescope::interpreter
