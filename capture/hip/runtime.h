#pragma once

// Finds the functions of the runtime that the program brought, however it was loaded. The recorder never
// loads one itself.

#include <atomic>
#include <optional>
#include <string_view>

#include "capture/guest/function_table.h"
#include "capture/hip/abi.h"

namespace lanescope::hip {

enum class Function : std::uint16_t;

/// By Function.
extern void* const kWrappers[];
/// By Function; null until found.
extern std::atomic<void*> runtimeAddresses[];

/// The definition that ours hides, or else the one in a library of ROCm's that was loaded privately.
void* findHiddenSymbol(const char* name);

std::optional<Function> functionWithSymbol(std::string_view symbol);

/// Readies the recorder for a function's first call in this process. False if that call is to pass unseen.
bool prepare(std::uint16_t function);

/// Whether the runtime has it.
bool exists(Function function);

/// Never null: for a function that the runtime lacks, it gives one that returns hipErrorNotSupported.
void* resolve(Function function);

template <class Signature>
Signature* runtimeFunction(Function function) {
    void* address = runtimeAddresses[toNumber(function)].load(std::memory_order_acquire);
    return reinterpret_cast<Signature*>(address ? address : resolve(function));
}

/// What to give a program that looked `function` up and found `address`: our wrapper, unless that would lead
/// elsewhere, as with a second runtime in the process.
void* wrapperFor(Function function, void* address);

}  // namespace lanescope::hip
