#pragma once

#include "core/base/bytes.h"
#include "core/codeobject/target_id.h"

namespace lanescope {

/// The plain bundle inside a compressed one. Throws Error if it is damaged.
Bytes decompressBundle(ByteView compressed);

/// The code object for `device` from a bundle, plain or compressed; a bare code object is returned as it is.
/// A `device` with no processor takes the first code object. Throws Error, naming the GPUs that the bundle
/// does have code for.
Bytes unpackCodeObject(ByteView container, const TargetId& device);

}  // namespace lanescope
