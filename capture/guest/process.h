#pragma once

// What the recorder's parts share within one process.

#include <cstdint>
#include <exception>
#include <mutex>
#include <string>

#include "capture/spool/guest.h"

namespace lanescope::guest {

/// Guards all that the recorder knows of the process: its kernels, streams, memory and so on. It is taken on
/// slow paths only, and never held across a call to a runtime. A fork waits for it.
std::mutex& registryMutex();

/// A T that is made at its first use and never destroyed, since calls come until the process's very end.
template <class T>
T& immortal() {
    static T* const instance = new T;
    return *instance;
}

/// Runs the recorder's own code inside the program, whose errno it leaves as it is.
template <class Step>
void carefully(Step step) {
    const spool::ErrnoGuard errnoGuard;
    try {
        step();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // Out of memory. The program goes on, with less recorded.
    }
}

/// Puts a sentence among the capture's warnings.
void warn(std::string sentence);

/// Numbers for KernelRecord and StreamRecord, from 1, and never the same for two APIs.
std::uint32_t newKernelId();
std::uint32_t newStreamId();

/// Has `restart` called in each forked child, whose spool file is new, so that nothing is defined in it yet.
/// The child has one thread, and registryMutex() is free. Asking twice does no harm.
void whenForked(void (*restart)());

}  // namespace lanescope::guest
