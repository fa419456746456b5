#pragma once

// Follows a capture while it is being recorded. It only reads, and holds no lock.
//
// Each snapshot is a Trace like any other, and stays valid however the file grows. Tracks, names and kernels
// keep their ids from one to the next, and in the finished file. Positions, rows and launch numbers can
// shift, since records come out of order.
//
// What needs the whole capture is left to the finished file: Totals::busy is 0, a launch whose kernel has not
// run yet is not counted, and Trace::dumpCount() includes dumps that a later one replaced.

#include <filesystem>
#include <memory>
#include <stop_token>

#include "core/trace/trace.h"

namespace lanescope {

/// One thread uses it at a time.
class LiveReader {
public:
    /// Null unless `partial` is an .lsc file that this release reads, with its first section written.
    static std::unique_ptr<LiveReader> open(const std::filesystem::path& partial);
    ~LiveReader();

    /// Takes in what was written since the last call, and gives null if that changes nothing. The cost
    /// follows what is new, plus a copy of the definitions. Throws Error or Cancelled; do not call it again
    /// then.
    std::shared_ptr<const Trace> update(const std::stop_token& stop = {});
    /// False if the last update() left part of a long backlog to the next.
    bool isCaughtUp() const;
    /// Whether records that came far out of order wait for later updates.
    bool hasLateRecords() const;

    /// Whether a builder holds the file. The test takes a shared lock for a moment if none does.
    bool isBeingWritten() const;
    /// The finished capture if the file has become that, or else the partial file.
    std::filesystem::path currentPath() const;

private:
    class Impl;

    explicit LiveReader(std::unique_ptr<Impl> impl);

    std::unique_ptr<Impl> m_impl;
};

/// Where a recording to `output` grows.
std::filesystem::path partialPathOf(const std::filesystem::path& output);

}  // namespace lanescope
