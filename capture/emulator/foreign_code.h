#pragma once

#include "core/codeobject/target_id.h"

namespace lanescope::emulator {

/// Says so if the HIP runtime is older than `device`.
void reportOldRuntime(const TargetId& device);

/// Says how to compile it again, if the program or a library that it has loaded carries GPU code
/// and none of it runs on `device`. The HIP runtime finds that out by itself and never tells the HSA
/// runtime: it aborts, or fails each launch, which many programs do not check.
void reportForeignCode(const TargetId& device);

}  // namespace lanescope::emulator
