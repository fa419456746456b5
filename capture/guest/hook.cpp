#include "capture/guest/hook.h"

#include <exception>

#include "capture/spool/guest.h"

namespace lanescope::guest {

void runGuarded(void (*step)(void* hook, Call& call), void* hook, Call& call) {
    const spool::ErrnoGuard errnoGuard;
    try {
        step(hook, call);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // Out of memory. The program goes on, with less recorded.
    }
}

}  // namespace lanescope::guest
