#pragma once

#include <string>

#include "core/base/bytes.h"

namespace lanescope::replaying {

/// What is kept of all that a launch prints.
inline constexpr std::size_t kMaxOutput = 16 << 20;

/// The text of one device printf. `message` is the format and then its arguments, in 8-byte words: one for a
/// number, and as many as it takes for a string and its terminator. It may be any bytes. As in the HIP
/// runtime, the text ends at a conversion that is unknown or has no argument. It also ends once it has
/// reached kMaxOutput.
std::string formatDevicePrintf(ByteView message);

}  // namespace lanescope::replaying
