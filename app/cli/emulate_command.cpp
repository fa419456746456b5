#include "app/cli/commands.h"
#include "app/cli/run_program.h"

namespace lanescope::cli {

int emulate(const EmulateOptions& options) {
    ProgramRun program(options.command, {.emulatedArchitecture = options.architecture});
    return program.run().asShellStatus();
}

}  // namespace lanescope::cli
