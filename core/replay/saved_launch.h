#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>

#include "core/buffers/launch_buffers.h"
#include "core/compile/opencl_folder.h"

namespace lanescope {

class Trace;

/// All that it takes to run one launch again. Memory and source files stay in the file until they are read.
struct SavedLaunch {
    std::uint64_t number = 0;
    Launch launch;
    Kernel kernel;
    /// Parses the debug information, so it is left until a message has to name an argument.
    std::function<LaunchArguments()> readArguments = [] { return LaunchArguments{}; };
    /// For OpenCL, the binary that the driver built. It may be empty there.
    Bytes codeObject;
    /// 0 if unknown.
    std::uint64_t loadAddress = 0;
    /// An OpenCL program's source, or that of each program that it was linked from. Empty if any is missing.
    std::vector<OpenClUnit> units;
    Bytes intermediate;
    std::vector<DumpRegion> regions;
    /// Whether the recorded launch is known to have ended. Then every region has its output.
    bool finished = false;
    /// Whether it was recorded on the emulated GPU.
    bool emulated = false;
    /// Where it ran. Each may be empty.
    std::string deviceName;
    std::string architecture;
    CaptureInfo capture;
    std::map<std::string, Blob> sourceFiles;
    /// As Trace::readBlob. It keeps its source alive.
    std::function<void(Blob, std::uint64_t offset, std::span<std::byte> into)> readBlob;
};

/// Throws Error if there is no such launch, or if it was not dumped; the sentence says how to dump it.
SavedLaunch loadSavedLaunch(const std::shared_ptr<const Trace>& trace, std::uint64_t number);

/// Visits a blob in pieces. Throws Error if it is damaged, and Cancelled.
void forEachPiece(const SavedLaunch& saved, Blob blob, const std::stop_token& stop,
                  const std::function<void(std::uint64_t offset, ByteView piece)>& visit);

/// Puts OpenCL C, with the recorded options and headers, or a binary in place of an OpenCL launch's program.
void replaceProgram(SavedLaunch& saved, ByteView code, const std::filesystem::path& file);

}  // namespace lanescope
