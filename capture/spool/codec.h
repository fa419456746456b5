#pragma once

// Stores structures that hold strings and containers, for the slow paths: settings, definitions, checkpoints.
//
// A structure takes part by listing its members in `members()`. Plain data is stored as it lies in memory,
// since both ends are one build on one machine. Decoding trusts no length.

#include <cstdint>
#include <cstring>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "core/base/bytes.h"

namespace lanescope::spool {

template <class T>
concept HasMembers = requires(T& value) { value.members(); };

template <class T>
concept IsMap = requires { typename T::mapped_type; };

template <class T>
concept IsOptional = std::is_same_v<T, std::optional<typename T::value_type>>;

/// An optional value with a flag that may hold any byte.
template <class T>
struct StoredOptional {
    T value{};
    std::uint8_t isSet = 0;
};

template <class T>
ByteView bytesOf(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    return {reinterpret_cast<const std::byte*>(&value), sizeof value};
}

template <class T>
void encodeInto(Bytes& bytes, const T& value) {
    if constexpr (HasMembers<T>) {
        std::apply([&](const auto&... member) { (encodeInto(bytes, member), ...); },
                   const_cast<T&>(value).members());
    } else if constexpr (IsOptional<T>) {
        using Stored = StoredOptional<typename T::value_type>;
        encodeInto(bytes, value ? Stored{*value, 1} : Stored{});
    } else if constexpr (std::is_trivially_copyable_v<T>) {
        const std::size_t at = bytes.size();
        bytes.resize(at + sizeof value);
        std::memcpy(&bytes[at], &value, sizeof value);
    } else {
        encodeInto(bytes, std::uint64_t{value.size()});
        for (const auto& element : value) {
            if constexpr (IsMap<T>) {
                encodeInto(bytes, element.first);
                encodeInto(bytes, element.second);
            } else {
                encodeInto(bytes, element);
            }
        }
    }
}

template <class T>
Bytes encode(const T& value) {
    Bytes bytes;
    encodeInto(bytes, value);
    return bytes;
}

/// Takes `value` off the front of `bytes`. False if they end too soon.
template <class T>
[[nodiscard]] bool decode(ByteView& bytes, T& value) {
    if constexpr (HasMembers<T>) {
        return std::apply([&](auto&... member) { return (decode(bytes, member) && ...); }, value.members());
    } else if constexpr (std::is_same_v<T, bool>) {
        std::uint8_t byte = 0;
        const bool whole = decode(bytes, byte);
        value = byte != 0;
        return whole;
    } else if constexpr (IsOptional<T>) {
        StoredOptional<typename T::value_type> stored;
        const bool whole = decode(bytes, stored);
        value = stored.isSet != 0 ? T(stored.value) : T();
        return whole;
    } else if constexpr (std::is_trivially_copyable_v<T>) {
        if (bytes.size() < sizeof value) return false;
        std::memcpy(&value, bytes.data(), sizeof value);
        bytes = bytes.subspan(sizeof value);
        return true;
    } else {
        std::uint64_t count = 0;
        if (!decode(bytes, count)) return false;
        for (value.clear(); count > 0; --count) {
            if constexpr (IsMap<T>) {
                typename T::key_type key{};
                if (!decode(bytes, key) || !decode(bytes, value[key])) return false;
            } else {
                typename T::value_type element{};
                if (!decode(bytes, element)) return false;
                value.push_back(std::move(element));
            }
        }
        return true;
    }
}

}  // namespace lanescope::spool
