// What the recorder asks of the emulated GPU, beyond HSA.

#include "capture/emulator/api/support.h"

namespace lanescope::emulator {

void runInOrder(bool on) LANESCOPE_EXPORT_AS(lanescope_emulator_run_in_order);
void runInOrder(bool on) {
    if (Runtime* runtime = Runtime::current()) runtime->kernels().runInOrder(on);
}

}  // namespace lanescope::emulator
