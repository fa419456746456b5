#pragma once

// What runs on the host. Amid the program's output, it prints lines that start with the mark:
//
//     send                   the package is missing; answer with its size on a line, and its bytes
//     run FOLDER             the program starts; from now on, a line "stop" sends the recorder SIGTERM
//     capture STATUS SIZE    its bytes follow; the line "done" then removes FOLDER
//     none STATUS            there is no capture
//     fail SENTENCE          it cannot go on

#include "capture/remote/remote_recording.h"

namespace lanescope::remote {

/// A mark starts with this, which text hardly holds.
inline constexpr char kMarkStart = '\x01';

/// The command that starts the script: through ssh, or here. `mark` is letters and digits.
std::vector<std::string> hostCommand(const Request& request, const std::string& packageId,
                                     const std::string& mark);

}  // namespace lanescope::remote
