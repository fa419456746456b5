#include "capture/hip/event_timer.h"

#include <cmath>
#include <deque>
#include <map>

#include "capture/guest/process.h"
#include "capture/hip/devices.h"
#include "capture/hip/streams.h"
#include "capture/hip/timing.h"
#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

/// Differences are 32-bit floats, whose step at this distance is 60 ns.
constexpr Time kAnchorLifetime = 1'000'000'000;

struct Interval {
    EventStart start;
    Handle end;
    Ticket ticket;
    EventKind kind;
    Backlog backlog;
};

struct DeviceEvents {
    std::vector<Handle> spare;
    /// By stream, in the order in which they finish.
    std::map<std::uint32_t, std::deque<Interval>> running;
    Handle anchor = nullptr;
    Time anchorTime = 0;
};

/// It has a lock of its own, which is held across calls to the runtime that do not wait.
struct Timer {
    std::mutex mutex;
    std::map<int, DeviceEvents> devices;
};

bool mayUseEvents() {
    return timingSource() == TimingSource::Events && !isAnyStreamCapturing();
}

std::optional<Time> elapsed(Handle from, Handle to) {
    float milliseconds = 0;
    if (from != to && real::hipEventElapsedTime(&milliseconds, from, to) != kSuccess) return std::nullopt;
    return std::llround(double{milliseconds} * 1e6);
}

void finishInterval(DeviceEvents& device, const Interval& interval) {
    if (!device.anchor) {
        device.anchor = interval.start.event;
        device.anchorTime = interval.start.queuedAt;
    }
    spool::ActivityRecord activity{.ticket = interval.ticket, .kind = interval.kind};
    const std::optional<Time> offset = elapsed(device.anchor, interval.start.event);
    const std::optional<Time> duration = elapsed(interval.start.event, interval.end);
    if (offset && duration) {
        device.anchorTime = std::max(device.anchorTime, interval.start.queuedAt - *offset);
        activity.start = device.anchorTime + *offset;
        activity.end = activity.start + *duration;
        if (*offset > kAnchorLifetime) {
            device.spare.push_back(std::exchange(device.anchor, interval.start.event));
            device.anchorTime = activity.start;
        }
    }
    spool::store(activity, spool::now());
    noteArrived(interval.backlog);
    if (interval.start.event != device.anchor) device.spare.push_back(interval.start.event);
    device.spare.push_back(interval.end);
}

void collect(DeviceEvents& device, std::deque<Interval>& intervals) {
    for (; !intervals.empty() && real::hipEventQuery(intervals.front().end) != kNotReady;
         intervals.pop_front()) {
        finishInterval(device, intervals.front());
    }
}

/// Null if that fails.
Handle recordEvent(OwnCalls& own, const Stream& stream) {
    auto& timer = guest::immortal<Timer>();
    Handle event = nullptr;
    {
        const std::lock_guard lock(timer.mutex);
        DeviceEvents& device = timer.devices[stream.device];
        if (device.spare.empty()) collect(device, device.running[stream.id]);
        if (!device.spare.empty()) {
            event = device.spare.back();
            device.spare.pop_back();
        }
    }
    if (!event) {
        own.useDevice(stream.device);
        if (real::hipEventCreate(&event) != kSuccess) return nullptr;
    }
    if (real::hipEventRecord(event, stream.handle) == kSuccess) return event;
    cancelEventTimer({event}, stream);
    return nullptr;
}

}  // namespace

EventStart startEventTimer(const Stream& stream) {
    if (!mayUseEvents()) return {};
    OwnCalls own;
    const Time queuedAt = spool::now();
    return {recordEvent(own, stream), queuedAt};
}

bool stopEventTimer(const EventStart& start, const Stream& stream, Correlation correlation, EventKind kind) {
    if (!start.event) return false;
    OwnCalls own;
    const Handle end = recordEvent(own, stream);
    if (!end) {
        cancelEventTimer(start, stream);
        return false;
    }
    auto& timer = guest::immortal<Timer>();
    const std::lock_guard lock(timer.mutex);
    timer.devices[stream.device].running[stream.id].push_back(
        {start, end, correlation.ticket(), kind, correlation.backlog()});
    return true;
}

void cancelEventTimer(const EventStart& start, const Stream& stream) {
    if (!start.event) return;
    auto& timer = guest::immortal<Timer>();
    const std::lock_guard lock(timer.mutex);
    timer.devices[stream.device].spare.push_back(start.event);
}

void collectEventTimes() {
    if (!mayUseEvents()) return;
    const OwnCalls own;
    auto& timer = guest::immortal<Timer>();
    const std::lock_guard lock(timer.mutex);
    for (auto& [ordinal, device] : timer.devices) {
        for (auto& [stream, intervals] : device.running) collect(device, intervals);
        std::erase_if(device.running, [](const auto& entry) { return entry.second.empty(); });
    }
}

void ResetDevice::before(Call&) {
    const int device = currentDevice();
    collectEventTimes();
    auto& timer = guest::immortal<Timer>();
    const std::lock_guard lock(timer.mutex);
    timer.devices.erase(device);
}

}  // namespace lanescope::hip
