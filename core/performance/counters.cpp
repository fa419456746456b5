#include "core/performance/counters.h"

#include <map>

#include "core/base/ordered_work.h"
#include "core/lsc/trace_builder.h"
#include "core/performance/device_memory.h"
#include "core/performance/time_order.h"
#include "core/performance/work_reader.h"

namespace lanescope {
namespace {

class CounterWriter {
public:
    /// Of several values at one time, only the last is kept.
    void set(TrackId owner, const std::string& name, const char* unit, Time time, std::uint64_t value) {
        const auto [found, isNew] = m_counters.try_emplace({owner, name});
        Counter& counter = found->second;
        if (isNew) {
            Track track{.kind = TrackKind::Counter, .name = name};
            if (unit) track.properties[property::kUnit] = unit;
            counter.track = m_builder.addTrack(track);
            counter.name = m_builder.intern(name);
            m_owners.push_back(owner);
        } else if (time != counter.time) {
            store(counter);
        }
        counter.time = time;
        counter.value = value;
    }

    DerivedCounters finish(const std::stop_token& stop) {
        for (const auto& [key, counter] : m_counters) store(counter);
        return {m_builder.finishAndOpen(stop), m_owners};
    }

private:
    struct Counter {
        TrackId track{};
        StringId name{};
        Time time = 0;
        std::uint64_t value = 0;
    };

    void store(const Counter& counter) {
        m_builder.addEvent(counter.track,
                           makeSample(counter.time, counter.name, static_cast<double>(counter.value)));
    }

    TraceBuilder m_builder;
    std::map<std::pair<TrackId, std::string>, Counter> m_counters;
    std::vector<TrackId> m_owners;
};

void addQueueDepths(const Trace& trace, CounterWriter& counters, const std::stop_token& stop) {
    WorkReader reader(trace, {}, {stop, {}});
    runTogether(reader.preparations());
    TimeOrder order(trace);
    reader.forEachWork([&](const Work& work) {
        if (work.isTimed() && work.cause.isKnown()) order.add(work);
    });
    const std::string name = "Queue depth";
    std::map<TrackId, std::uint64_t> depths;
    order.visit(
        [&](TrackId device, Time time) { counters.set(device, name, nullptr, time, ++depths[device]); },
        [&](const TimedWork& work) {
            counters.set(work.device, name, nullptr, work.start, --depths[work.device]);
        },
        stop);
}

void addMemory(const Trace& trace, CounterWriter& counters, const std::stop_token& stop) {
    std::map<std::pair<TrackId, std::int64_t>, TrackId> devices;
    for (std::uint32_t number = 0; const Track& track : trace.tracks()) {
        const TrackId id{number++};
        // A framework's own count is better, and has its track already.
        if (deviceCountedBy(track)) return;
        if (track.kind == TrackKind::Device && track.parent)
            devices.emplace(std::pair(*track.parent, track.number), id);
    }
    const std::string name = "Device memory";
    const auto add = [&](TrackId process, std::int32_t device, Time time, std::uint64_t bytes) {
        if (const auto found = devices.find({process, device}); found != devices.end())
            return counters.set(found->second, name, property::kBytesUnit, time, bytes);
        counters.set(process, device < 0 ? name : "Memory of device " + std::to_string(device),
                     property::kBytesUnit, time, bytes);
    };
    forEachMemoryChange(trace, add, stop);
}

}  // namespace

DerivedCounters deriveCounters(const Trace& trace, const std::stop_token& stop) {
    CounterWriter counters;
    addQueueDepths(trace, counters, stop);
    addMemory(trace, counters, stop);
    return counters.finish(stop);
}

}  // namespace lanescope
