#pragma once

#include <array>
#include <cstring>
#include <type_traits>

#include "capture/hip/call.h"

namespace lanescope::hip {

/// The body of every wrapper. It is never inlined, so that wrappers with the same signature share it.
template <class Result, class... Arguments>
[[gnu::noinline]] Result forward(Function function, Result (*target)(Arguments...), const Hook* hook,
                                 std::type_identity_t<Arguments>... arguments) {
    alignas(8) std::array<std::byte, (spool::padded(sizeof arguments) + ... + 8)> packed{};
    [[maybe_unused]] std::byte* next = packed.data();
    ((std::memcpy(next, &arguments, sizeof arguments), next += spool::padded(sizeof arguments)), ...);

    Call call;
    if (!call.begin(function, packed.data(), hook)) return target(arguments...);
    if constexpr (std::is_void_v<Result>) {
        target(arguments...);
        call.end(0);
    } else {
        const Result result = target(arguments...);
        std::uint64_t word = 0;
        if constexpr (sizeof result <= sizeof word) std::memcpy(&word, &result, sizeof result);
        call.end(word);
        return result;
    }
}

}  // namespace lanescope::hip
