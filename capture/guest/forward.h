#pragma once

#include <array>
#include <cstring>
#include <type_traits>

#include "capture/guest/call_records.h"
#include "capture/guest/hook.h"
#include "capture/guest/switch.h"

namespace lanescope::guest {

template <class... Arguments>
struct PackedArguments {
    [[gnu::always_inline]] explicit PackedArguments(const Arguments&... arguments) {
        [[maybe_unused]] std::byte* next = bytes.data();
        (put(next, arguments), ...);
    }

    alignas(8) std::array<std::byte, (spool::padded(sizeof(Arguments)) + ... + 8)> bytes{};

private:
    /// In whole words, since reading a word that was written in parts stalls the processor.
    template <class T>
    [[gnu::always_inline]] static void put(std::byte*& next, const T& argument) {
        giveAsWords(spool::bytesOf(argument).data(), sizeof(T),
                    [&](std::uint64_t word) { spool::storeWord(std::exchange(next, next + 8), word); });
    }
};

/// The body of a wrapper. It is never inlined, so that wrappers with the same signature share it.
/// The record holds the arguments as they were before the hook, which may change them.
/// Compile it with -fno-exceptions: the program's unwinder may pass through, and cannot run clean-ups that
/// were made for our private one.
template <class ApiCall, class Result, class... Arguments>
[[gnu::noinline]] Result forward(const FunctionTable& table, std::uint16_t function,
                                 Result (*target)(Arguments...), const Hook<ApiCall>* hook,
                                 std::type_identity_t<Arguments>&... arguments) {
    const PackedArguments<Arguments...> packed(arguments...);
    ApiCall call;
    if (!call.begin(table, function, packed.bytes.data(), hook ? hook->gate() : Gate::None))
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

/// In place of forward(), for a function that is so cheap, and called so often, that it is worth code of its
/// own. It has no hook or out-value, and at most one text or array. Call::current() stays null within it.
template <class... Arguments>
[[gnu::always_inline]] inline std::int32_t forwardFrequent(const FunctionTable& table, std::uint16_t function,
                                                           std::int32_t (*target)(Arguments...),
                                                           std::type_identity_t<Arguments>... arguments) {
    if (table.treatments[function].load(std::memory_order_acquire) != Treatment::Record || !isRecording())
        [[unlikely]] {
        return [&](Arguments... copies) {
            return forward<Call>(table, function, target, nullptr, copies...);
        }(arguments...);
    }
    callingThread.inside = true;
    const PackedArguments<Arguments...> packed(arguments...);
    const bool stored = storeCallEntry<1>(table, function, packed.bytes.data());
    callingThread.depth += stored ? 1 : 0;
    const std::int32_t status = target(arguments...);
    if (stored) [[likely]] {
        --callingThread.depth;
        storeOneWord(callExitRecord(table, table.functions[function], status), spool::now());
    }
    callingThread.inside = false;
    return status;
}

}  // namespace lanescope::guest
