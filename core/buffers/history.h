#pragma once

#include "core/buffers/dumped_launch.h"

namespace lanescope {

/// A launch or a call that changed a buffer.
struct BufferChange {
    Time time = 0;
    /// One of these two.
    std::optional<std::uint64_t> launch;
    std::optional<EventId> call;
    /// The kernel's or the call's.
    std::string name;
    /// How many of the buffer's bytes it changed, or wrote over. Absent if it only may have changed them.
    std::optional<std::uint64_t> bytes;
    /// What a dumped launch calls the buffer.
    std::string buffer;
};

/// By time, over the whole life of its allocation. Throws Error and Cancelled.
std::vector<BufferChange> historyOf(const DumpedLaunch& launch, const LaunchBuffer& buffer,
                                    const std::stop_token& stop = {});

}  // namespace lanescope
