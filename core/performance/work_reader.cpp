#include "core/performance/work_reader.h"

#include "core/base/strings.h"
#include "core/performance/host_walk.h"
#include "core/performance/kernel_catalog.h"
#include "core/performance/name_meanings.h"
#include "core/performance/pinned_memory.h"
#include "core/performance/work_fields.h"
#include "core/performance/work_tracks.h"
#include "core/trace/catalog.h"
#include "core/trace/saturating.h"

namespace lanescope {
namespace {

constexpr std::uint32_t kUnknown = KernelNeeds::kUnknown;
constexpr std::size_t kMostNeeds = 1 << 18;
/// An asynchronous copy's call that takes longer, and outlasts its copy, has waited for it.
constexpr Time kLongestAsyncCall = 50'000;
constexpr double kShareOfPreparing = 0.6;

/// Works something out once for each name.
template <typename Meaning>
class ByName {
public:
    explicit ByName(const Trace& trace) : m_known(trace.catalog().strings.size()) {}

    template <typename Find>
    Meaning of(StringId name, Find find) {
        if (toNumber(name) >= m_known.size()) return find();
        std::optional<Meaning>& known = m_known[toNumber(name)];
        return known ? *known : known.emplace(find());
    }

private:
    std::vector<std::optional<Meaning>> m_known;
};

/// It takes the range to have as many of them among its events as the whole trace has.
double estimateCallsAndWork(const Trace& trace, TimeRange range) {
    double wanted = 0;
    for (const NameTotals& totals : trace.totals().byName) {
        if (totals.kind == EventKind::Call || isDeviceWork(totals.kind))
            wanted += static_cast<double>(totals.count);
    }
    if (range == TimeRange{}) return wanted;
    std::uint64_t inRange = 0;
    for (std::uint32_t number = 0; number < trace.tracks().size(); ++number)
        inRange +=
            trace.countBefore(TrackId{number}, range.end) - trace.countBefore(TrackId{number}, range.begin);
    return wanted * shareOf(inRange, trace.eventCount());
}

std::uint32_t clamped(std::uint64_t number) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(number, kUnknown));
}

/// Fills in what the event's own fields did not give.
void completeNeeds(KernelNeeds& needs, const KernelNeeds& ofKernel, std::uint32_t dynamicLds) {
    for (const auto need : {&KernelNeeds::registers, &KernelNeeds::scalarRegisters, &KernelNeeds::lds,
                            &KernelNeeds::privateBytes, &KernelNeeds::spills, &KernelNeeds::waveSize}) {
        if (needs.*need == kUnknown) needs.*need = ofKernel.*need;
    }
    needs.lds = saturatingAdd(needs.lds, dynamicLds);
}

}  // namespace

WorkReader::WorkReader(const Trace& trace, TimeRange range, Progress progress)
    : m_trace(trace),
      m_range(range),
      m_progress(std::move(progress)),
      m_workRange(range),
      m_callRange(range) {
    for (std::uint32_t number = 0; number < trace.tracks().size(); ++number) {
        if (holdsWork(trace, TrackId{number})) m_workTracks.push_back(TrackId{number});
    }
    if (range != TimeRange{}) findBounds();
    m_toRead = estimateCallsAndWork(trace, m_workRange);
}

void WorkReader::countRead(std::uint64_t& own) {
    if (++own % kEventsPerReport != 0) return;
    const std::scoped_lock lock(m_readMutex);
    m_read += kEventsPerReport;
    m_progress.part(0, kShareOfPreparing).reach(shareOf(m_read, m_toRead));
}

/// A gap at an edge of the range has its cause outside it, and work in the range may have been queued before.
void WorkReader::findBounds() {
    std::map<TrackId, TimeRange> around;
    for (const TrackId track : m_workTracks) {
        TimeRange& device = around[deviceOfTrack(m_trace, track)];
        if (const auto previous = m_trace.event({track, m_trace.countBefore(track, m_range.begin) - 1}))
            device.begin = std::max(device.begin, previous->end - 1);
        if (const auto next = m_trace.event({track, m_trace.countBefore(track, m_range.end)}))
            device.end = std::min(device.end, next->start + 1);
    }
    for (const auto& [device, range] : around) {
        if (range.begin > kMinTime) m_workRange.begin = std::min(m_workRange.begin, range.begin);
        if (range.end < kMaxTime) m_workRange.end = std::max(m_workRange.end, range.end);
    }
    m_callRange = m_workRange;
    // Calls and their work are in about the same order, so the work at each edge of a track tells.
    constexpr std::uint64_t kAskedAtEdge = 8;
    for (const TrackId track : m_workTracks) {
        const auto widen = [&](const PlacedEvent& work) {
            const auto call =
                m_workRange.overlaps(work.start, work.end) ? m_trace.callOf(work) : std::nullopt;
            if (call)
                m_callRange = {std::min(m_callRange.begin, call->start),
                               std::max(m_callRange.end, call->start + 1)};
        };
        m_trace.forEachEvent(track, {m_workRange.begin, m_workRange.begin + 1}, widen, m_progress.stop());
        const std::uint64_t end = m_trace.countBefore(track, m_workRange.end);
        for (const std::uint64_t first :
             {m_trace.countBefore(track, m_workRange.begin), end - std::min(end, kAskedAtEdge)})
            std::ranges::for_each(m_trace.eventsFrom({track, first}, kAskedAtEdge), widen);
    }
}

std::vector<std::function<void()>> WorkReader::preparations() {
    return {[this] { readDevices(); }, [this] { readHost(); }, [this] { readLaunches(); }};
}

void WorkReader::readDevices() {
    const WorkFields fields(m_trace);
    std::map<KernelNeeds, std::uint32_t> numbers{{KernelNeeds{}, 0}};
    std::uint32_t lastNumber = 0;
    std::uint64_t read = 0;
    const auto add = [&](const PlacedEvent& event, std::span<const Value> values) {
        if (!isDeviceWork(event.kind)) return;
        countRead(read);
        Work work{event};
        fields.read(values, work);
        if (work.needs != m_needs[lastNumber]) {
            const auto [known, isNew] =
                numbers.emplace(m_needs.size() < kMostNeeds ? work.needs : KernelNeeds{},
                                static_cast<std::uint32_t>(m_needs.size()));
            if (isNew) m_needs.push_back(work.needs);
            lastNumber = known->second;
        }
        m_records.add({event, event.id, work.queued, work.submitted, lastNumber, work.hostMemory});
        if (event.kind == EventKind::Kernel)
            m_kernelRange = {std::min(m_kernelRange.begin, event.start),
                             std::max(m_kernelRange.end, event.start)};
        if (work.isTimed() && m_range.overlaps(event.start, event.end))
            m_active = {std::min(m_active.begin, event.start), std::max(m_active.end, event.end)};
    };
    for (const TrackId track : m_workTracks) {
        if (fields.hasAny()) {
            m_trace.forEachEventWithValues(track, m_workRange, add, m_progress.stop());
        } else {
            m_trace.forEachEvent(
                track, m_workRange, [&](const PlacedEvent& event) { add(event, {}); }, m_progress.stop());
        }
    }
    if (m_active.begin > m_active.end) m_active = {0, 0};
}

void WorkReader::readHost() {
    const PinnedMemory pinned(m_trace, m_progress.stop());
    ByName<CallRole> roles(m_trace);
    std::optional<TrackId> thread;
    TrackId process{};
    // The driver's calls within the runtime's are not counted again.
    Time blockedUntil = kMinTime;
    std::uint64_t read = 0;
    const auto add = [&](const PlacedEvent& call, RangeContext context) {
        countRead(read);
        if (std::exchange(thread, call.id.track) != call.id.track) {
            process = processOfTrack(m_trace, call.id.track);
            blockedUntil = kMinTime;
        }
        if (call.kind == EventKind::Pause)
            return m_blocks.add({call.start, call.end, process, call.name, HostBlock::Kind::Pause});
        const CallRole role = roles.of(call.name, [&] { return roleOfCall(m_trace.text(call.name)); });
        const bool isBlock =
            role == CallRole::Synchronise || role == CallRole::BlockingCopy || role == CallRole::Allocation;
        if (isBlock && call.end > blockedUntil) {
            m_blocks.add(
                {call.start, call.end, process, call.name,
                 role == CallRole::Allocation ? HostBlock::Kind::Allocation : HostBlock::Kind::Synchronise});
            blockedUntil = call.end;
        }
        if (call.correlation == 0) return;
        const bool copies = role == CallRole::BlockingCopy || role == CallRole::AsyncCopy;
        m_calls.add({call.correlation,
                     {call.start, call.end, call.name, context},
                     process,
                     copies ? pinned.sidesOf(call, process) : std::array<HostMemory, 2>{},
                     isBlock});
    };
    walkHost(m_trace, m_callRange, m_range, m_ranges, add, m_progress.stop());
}

void WorkReader::readLaunches() {
    const auto add = [&](const Launch& launch) {
        const std::uint64_t size = launch.block.volume();
        m_shapes.add({{launch.correlation, launch.part},
                      launch.kernel,
                      size == 0 ? kUnknown : clamped(size),
                      launch.dynamicLds,
                      launch.grid.volume()});
    };
    m_trace.forEachLaunch(m_callRange, add, m_progress.stop());
}

void WorkReader::addCause(const Call& call, Work& work) {
    work.cause = call.cause;
    if (work.event.kind == EventKind::Kernel) return;
    if (work.hostMemory == HostMemory::Unknown && work.event.direction == CopyDirection::HostToDevice)
        work.hostMemory = call.sides[0];
    if (work.hostMemory == HostMemory::Unknown && work.event.direction == CopyDirection::DeviceToHost)
        work.hostMemory = call.sides[1];
    // Only the times tell of OpenCL's blocking commands, and of asynchronous copies that were not.
    const std::string_view name = m_trace.text(call.cause.name);
    if (!call.isBlock && work.isTimed() && call.cause.end >= work.event.end &&
        (name.starts_with("clEnqueue") ||
         (roleOfCall(name) == CallRole::AsyncCopy && call.cause.end - call.cause.start > kLongestAsyncCall)))
        m_blocks.add(
            {call.cause.start, call.cause.end, call.process, call.cause.name, HostBlock::Kind::Synchronise});
}

void WorkReader::forEachWork(const std::function<void(const Work&)>& visit) {
    KernelCatalog kernels(m_trace);
    ByName<WorkClass> classes(m_trace);
    std::vector<TrackId> devices(m_trace.tracks().size());
    for (const TrackId track : m_workTracks) devices[toNumber(track)] = deviceOfTrack(m_trace, track);
    bool hasCall = m_calls.next();
    bool hasShape = m_shapes.next();
    const Progress joining = m_progress.part(kShareOfPreparing, 1);
    for (std::uint64_t done = 0; m_records.next(); ++done) {
        if (done % kEventsPerReport == 0) joining.reach(done, m_records.size());
        const Record& record = m_records.record();
        const Event& event = record.event;
        const auto classify = [&] { return classOfWork(event.kind, m_trace.text(event.name)); };
        Work work{
            .event = event,
            .id = record.id,
            .device = devices[toNumber(record.id.track)],
            .workClass = event.kind == EventKind::Kernel ? classes.of(event.name, classify) : classify(),
            .hostMemory = record.hostMemory,
            .queued = record.queued,
            .submitted = record.submitted,
            .needs = m_needs[record.needs]};
        if (event.kind == EventKind::Copy) {
            // PyTorch says it in the name.
            if (contains(m_trace.text(event.name), "Pinned")) work.hostMemory = HostMemory::Pinned;
            if (contains(m_trace.text(event.name), "Pageable")) work.hostMemory = HostMemory::Pageable;
        }
        while (hasCall && m_calls.record().correlation < event.correlation) hasCall = m_calls.next();
        if (hasCall && m_calls.record().correlation == event.correlation) {
            addCause(m_calls.record(), work);
        } else if (record.queued != kNoTime) {
            work.cause = {record.queued, record.queued};
        }
        while (hasShape && m_shapes.record().key < record.key()) hasShape = m_shapes.next();
        if (event.kind == EventKind::Kernel && hasShape && m_shapes.record().key == record.key()) {
            const Shape& shape = m_shapes.record();
            completeNeeds(work.needs, kernels.needsOf(shape.kernel), shape.dynamicLds);
            work.needs.groupSize = shape.groupSize;
            work.groups = shape.groups;
        }
        if (work.isTimed() && m_range.overlaps(event.start, event.end)) m_ranges.addWork(work);
        visit(work);
    }
}

}  // namespace lanescope
