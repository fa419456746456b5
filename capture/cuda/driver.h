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
    [](auto... passedOn) {                                                                \
        static constinit std::atomic<decltype(&(symbol))> known = nullptr;                \
        if (!known) known = ::lanescope::cuda::driverFunction<decltype(symbol)>(#symbol); \
        return known ? known.load()(passedOn...) : CUDA_ERROR_NOT_FOUND;                  \
    }

namespace lanescope::cuda {

/// Encloses the recorder's own calls in a context that need not be the thread's.
class InContext {
public:
    explicit InContext(CUcontext context)
        : m_pushed(LANESCOPE_CU(cuCtxPushCurrent)(context) == CUDA_SUCCESS) {}
    ~InContext() {
        CUcontext popped = nullptr;
        if (m_pushed) LANESCOPE_CU(cuCtxPopCurrent)(&popped);
    }
    InContext(const InContext&) = delete;
    InContext& operator=(const InContext&) = delete;

private:
    OwnWork m_own;
    bool m_pushed;
};

}  // namespace lanescope::cuda
