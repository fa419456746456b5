#pragma once

#include <string>

#include "core/base/bytes.h"

namespace lanescope::replaying {

/// The text of one device printf. `message` is the format and then its arguments, in 8-byte words: one for a
/// number, and as many as it takes for a string and its terminator. It may be any bytes. As in the HIP
/// runtime, the text ends at a conversion that is unknown or has no argument.
std::string formatDevicePrintf(ByteView message);

}  // namespace lanescope::replaying
