#pragma once

#include <array>
#include <cstring>
#include <type_traits>

#include "capture/guest/hook.h"

namespace lanescope::guest {

/// The body of every wrapper. It is never inlined, so that wrappers with the same signature share it.
/// The record holds the arguments as they were before the hook, which may change them.
/// Compile it with -fno-exceptions: the program's unwinder may pass through, and cannot run clean-ups that
/// were made for our private one.
template <class ApiCall, class Result, class... Arguments>
[[gnu::noinline]] Result forward(const FunctionTable& table, std::uint16_t function,
                                 Result (*target)(Arguments...), const Hook<ApiCall>* hook,
                                 std::type_identity_t<Arguments>&... arguments) {
    alignas(8) std::array<std::byte, (spool::padded(sizeof arguments) + ... + 8)> packed{};
    [[maybe_unused]] std::byte* next = packed.data();
    ((std::memcpy(next, &arguments, sizeof arguments), next += spool::padded(sizeof arguments)), ...);

    ApiCall call;
    if (!call.begin(table, function, packed.data(), hook ? hook->gate() : Gate::None))
        return target(arguments...);
    if (hook) hook->before(call);
    call.enterRuntime();
    const auto finish = [&](std::uint64_t result) {
        call.setResult(result);
        if (hook) hook->after(call);
        if constexpr (requires { call.leaveRuntime(); }) call.leaveRuntime();
        call.end();
    };
    if constexpr (std::is_void_v<Result>) {
        target(arguments...);
        finish(0);
    } else {
        const Result result = target(arguments...);
        std::uint64_t word = 0;
        if constexpr (sizeof result <= sizeof word) std::memcpy(&word, &result, sizeof result);
        finish(word);
        return result;
    }
}

}  // namespace lanescope::guest
