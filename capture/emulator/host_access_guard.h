#pragma once

namespace lanescope::emulator {

class Memory;

/// From now on, a segmentation fault on device memory is explained on standard error. Every fault then goes
/// on to whatever handled it before. `memory` must live for ever.
void explainHostAccessFaults(const Memory& memory);

}  // namespace lanescope::emulator
