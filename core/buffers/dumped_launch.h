#pragma once

#include <stop_token>

#include "core/buffers/launch_buffers.h"
#include "core/trace/trace.h"

namespace lanescope {

/// Why a launch has no memory in the capture and how to get it, as a sentence. Empty if it has.
std::string whyNotDumped(const Trace& trace, std::uint64_t number, const std::optional<Dump>& dump);

/// Visits a region's bytes from `begin` to `end`, a chunk at most at a time. Without an output, `after` is
/// the same as `before`. Throws Error and Cancelled.
void forEachPiece(const Trace& trace, const DumpRegion& region, std::uint64_t begin, std::uint64_t end,
                  bool onlyChanged, const PieceVisitor& visit, const std::stop_token& stop = {});

/// A launch with its memory. The trace must outlive it.
struct DumpedLaunch {
    /// Throws Error if there is no such launch, or it was not dumped, or its dump is damaged.
    DumpedLaunch(const Trace& capture, std::uint64_t launchNumber, const ArgumentReader& reader,
                 const NamedTypes& named);

    const Kernel& kernel() const { return trace->kernel(launch.kernel); }
    const DumpRegion& regionOf(const LaunchBuffer& buffer) const { return regions[buffer.range.region]; }
    /// Whether the memory after it was saved.
    bool hasOutput() const;
    /// By its name, or its argument's number. Throws Error, with the names that there are.
    const LaunchBuffer& buffer(const std::string& name) const;

    const Trace* trace;
    std::uint64_t number;
    Launch launch;
    LaunchArguments arguments;
    std::vector<DumpRegion> regions;
    std::vector<LaunchBuffer> buffers;
};

/// Throws Error unless its contents have the size of its allocation.
void checkRegion(const DumpRegion& region);

}  // namespace lanescope
