#pragma once

#include <filesystem>
#include <memory>

#include "capture/spool/control.h"

namespace lanescope {

/// The switch of the recording that is under way to `output`, which may also name its partial file. Throws
/// Error unless this user is making it on this machine.
std::unique_ptr<spool::Control> controlOfRecording(const std::filesystem::path& output);

}  // namespace lanescope
