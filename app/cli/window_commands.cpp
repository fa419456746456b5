// The commands that draw. They hand over to lanescope-gui, so that the command line needs no Qt.

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "app/cli/commands.h"
#include "app/cli/time_option.h"
#include "capture/launcher/environment.h"
#include "capture/launcher/installation.h"
#include "core/base/error.h"
#include "core/base/files.h"

namespace lanescope::cli {
namespace {

[[noreturn]] void becomeWindow(std::vector<std::string> arguments, const std::vector<std::string>& files) {
    const std::filesystem::path window = Installation::ofThisProgram().window();
    if (!std::filesystem::exists(window)) {
        throw Error(
            "This installation has no window; copy the capture to a machine with the full Lanescope, or use "
            "'lanescope summary' or an HTML report here.");
    }
    arguments.insert(arguments.begin(), window);
    for (const std::string& file : files) arguments.push_back(file.starts_with('-') ? "./" + file : file);
    ::execv(window.c_str(), execArray(arguments).data());
    throw Error(fmt::format("Cannot run '{}': {}.", window.string(), describeErrno(errno)));
}

/// The window takes times in nanoseconds.
void addScope(std::vector<std::string>& arguments, const RangeOptions& range,
              const std::optional<std::string>& baseline) {
    const TimeWindow window = parseWindow(range);
    if (window.from) arguments.insert(arguments.end(), {"--from", std::to_string(*window.from)});
    if (window.to) arguments.insert(arguments.end(), {"--to", std::to_string(*window.to)});
    if (baseline) arguments.insert(arguments.end(), {"--baseline", *baseline});
}

bool hasDisplay() {
    const Environment environment = Environment::ofThisProcess();
    return !(environment.get("DISPLAY") + environment.get("WAYLAND_DISPLAY") +
             environment.get("QT_QPA_PLATFORM"))
                .empty();
}

}  // namespace

int screenshot(const ScreenshotOptions& options) {
    std::vector<std::string> arguments{"--screenshot", options.output};
    if (options.launch) arguments.insert(arguments.end(), {"--launch", std::to_string(*options.launch)});
    if (options.size) arguments.insert(arguments.end(), {"--size", *options.size});
    for (const std::string& command : options.laneCommands)
        arguments.insert(arguments.end(), {"--ex", command});
    if (options.view) arguments.insert(arguments.end(), {"--view", *options.view});
    addScope(arguments, options.range, options.baseline);
    becomeWindow(arguments, options.files);
}

void drawReport(const ReportOptions& options) {
    std::vector<std::string> arguments{"--report", options.output};
    addScope(arguments, options.range, options.baseline);
    becomeWindow(arguments, options.files);
}

int openWindow(const std::vector<std::string>& files) {
    for (const std::string& file : files) {
        if (::access(file.c_str(), F_OK) != 0) {
            throw Error(fmt::format(
                "'{}' is neither a command nor a file; 'lanescope --help' lists the commands.", file));
        }
    }
    if (!hasDisplay()) {
        throw Error(
            "There is no display for the window; use 'lanescope summary FILE' or 'lanescope screenshot FILE "
            "-o OUT.png', or see 'lanescope --help'.");
    }
    becomeWindow({}, files);
}

}  // namespace lanescope::cli
