#pragma once

#include "app/cli/commands.h"
#include "capture/collector/collector.h"

namespace lanescope::cli {

/// "A-B", "A-" or "A". Throws Error.
LaunchRange parseLaunchRange(std::string_view text);

/// What the flags of `record` ask of the collector. Throws Error for a value that makes no sense.
CollectorOptions collectorOptions(const RecordOptions& options);

/// Runs the program under the recorder, and returns its status.
int record(const CollectorOptions& options);

}  // namespace lanescope::cli
