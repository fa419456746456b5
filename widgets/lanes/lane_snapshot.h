#pragma once

#include <map>
#include <memory>

#include "core/lanes/lane_values.h"

namespace lanescope {

/// The selected wave between two commands.
struct LaneSnapshot {
    LaunchShape shape;
    WaveInfo wave;
    std::uint32_t lane = 0;
    std::uint32_t frame = 0;
    /// In the background. Then all else is as it was before.
    bool isRunning = false;
    std::vector<LaneFrame> frames;
    std::vector<Register> registers;
    std::vector<ValueColumn> columns;
    WaveMemory memory;
    /// As they were before the wave last moved. Empty if it has not moved since it was selected.
    std::vector<Register> previousRegisters;
    std::vector<ValueColumn> previousColumns;
    WaveMemory previousMemory;
    /// The last file that the wave was in, and its text. Null without line information.
    std::string sourceFile;
    std::shared_ptr<const SourceText> source;
    std::shared_ptr<const std::vector<DisassemblyLine>> disassembly;
    std::vector<Breakpoint> breakpoints;
    /// As ReplayControl gives them. A live program has neither.
    std::map<std::uint64_t, std::uint64_t> endedGroups;
    std::shared_ptr<const LaunchStudy> study;

    /// That of the selected frame.
    const CodePlace& place() const { return frame < frames.size() ? frames[frame].place : wave.place; }
};

}  // namespace lanescope
