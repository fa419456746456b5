#pragma once

// An ALU instruction is stated as a C++ function of one lane's values. Its parameter and result types say
// what the operands are: a last parameter of type bool is the carry or condition that it reads, a bool result
// is the one that it writes, and Flagged<T> is a value with such a flag.

#include <array>
#include <tuple>

#include "core/interpreter/op.h"

namespace lanescope::interpreter {

template <class T>
inline constexpr Type kTypeOf = Type::None;
template <>
inline constexpr Type kTypeOf<u16> = Type::Int16;
template <>
inline constexpr Type kTypeOf<i16> = Type::Int16;
template <>
inline constexpr Type kTypeOf<u32> = Type::Int32;
template <>
inline constexpr Type kTypeOf<i32> = Type::Int32;
template <>
inline constexpr Type kTypeOf<u64> = Type::Unsigned64;
template <>
inline constexpr Type kTypeOf<i64> = Type::Signed64;
template <>
inline constexpr Type kTypeOf<Half> = Type::Float16;
template <>
inline constexpr Type kTypeOf<HalfPair> = Type::Float16Pair;
template <>
inline constexpr Type kTypeOf<float> = Type::Float32;
template <>
inline constexpr Type kTypeOf<double> = Type::Float64;
template <class T>
inline constexpr Type kTypeOf<Flagged<T>> = kTypeOf<T>;

template <class T>
inline constexpr bool kIsFlagged = false;
template <class T>
inline constexpr bool kIsFlagged<Flagged<T>> = true;

struct Signature {
    Type result = Type::None;
    /// Padded with Type::None. The fourth place can only be that of a flag.
    std::array<Type, 4> sources{};
    bool readsFlag = false;
    bool writesFlag = false;

    unsigned sourceCount() const { return std::ranges::find(sources, Type::None) - sources.begin(); }
};

template <class Method>
struct MethodTraits;

template <class Class, class R, class... Parameters>
struct MethodTraits<R (Class::*)(Parameters...) const> {
    static_assert(kTypeOf<R> != Type::None || std::is_same_v<R, bool>);
    using Result = R;
    template <std::size_t Index>
    using Parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;
    using Indices = std::index_sequence_for<Parameters...>;
    static constexpr Signature kSignature{kTypeOf<R>,
                                          {kTypeOf<Parameters>...},
                                          (std::is_same_v<Parameters, bool> || ...),
                                          kIsFlagged<R> || std::is_same_v<R, bool>};
};

/// `Meaning` is the type of a lambda without captures, or of `named`.
template <class Meaning>
using TraitsOf = MethodTraits<decltype(&Meaning::operator())>;

template <auto Function>
struct Named;

template <class Result, class... Parameters, Result (*Function)(Parameters...)>
struct Named<Function> {
    Result operator()(Parameters... parameters) const { return Function(parameters...); }
};

/// A named function, in the shape of a lambda.
template <auto Function>
inline constexpr Named<Function> named{};

}  // namespace lanescope::interpreter
