#pragma once

// Where the time went on one device.

#include <array>

#include "core/analysis/series.h"
#include "core/performance/work.h"

namespace lanescope {

/// All times are lengths of unions, cut to the range, so none exceeds it.
struct DeviceTime {
    struct OfClass {
        /// While any such work ran.
        Time busy = 0;
        /// While it ran, and nothing of a class before it did. These add up to DeviceTime::busy.
        Time exposed = 0;
        /// The share of each stretch that `exposed` covers.
        Series overTime;
    };

    /// By WorkClass.
    std::array<OfClass, kWorkClassCount> classes;
    Time busy = 0;
    /// While work of two classes or more ran.
    Time overlap = 0;

    const OfClass& of(WorkClass workClass) const { return classes[toNumber(workClass)]; }
};

class DeviceTimeMeter {
public:
    /// `plotted` is the range of the series.
    DeviceTimeMeter(TimeRange range, TimeRange plotted);

    /// In the order of their starts.
    void add(TimeRange work, WorkClass workClass);
    DeviceTime finish() &&;

private:
    void advanceTo(Time time);

    TimeRange m_range;
    DeviceTime m_time;
    /// All before this is counted. From here on, each class runs without a break until its end.
    Time m_counted = kMinTime;
    std::array<Time, kWorkClassCount> m_ends{kMinTime, kMinTime, kMinTime, kMinTime};
};

}  // namespace lanescope
