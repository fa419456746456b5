#pragma once

#include <string>
#include <vector>

#include "capture/launcher/child_process.h"
#include "capture/launcher/preload.h"

namespace lanescope::cli {

/// A program that has been found, with the environment that puts the guests inside it.
class ProgramRun {
public:
    /// Throws StartError if there is no such program, and Error if the guests cannot be loaded.
    ProgramRun(std::vector<std::string> command, const Guests& guests);

    Environment& environment() { return m_environment; }

    /// Runs the program, and any GPU work that it leaves in the background, to the end.
    ExitStatus run(const ChildProcess::Tick& tick = [] { return std::chrono::hours(1); });

private:
    HeldSignals m_signals;
    std::vector<std::string> m_command;
    Environment m_environment;
    std::filesystem::path m_program;
    Preload m_preload;
};

}  // namespace lanescope::cli
