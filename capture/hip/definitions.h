#pragma once

// Each function is described to the collector at its first call in a process.

#include <atomic>
#include <mutex>
#include <string>

#include "capture/hip/function_info.h"

namespace lanescope::hip {

enum class Treatment : std::uint8_t {
    Undefined,
    Record,
    /// No collector is listening.
    PassThrough,
};

/// By Function.
extern std::atomic<Treatment> treatments[];

/// Undefined if the definition found no room in the spool.
Treatment define(Function function);

inline Treatment treatmentOf(Function function) {
    const Treatment known = treatments[toNumber(function)].load(std::memory_order_acquire);
    return known != Treatment::Undefined ? known : define(function);
}

/// Guards all that the recorder knows of the process: its kernels, streams, memory and so on. It is taken on
/// slow paths only, and never held across a call to the runtime. A fork waits for it.
std::mutex& registryMutex();

/// A T that is made at its first use and never destroyed, since calls come until the process's very end.
template <class T>
T& immortal() {
    static T* const instance = new T;
    return *instance;
}

/// Puts a sentence among the capture's warnings.
void warn(std::string sentence);

}  // namespace lanescope::hip
