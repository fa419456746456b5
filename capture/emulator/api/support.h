#pragma once

// What the exported functions share. They only check and translate their arguments.

#include <cstring>
#include <exception>
#include <new>
#include <string_view>

#include "capture/emulator/host_process.h"
#include "capture/emulator/hsa.h"
#include "capture/emulator/runtime.h"

/// Declares an export that the headers of some ROCm releases lack, or declare with other types.
#define LANESCOPE_EXPORT_AS(symbol) __asm__(#symbol) __attribute__((visibility("default")))

namespace lanescope::emulator {

/// Calls `body` with the runtime, and lets no exception reach the C caller.
template <class Body>
hsa_status_t withRuntime(Body body) noexcept {
    Runtime* runtime = Runtime::current();
    if (!runtime) return HSA_STATUS_ERROR_NOT_INITIALIZED;
    try {
        return body(*runtime);
    } catch (const std::bad_alloc&) {
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    } catch (const std::exception& error) {
        say(error.what());
        return HSA_STATUS_ERROR;
    }
}

template <class Body>
hsa_status_t withAgent(hsa_agent_t handle, Body body) noexcept {
    return withRuntime([&](Runtime& runtime) {
        Agent* agent = runtime.findAgent(handle);
        return agent ? body(runtime, *agent) : HSA_STATUS_ERROR_INVALID_AGENT;
    });
}

template <class Body>
hsa_status_t withExecutable(hsa_executable_t handle, Body body) noexcept {
    return withRuntime([&](Runtime& runtime) {
        Executable* executable = runtime.loader().findExecutable(handle.handle);
        return executable ? body(runtime, *executable) : HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    });
}

/// Writes a query's result. The type is always spelled out, because the caller's buffer is exactly that big.
template <class T>
hsa_status_t answer(void* out, const std::type_identity_t<T>& value) {
    if (!out) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    std::memcpy(out, &value, sizeof(T));
    return HSA_STATUS_SUCCESS;
}

/// Writes text into a buffer of `size` bytes, padded with zeros.
inline hsa_status_t answerText(void* out, std::string_view text, std::size_t size) {
    if (!out) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    std::memset(out, 0, size);
    text.copy(static_cast<char*>(out), size);
    return HSA_STATUS_SUCCESS;
}

/// Visits each item until a visit returns anything but success.
template <class Range, class Visit>
hsa_status_t visitEach(const Range& items, Visit visit) {
    for (const auto& item : items) {
        if (const hsa_status_t status = visit(item); status != HSA_STATUS_SUCCESS) return status;
    }
    return HSA_STATUS_SUCCESS;
}

inline std::uint64_t addressOf(const void* pointer) {
    return reinterpret_cast<std::uint64_t>(pointer);
}

}  // namespace lanescope::emulator
