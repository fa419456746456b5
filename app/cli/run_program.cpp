#include "app/cli/run_program.h"

#include <fmt/core.h>

#include "app/cli/output.h"
#include "capture/launcher/program_path.h"
#include "core/base/text.h"

namespace lanescope::cli {

ProgramRun::ProgramRun(std::vector<std::string> command, const Guests& guests)
    : m_command(std::move(command)),
      m_environment(Environment::ofThisProcess()),
      m_program(findProgram(m_command.at(0), m_environment.get("PATH"))),
      m_preload(Installation::ofThisProgram(), guests, m_environment) {}

ExitStatus ProgramRun::run(const ChildProcess::Tick& tick) {
    ChildProcess child(m_program, m_command, m_environment, m_signals);
    const ExitStatus status = child.wait(tick);
    child.waitForBackgroundWork(tick, [](std::size_t count) {
        say(fmt::format("Waiting for {} that the program left running; press Ctrl+C to stop.",
                        formatCount(count, "GPU process", "GPU processes")));
    });
    return status;
}

}  // namespace lanescope::cli
