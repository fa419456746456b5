// The commands that draw. They hand over to lanescope-gui, so that the command line needs no Qt.

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "app/cli/commands.h"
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
            "'lanescope summary' here.");
    }
    arguments.insert(arguments.begin(), window);
    for (const std::string& file : files) arguments.push_back(file.starts_with('-') ? "./" + file : file);
    ::execv(window.c_str(), execArray(arguments).data());
    throw Error(fmt::format("Cannot run '{}': {}.", window.string(), describeErrno(errno)));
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
            "-o "
            "OUT.png', or see 'lanescope --help'.");
    }
    becomeWindow({}, files);
}

}  // namespace lanescope::cli
