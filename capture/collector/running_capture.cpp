#include "capture/collector/running_capture.h"

#include <fmt/core.h>

#include "capture/collector/spool_folder.h"
#include "core/base/error.h"
#include "core/lsc/first_info.h"
#include "core/lsc/live_reader.h"

namespace lanescope {

std::unique_ptr<spool::Control> controlOfRecording(const std::filesystem::path& output) {
    const std::filesystem::path partial = output.extension() == ".partial" ? output : partialPathOf(output);
    const std::optional<CaptureInfo> info = readFirstInfo(partial);
    if (!info) {
        throw Error(
            fmt::format("Nothing is being recorded to '{}'; name the output of a running 'lanescope record'.",
                        output.string()));
    }
    const auto folder = collector::SpoolFolder::claim(info->spoolFolder, partial);
    auto control =
        folder && spool::isCollectorAlive(folder->path()) ? spool::Control::open(folder->path()) : nullptr;
    if (!control) {
        throw Error(
            fmt::format("The recording to '{}' has ended, or is not yours on this machine; it began on {}.",
                        output.string(), info->host));
    }
    return control;
}

}  // namespace lanescope
