#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/exit_status.h"
#include "app/cli/output.h"
#include "capture/collector/running_capture.h"
#include "core/base/error.h"

namespace lanescope::cli {

int recording(const RecordingOptions& options) {
    if (options.action != "start" && options.action != "stop" && options.action != "status")
        throw Error(fmt::format("'{}' is not something to do to a recording; choose start, stop or status.",
                                options.action));
    const auto control = controlOfRecording(options.output);
    if (options.action == "status") {
        print(control->isOn() ? "on\n" : "off\n");
    } else {
        control->set(options.action == "start");
    }
    return status::kFine;
}

}  // namespace lanescope::cli
