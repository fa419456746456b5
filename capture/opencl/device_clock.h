#pragma once

// Moves a device's profiling times onto the capture's clock.
//
// Few drivers answer clGetDeviceAndHostTimer, and its host clock is not named. But every driver stamps a
// command as queued during the call that enqueues it, so each command is also a measurement of the clock.
// Where these show that the device reads one of the host's clocks, the conversion is exact. Otherwise it is
// the earliest that they allow, so that work is never shown before its call nor after the wait for it.

#include <array>
#include <cstdint>
#include <optional>

#include "core/trace/event.h"

namespace lanescope::opencl {

/// As the driver gives them. 0 stands for none.
struct DeviceTimes {
    std::uint64_t queued = 0;
    std::uint64_t submitted = 0;
    std::uint64_t started = 0;
    std::uint64_t ended = 0;
};

struct HostTimes {
    Time queued = 0;
    Time submitted = 0;
    Time started = 0;
    Time ended = 0;
};

/// What the host knows of a command by itself.
struct HostBounds {
    Time callBegan = 0;
    Time callEnded = 0;
    Time seenFinished = 0;
};

/// What to add to each of the host's other clocks to get the capture's.
using HostClockOffsets = std::array<Time, 3>;
HostClockOffsets measureHostClocks();

class DeviceClock {
public:
    /// Nothing if the times are impossible. `offsets` should be fresh, since the host's clocks drift too.
    std::optional<HostTimes> convert(const DeviceTimes& raw, const HostBounds& bounds,
                                     const HostClockOffsets& offsets);

private:
    /// The device's clock read `device` at some time between the two.
    struct Reading {
        std::uint64_t device = 0;
        Time earliest = 0;
        Time latest = 0;

        Time width() const { return latest - earliest; }
    };

    std::optional<HostTimes> byHostClock(const DeviceTimes& raw, const HostBounds& bounds,
                                         const HostClockOffsets& offsets) const;
    std::optional<HostTimes> byReadings(const DeviceTimes& raw, const HostBounds& bounds);
    Time predict(std::uint64_t device) const;
    void learnRate(const Reading& reading);

    /// A bit for each of the host's clocks that the device may be reading.
    unsigned m_hostClocks = 0b111;
    /// The reading that last moved the estimate.
    std::optional<Reading> m_anchor;
    /// By how much the host's clock is the faster.
    double m_rate = 0;
    /// The sharpest readings of an earlier period and of this one.
    std::optional<Reading> m_earlier;
    std::optional<Reading> m_recent;
    Time m_periodBegan = 0;
};

}  // namespace lanescope::opencl
