#pragma once

// The copies of NCCL and RCCL in the process. PyTorch brings one, and a program may open another beside it,
// so each call goes to the copy that it would have reached without the recorder.

#include <atomic>

#include "capture/nccl/abi.h"
#include "nccl_functions.h"

namespace lanescope::nccl {

class Library {
public:
    /// For a function that it lacks, one that fails.
    void* address(Function function) {
        void* known = m_addresses[toNumber(function)].load(std::memory_order_acquire);
        return known ? known : resolve(function);
    }
    /// Null if it has no such symbol.
    void* find(const char* symbol) const;

    /// True if it stands for that handle of dlopen's, or was free and does now.
    bool claim(void* handle);

private:
    void* resolve(Function function);

    std::atomic<void*> m_handle = nullptr;
    std::array<std::atomic<void*>, kFunctionCount> m_addresses{};
};

extern constinit std::array<Library, kLibraryCount> libraries;

/// For a call through the exported symbols, by the address that it returns to.
Library& libraryCalledFrom(const void* caller);

/// The wrapper that calls libraries[slot]. It is generated.
void* wrapperOf(std::size_t slot, Function function);

}  // namespace lanescope::nccl
