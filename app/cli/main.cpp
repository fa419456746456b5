#include <csignal>

#include "app/cli/command_line.h"

int main(int argc, char** argv) {
    // Whoever started us may have left it ignored, and the system would then discard children's statuses.
    std::signal(SIGCHLD, SIG_DFL);
    return lanescope::cli::runCommandLine({argv + 1, argv + argc});
}
