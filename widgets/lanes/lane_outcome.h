#pragma once

#include "widgets/lanes/lane_debugger.h"
#include "widgets/lanes/lane_engine.h"

namespace lanescope {

/// What is said once a command has ended.
struct LaneDebugger::Outcome {
    /// Absent if the last report still stands.
    std::optional<QString> report;
    Tone tone = Tone::Plain;
    QString output;
    QString errorOutput;
    bool failed = false;

    static Outcome of(const Stop& stop);
    /// A `typed` line is echoed before the output.
    static Outcome of(const ConsoleResult& result, const std::optional<std::string>& typed = std::nullopt);
};

}  // namespace lanescope
