#pragma once

// One run of a program, in a process of its own, so that the system's accounts hold that run alone.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "capture/launcher/child_process.h"
#include "core/base/error.h"

namespace lanescope {

struct RunFigures {
    /// What the program printed for one operation, if anything.
    std::optional<double> reportedNs;
    /// From the start until everything is written.
    double wallNs = 0;
    /// The peak of the largest process.
    std::uint64_t programBytes = 0;
    /// These two are of the process that started the program, which in a recording is the collector.
    std::uint64_t launcherBytes = 0;
    double launcherCpuNs = 0;
    // These are 0 unless the run left a capture.
    std::uint64_t fileBytes = 0;
    std::uint64_t events = 0;
    std::uint64_t lost = 0;
    std::uint64_t untimed = 0;
};

/// Its message is the last line of the run's standard error.
struct RunFailed : Error {
    RunFailed(int shellStatus, const std::string& lastWords) : Error(lastWords), status(shellStatus) {}

    int status;
};

/// The last time for one operation in a program's output: "ns_per_op=12.5", "12.5 ns/op" or "12.5
/// ns/iteration".
std::optional<double> reportedTime(std::string_view output);

/// Calls `run`, which starts the program and gives its status, with no input and with the output kept in
/// `scratch`. Reads and removes `capture` if that appears. Throws RunFailed unless the status is 0.
RunFigures measureRun(const std::function<int()>& run, const std::filesystem::path& scratch,
                      const std::filesystem::path& capture, const HeldSignals& signals);

}  // namespace lanescope
