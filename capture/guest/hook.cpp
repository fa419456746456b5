#include "capture/guest/hook.h"

#include "capture/guest/process.h"

namespace lanescope::guest {

void runGuarded(void (*step)(void* hook, Call& call), void* hook, Call& call) {
    carefully([&] { step(hook, call); });
}

}  // namespace lanescope::guest
