#pragma once

#include <exception>

#include "capture/spool/guest.h"

namespace lanescope::opencl {

/// For work outside a hook: the program sees neither an exception nor a change of errno.
template <class Step>
void guarded(Step step) noexcept {
    const spool::ErrnoGuard errnoGuard;
    try {
        step();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // Out of memory. The program goes on, with less recorded.
    }
}

}  // namespace lanescope::opencl
