#pragma once

// What the recorded HIP programs share.

#include <dlfcn.h>
#include <hip/hip_runtime.h>

#include "tests/support/scenario.h"

template <class T>
T* deviceArray(std::size_t count) {
    void* memory = nullptr;
    CHECK(hipMalloc(&memory, count * sizeof(T)));
    return static_cast<T*>(memory);
}

/// A function that the oldest runtime's headers lack.
template <class Signature>
Signature* optional(const char* name) {
    return reinterpret_cast<Signature*>(dlsym(RTLD_DEFAULT, name));
}
