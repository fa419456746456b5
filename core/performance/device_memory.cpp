#include "core/performance/device_memory.h"

#include <map>
#include <queue>

#include "core/base/decimal.h"
#include "core/base/strings.h"
#include "core/trace/saturating.h"

namespace lanescope {
namespace {

using Owner = std::pair<TrackId, std::int32_t>;

class LevelMeter {
public:
    LevelMeter(Owner owner, TimeRange range)
        : m_memory{owner.first, owner.second, 0, range.begin, Series(range)} {}

    void set(Time time, std::uint64_t bytes) {
        // A level that lasts for no time still counts, since the memory was needed.
        const TimeRange held =
            TimeRange{m_since, std::max(time, m_since + 1)}.clippedTo(m_memory.bytes.range());
        m_memory.bytes.raise(held, static_cast<double>(m_level));
        if (held.length() > 0 && m_level > m_memory.peak) {
            m_memory.peak = m_level;
            m_memory.peakTime = held.begin;
        }
        m_since = time;
        m_level = bytes;
    }

    DeviceMemory finish(bool isOfFramework) {
        set(kMaxTime, 0);
        m_memory.isOfFramework = isOfFramework;
        return m_memory;
    }

private:
    DeviceMemory m_memory;
    Time m_since = kMinTime;
    std::uint64_t m_level = 0;
};

}  // namespace

std::optional<std::int32_t> deviceCountedBy(const Track& track) {
    if (track.kind != TrackKind::Counter || !track.parent || !track.name.starts_with("GPU "))
        return std::nullopt;
    std::string_view rest = std::string_view(track.name).substr(4);
    const std::optional<std::int64_t> device = parseInteger(takeUpTo(rest, ' '));
    if (!device || rest != "memory allocated") return std::nullopt;
    return static_cast<std::int32_t>(*device);
}

void forEachMemoryChange(const Trace& trace, const MemoryVisitor& visit, const std::stop_token& stop) {
    using Release = std::tuple<Time, Owner, std::uint64_t>;
    std::priority_queue<Release, std::vector<Release>, std::greater<>> releases;
    std::map<Owner, std::uint64_t> levels;
    const auto releaseUntil = [&](Time time) {
        for (; !releases.empty() && std::get<Time>(releases.top()) <= time; releases.pop()) {
            const auto& [freed, owner, size] = releases.top();
            std::uint64_t& level = levels[owner];
            visit(owner.first, owner.second, freed, level -= std::min(level, size));
        }
    };
    const auto add = [&](const AllocationLifetime& lifetime) {
        const Allocation& memory = lifetime.allocation;
        if (memory.parent != 0 || memory.kind == MemoryKind::Host || memory.kind == MemoryKind::Global)
            return;
        releaseUntil(lifetime.allocated);
        const Owner owner{lifetime.process, memory.device};
        addTo(levels[owner], memory.size);
        visit(owner.first, owner.second, lifetime.allocated, levels[owner]);
        if (lifetime.freed)
            releases.emplace(std::max(*lifetime.freed, lifetime.allocated), owner, memory.size);
    };
    trace.forEachAllocation(add, stop);
    releaseUntil(kMaxTime);
}

std::vector<DeviceMemory> measureDeviceMemory(const Trace& trace, TimeRange range,
                                              const std::stop_token& stop) {
    std::map<Owner, LevelMeter> allocated;
    const auto add = [&](TrackId process, std::int32_t device, Time time, std::uint64_t bytes) {
        const Owner owner{process, device};
        allocated.try_emplace(owner, owner, range).first->second.set(time, bytes);
    };
    forEachMemoryChange(trace, add, stop);
    std::map<Owner, DeviceMemory> found;
    for (auto& [owner, meter] : allocated) found.emplace(owner, meter.finish(false));

    for (std::uint32_t number = 0; const Track& track : trace.tracks()) {
        const TrackId id{number++};
        const std::optional<std::int32_t> device = deviceCountedBy(track);
        if (!device) continue;
        const Owner owner{*track.parent, *device};
        LevelMeter meter(owner, range);
        const auto earlier = trace.event({id, trace.countBefore(id, range.begin) - 1});
        const auto set = [&](const Event& sample) {
            const double bytes = sample.sampleValue();
            meter.set(sample.start, bytes > 0 && bytes < 1e18 ? static_cast<std::uint64_t>(bytes) : 0);
        };
        trace.forEachEvent(id, {earlier ? earlier->start : range.begin, range.end}, set, stop);
        found[owner] = meter.finish(true);
    }
    std::vector<DeviceMemory> all;
    for (auto& [owner, memory] : found) {
        if (memory.peak > 0) all.push_back(std::move(memory));
    }
    return all;
}

}  // namespace lanescope
