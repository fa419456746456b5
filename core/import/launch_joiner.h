#pragma once

#include "core/base/progress.h"
#include "core/exchange/record.h"
#include "core/trace/external_sorter.h"

namespace lanescope {
class TraceBuilder;
}

namespace lanescope::import {

/// Makes a launch of each kernel. Launches count by the time of their call, which may stand anywhere in a
/// file, or nowhere: then the kernel's own start takes its place.
class LaunchJoiner {
public:
    void addCall(std::uint64_t correlation, Time start) { m_calls.add({correlation, start}); }
    void addKernel(const Event& event, KernelId kernel, TrackId stream, const Geometry& geometry) {
        m_kernels.add({event.correlation, event.part, kernel, event.start, stream, geometry});
    }

    /// Throws Error or Cancelled.
    void finish(TraceBuilder& builder, const Progress& progress);

private:
    struct Call {
        std::uint64_t correlation;
        Time start;

        friend auto operator<=>(const Call&, const Call&) = default;
    };

    struct Work {
        std::uint64_t correlation;
        std::uint32_t part;
        KernelId kernel;
        Time start;
        TrackId stream;
        Geometry geometry;

        bool operator<(const Work& other) const {
            return std::tie(correlation, part) < std::tie(other.correlation, other.part);
        }
    };

    ExternalSorter<Call> m_calls;
    ExternalSorter<Work> m_kernels;
};

}  // namespace lanescope::import
