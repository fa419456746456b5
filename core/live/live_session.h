#pragma once

// A LaneSession over a running program or a core dump, through rocgdb or cuda-gdb.

#include <chrono>
#include <filesystem>

#include "core/lanes/lane_session.h"

namespace lanescope {

struct LiveOptions {
    /// A name or a path. If it is empty, rocgdb or else cuda-gdb. One with "cuda-gdb" in its name is taken
    /// for that.
    std::string debugger;
    /// The program and its arguments.
    std::vector<std::string> command;
    /// One core dump; or for rocgdb the host's and the GPU's, which are then merged.
    std::vector<std::string> cores;
    std::optional<std::uint64_t> process;
    /// How long the debugger may keep silent while it owes an answer.
    std::chrono::duration<double> patience = std::chrono::seconds(60);
    /// Gets all that is said, both ways.
    std::filesystem::path log;
};

/// The program starts with the first motion. Once `abandon` is requested, every call that needs the debugger
/// throws Cancelled. Throws Error.
std::unique_ptr<LaneSession> openLiveSession(const LiveOptions& options, const std::stop_token& abandon = {});

}  // namespace lanescope
