#pragma once

#include <memory>
#include <string>

#include "app/cli/commands.h"
#include "core/lsc/open.h"

namespace lanescope::cli {

/// Opens a capture. One whose collector died first takes in what its spool still holds.
std::shared_ptr<const Trace> openCapture(const std::string& file, const OpenOptions& options = {});

struct ChosenLaunch {
    std::shared_ptr<const Trace> trace;
    std::uint64_t number = 0;
};

/// Opens the capture, and warns if records are missing. Throws Error if it has no such launch.
ChosenLaunch openLaunch(const LaunchChoice& choice);

}  // namespace lanescope::cli
