#pragma once

#include <cstdint>
#include <cstring>

namespace lanescope::guest {

/// Any pointer or handle that is only passed on or compared.
using Handle = const void*;

inline std::uint64_t addressOf(Handle handle) {
    return reinterpret_cast<std::uintptr_t>(handle);
}

/// What `pointer` points at; all zero if it is null.
template <class T>
T valueAt(const void* pointer) {
    T value{};
    if (pointer) std::memcpy(&value, pointer, sizeof(T));
    return value;
}

}  // namespace lanescope::guest
