#pragma once

// The recorder's own calls to the CUDA driver that the program has loaded.

#include <cuda.h>

#include <atomic>

#include "capture/guest/call.h"

namespace lanescope::cuda {

/// Encloses such calls. Neither they nor their copies are recorded, and the driver keeps no last error.
using OwnWork = guest::OwnCalls;

/// Null if the driver is too old to have it.
void* driverSymbol(const char* symbol);

template <class Function>
Function* driverFunction(const char* symbol) {
    return reinterpret_cast<Function*>(driverSymbol(symbol));
}

}  // namespace lanescope::cuda

/// LANESCOPE_CU(cuMemAlloc)(&address, size) calls the version that cuda.h means by the name, or else returns
/// CUDA_ERROR_NOT_FOUND.
#define LANESCOPE_CU(name) LANESCOPE_CU_SYMBOL(name)
#define LANESCOPE_CU_SYMBOL(symbol)                                                       \
    [](auto... arguments) {                                                               \
        static constinit std::atomic<decltype(&(symbol))> known = nullptr;                \
        if (!known) known = ::lanescope::cuda::driverFunction<decltype(symbol)>(#symbol); \
        return known ? known.load()(arguments...) : CUDA_ERROR_NOT_FOUND;                 \
    }
