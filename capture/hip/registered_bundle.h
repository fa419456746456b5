#pragma once

// The fallback for a runtime whose loader the recorder cannot watch: code objects from the program's bundles.

#include "capture/hip/code_objects.h"

namespace lanescope::hip {

/// The bundle that the argument of __hipRegisterFatBinary leads to. Empty for any other kind of packaging.
ByteView registeredBundle(Handle wrapper);

/// Throws Error if the bundle is unreadable or has no code for the device, which also gives a warning.
std::shared_ptr<const CodeObject> codeFromBundle(ByteView bundle, int device);

}  // namespace lanescope::hip
