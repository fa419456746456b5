#pragma once

// The body of a wrapper. The calls that the library makes to HIP or CUDA are recorded inside its own, which
// is what links an operation to its kernels. Those that it makes to itself are not recorded.

#include "capture/guest/forward.h"
#include "capture/nccl/steps.h"

namespace lanescope::nccl {

[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool isInsideLibrary = false;

template <class T>
const T& recordedAs(const T& argument) {
    return argument;
}

inline std::uint64_t recordedAs(const UniqueId& id) {
    return hashOf(id);
}

template <class Facts, class Step, class... Arguments>
[[gnu::always_inline]] inline Status forward(Library& library, Function function, Step step,
                                             const Arguments&... arguments) {
    const auto target = reinterpret_cast<Status (*)(Arguments...)>(library.address(function));
    if (isInsideLibrary || kTable.treatments[toNumber(function)].load(std::memory_order_relaxed) ==
                               guest::Treatment::PassThrough)
        return target(arguments...);

    isInsideLibrary = true;
    Facts facts{};
    if constexpr (!std::is_same_v<Facts, NoFacts>) facts = step.before(library);
    const guest::PackedArguments packed(recordedAs(arguments)..., facts);
    guest::Call call;
    const bool hasBegun = call.begin(kTable, toNumber(function), packed.bytes.data());
    const Status status = [&] {
        if (!hasBegun) return target(arguments...);
        const guest::ProgramCallback nested;
        return target(arguments...);
    }();

    if (status == kSuccess || status == kInProgress) {
        if constexpr (requires { step.after(); }) step.after();
    } else {
        if constexpr (requires { step.afterFailure(); }) step.afterFailure();
    }
    if (hasBegun) {
        call.setResult(static_cast<std::uint32_t>(status));
        call.end();
    }
    isInsideLibrary = false;
    return status;
}

template <class... Wrappers>
void* pick(std::size_t slot, Wrappers*... wrappers) {
    return std::array{reinterpret_cast<void*>(wrappers)...}[slot];
}

}  // namespace lanescope::nccl
