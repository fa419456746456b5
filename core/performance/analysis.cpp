#include "core/performance/analysis.h"

#include "core/base/ordered_work.h"
#include "core/performance/lacks.h"
#include "core/performance/time_order.h"
#include "core/performance/work_reader.h"
#include "core/performance/work_tracks.h"

namespace lanescope {
namespace {

/// The meters of one device.
class DeviceMeters {
public:
    DeviceMeters(TrackId device, TimeRange range, TimeRange active)
        : m_result{device}, m_time(range, active), m_idle(range), m_latency(range, active) {}

    /// In any order.
    void addInRange(const Work& work) {
        ++m_result.workCount;
        if (!work.isTimed()) {
            ++m_result.untimed;
            return;
        }
        if (!work.cause.isKnown()) ++m_result.uncalled;
        m_latency.addPhases(work);
    }

    void addCall(Time time) { m_latency.addCall(time); }
    void add(const HostBlock& block) { m_idle.add(block); }
    void add(const TimedWork& work) {
        const std::optional<Gap> gap = m_idle.add(work);
        if (hasFlag(work.flags, EventFlags::Untimed)) return;
        m_time.add({work.start, work.end}, work.workClass);
        m_patterns.add(work, gap);
        if (work.callStart != kNoTime) m_latency.add(work, work.callStart >= m_busyUntil);
        m_busyUntil = std::max(m_busyUntil, work.end);
    }

    DeviceAnalysis finish() && {
        m_result.time = std::move(m_time).finish();
        m_result.idle = std::move(m_idle).finish();
        m_result.latency = std::move(m_latency).finish();
        m_result.patterns = std::move(m_patterns).finish();
        return std::move(m_result);
    }

private:
    DeviceAnalysis m_result;
    DeviceTimeMeter m_time;
    IdleMeter m_idle;
    LatencyMeter m_latency;
    GapPatternMeter m_patterns;
    Time m_busyUntil = kMinTime;
};

void measureWork(const Trace& trace, WorkReader& reader, TimeRange asked, Analysis& analysis,
                 const Progress& ordering) {
    std::map<TrackId, DeviceMeters> devices;
    std::map<TrackId, std::vector<DeviceMeters*>> byProcess;
    CopyMeter copies(reader.kernelRange());
    ShapeMeter shapes;
    TimeOrder order(trace);
    std::uint64_t count = 0;
    reader.forEachWork([&](const Work& work) {
        ++count;
        const auto [device, isNew] =
            devices.try_emplace(work.device, work.device, analysis.range, analysis.active);
        if (isNew) byProcess[processOfTrack(trace, work.device)].push_back(&device->second);
        order.add(work);
        if (!asked.overlaps(work.event.start, work.event.end)) return;
        device->second.addInRange(work);
        if (!work.isTimed()) return;
        copies.add(work);
        shapes.add(work);
    });

    ExternalSorter<HostBlock>& blocks = reader.blocks();
    bool hasBlock = blocks.next();
    const auto addBlocksUntil = [&](Time time) {
        for (; hasBlock && blocks.record().end <= time; hasBlock = blocks.next()) {
            for (DeviceMeters* device : byProcess[blocks.record().process]) device->add(blocks.record());
        }
    };
    std::uint64_t done = 0;
    order.visit([&](TrackId device, Time call) { devices.at(device).addCall(call); },
                [&](const TimedWork& work) {
                    if (++done % kEventsPerReport == 0) ordering.reach(done, count);
                    addBlocksUntil(work.start);
                    devices.at(work.device).add(work);
                },
                ordering.stop());
    addBlocksUntil(kMaxTime);

    for (auto& [track, device] : devices) analysis.devices.push_back(std::move(device).finish());
    analysis.copies = copies.finish();
    analysis.shapes = shapes.finish(trace);
    analysis.ranges = std::move(reader.ranges()).finish();
}

}  // namespace

Analysis analyze(const Trace& trace, TimeRange range, const std::stop_token& stop,
                 const Progress::Listener& listener) {
    const Progress progress(stop, listener);
    Analysis analysis{.range = range.clippedTo(trace.totals().span), .isWhole = range == TimeRange{}};
    WorkReader reader(trace, range, progress.part(0, 0.75));
    runTogether(reader.preparations());
    analysis.active = reader.activeRange();

    using enum EventKind;
    const StatisticsQuery query{.kinds = {Kernel, Copy, Fill, Command, Call},
                                .range = range,
                                .plotted = analysis.active.length() > 0 ? analysis.active : analysis.range};
    runTogether({[&] { measureWork(trace, reader, range, analysis, progress.part(0.75, 0.95)); },
                 [&] {
                     analysis.names = computeStatistics(trace, query, stop);
                     analysis.memory = measureDeviceMemory(trace, analysis.range, stop);
                 }});
    analysis.advice = advise(trace, analysis);
    analysis.lacks = listLacks(trace, analysis);
    return analysis;
}

}  // namespace lanescope
