#pragma once

#include <map>
#include <vector>

#include "core/performance/work.h"

namespace lanescope {

/// The timed copies of one direction, kind of host memory and class of size.
struct CopyClass {
    CopyDirection direction = CopyDirection::Unknown;
    HostMemory hostMemory = HostMemory::Unknown;
    /// A power of four: their sizes are from this up to four times as much. 0 for copies of unknown size.
    std::uint64_t leastBytes = 0;
    std::uint64_t count = 0;
    /// Of those, the ones that start between the first kernel and the last.
    std::uint64_t countInLoop = 0;
    std::uint64_t bytes = 0;
    Time time = 0;
    /// In bytes a second, that of the fastest.
    double bestRate = 0;
    /// The longest.
    EventId example;
    Time exampleDuration = -1;

    double rate() const { return shareOf(bytes, time) * 1e9; }
};

class CopyMeter {
public:
    explicit CopyMeter(TimeRange kernels) : m_kernels(kernels) {}

    /// Takes any work, and keeps the copies.
    void add(const Work& work);
    /// By direction, host memory and size.
    std::vector<CopyClass> finish() const;

private:
    TimeRange m_kernels;
    std::map<std::tuple<CopyDirection, HostMemory, std::uint64_t>, CopyClass> m_classes;
};

}  // namespace lanescope
