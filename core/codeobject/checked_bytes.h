#pragma once

// Reads from bytes that may be cut short or forged. Every failure is an Error that names `what`.

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/base/bytes.h"
#include "core/base/error.h"

namespace lanescope::codeobject {

[[noreturn]] inline void throwCutShort(std::string_view what) {
    throw Error("The GPU code is damaged or cut short: " + std::string(what) + " lies outside it.");
}

inline ByteView slice(ByteView bytes, std::uint64_t offset, std::uint64_t size, std::string_view what) {
    if (offset > bytes.size() || size > bytes.size() - offset) throwCutShort(what);
    return bytes.subspan(offset, size);
}

template <class T>
T readAt(ByteView bytes, std::uint64_t offset, std::string_view what) {
    static_assert(std::is_trivially_copyable_v<T>);
    T value;
    std::memcpy(&value, slice(bytes, offset, sizeof value, what).data(), sizeof value);
    return value;
}

/// Stops at the first byte that differs, so that it is safe on a view whose real length is unknown.
inline bool startsWith(ByteView bytes, std::string_view magic) {
    if (bytes.size() < magic.size()) return false;
    for (std::size_t i = 0; i < magic.size(); ++i) {
        if (bytes[i] != static_cast<std::byte>(magic[i])) return false;
    }
    return true;
}

}  // namespace lanescope::codeobject
