#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/arguments/arguments.h"
#include "core/trace/launch.h"

namespace lanescope {

class Trace;

/// All that it takes to run one launch again. Memory and source files stay in the file until they are read.
struct SavedLaunch {
    std::uint64_t number = 0;
    Launch launch;
    Kernel kernel;
    /// Parses the debug information, so it is left until a message has to name an argument.
    std::function<LaunchArguments()> readArguments = [] { return LaunchArguments{}; };
    Bytes codeObject;
    /// 0 if unknown.
    std::uint64_t loadAddress = 0;
    std::vector<DumpRegion> regions;
    /// Whether the recorded launch is known to have ended. Then every region has its output.
    bool finished = false;
    /// Whether it was recorded on the emulated GPU.
    bool emulated = false;
    std::map<std::string, Blob> sourceFiles;
    /// As Trace::readBlob. It keeps its source alive.
    std::function<void(Blob, std::uint64_t offset, std::span<std::byte> into)> readBlob;
};

/// Throws Error if there is no such HIP launch, or if it was not dumped; the sentence says how to dump it.
SavedLaunch loadSavedLaunch(const std::shared_ptr<const Trace>& trace, std::uint64_t number);

}  // namespace lanescope
