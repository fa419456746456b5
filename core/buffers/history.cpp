#include "core/buffers/history.h"

#include <algorithm>

#include "core/buffers/memory_sweep.h"

namespace lanescope {
namespace {

using Extent = MemorySweep::Extent;

class HistoryReader {
public:
    HistoryReader(const DumpedLaunch& launch, const LaunchBuffer& buffer, const std::stop_token& stop)
        : m_trace(*launch.trace),
          m_reader(m_trace),
          m_process(processOf(m_trace, launch.launch.stream)),
          m_stop(stop) {
        const Allocation& allocation = launch.regionOf(buffer).allocation;
        // A variable is known to the capture's table only if the host has looked it up.
        m_variable = allocation.kind == MemoryKind::Global ? allocation.address : 0;
        MemorySweep sweep(m_trace, stop);
        sweep.run([](const MemoryTransfer&) {},
                  [&](std::uint64_t number, const Launch&) {
                      if (number == launch.number)
                          m_extent = sweep.extentOf(m_process,
                                                    {allocation.address, buffer.range.origin, buffer.size()});
                      return number < launch.number;
                  });
    }

    std::vector<BufferChange> read() {
        MemorySweep sweep(m_trace, m_stop);
        sweep.run([&](const MemoryTransfer& transfer) { addTransfer(sweep, transfer); },
                  [&](std::uint64_t number, const Launch& launch) {
                      if (processOf(m_trace, launch.stream) == m_process) addLaunch(sweep, number, launch);
                      return true;
                  });
        return std::move(m_changes);
    }

private:
    /// The buffer's bytes among those of `other`, counted from its start.
    std::optional<Extent> overlap(const std::optional<Extent>& other) const {
        if (!m_extent || !other || other->allocation != m_extent->allocation) return std::nullopt;
        const std::uint64_t begin = std::max(other->begin, m_extent->begin);
        const std::uint64_t end = std::min(other->end, m_extent->end);
        return begin < end ? std::optional(Extent{0, begin - other->begin, end - other->begin})
                           : std::nullopt;
    }

    std::optional<Extent> partOf(const MemorySweep& sweep, const Allocation& allocation) const {
        if (m_variable != 0 && allocation.address == m_variable) return Extent{0, 0, allocation.size};
        return overlap(sweep.extentOf(m_process, {allocation.address, 0, allocation.size}));
    }

    void addTransfer(const MemorySweep& sweep, const MemoryTransfer& transfer) {
        if (transfer.failed || transfer.process != m_process) return;
        const std::optional<Extent> part = overlap(sweep.extentOf(m_process, transfer.written));
        const std::optional<PlacedEvent> call = part ? m_trace.event(transfer.call) : std::nullopt;
        if (!call) return;
        const std::string_view name = m_trace.text(call->name);
        // One that was captured into a graph did nothing at the time.
        if (call->correlation == 0 && name.ends_with("Async")) return;
        const bool isExact =
            (transfer.written.size || name.starts_with("clCreate")) && !name.starts_with("clEnqueueMap");
        m_changes.push_back({.time = call->start,
                             .call = transfer.call,
                             .name = std::string(name),
                             .bytes = isExact ? std::optional(part->end - part->begin) : std::nullopt});
    }

    void addLaunch(const MemorySweep& sweep, std::uint64_t number, const Launch& launch) {
        BufferChange change{
            .time = launch.callTime, .launch = number, .name = m_trace.kernel(launch.kernel).name};
        const std::optional<Dump> dump = m_trace.dumpCount() > 0 ? m_trace.dumpOf(launch) : std::nullopt;
        if (!dump || !dump->skipped.empty() || (!dump->regions.empty() && !dump->regions.front().after)) {
            if (mayWrite(sweep, launch)) m_changes.push_back(std::move(change));
            return;
        }
        std::uint64_t changed = 0;
        std::pair<std::size_t, std::uint64_t> first;
        for (std::size_t region = 0; region < dump->regions.size(); ++region) {
            const std::optional<Extent> part = partOf(sweep, dump->regions[region].allocation);
            if (!part) continue;
            const auto count = [&](std::uint64_t offset, ByteView before, ByteView after) {
                const auto differing = std::ranges::mismatch(before, after).in1 - before.begin();
                if (changed == 0) first = {region, offset + static_cast<std::uint64_t>(differing)};
                for (std::size_t i = 0; i < after.size(); ++i) changed += before[i] != after[i] ? 1 : 0;
                return true;
            };
            forEachPiece(m_trace, dump->regions[region], part->begin, part->end, true, count, m_stop);
        }
        if (changed == 0) return;
        change.bytes = changed;
        const auto buffers = listBuffers(launch, m_reader.read(launch), change.name, dump->regions, {});
        if (const LaunchBuffer* buffer = bufferAt(buffers, first.first, first.second))
            change.buffer = buffer->name;
        m_changes.push_back(std::move(change));
    }

    /// Whether it has a pointer into the buffer that is not to const.
    bool mayWrite(const MemorySweep& sweep, const Launch& launch) const {
        if (std::ranges::none_of(launch.allocations,
                                 [&](const Allocation& it) { return partOf(sweep, it).has_value(); }))
            return false;
        std::vector<DumpRegion> regions;
        regions.reserve(launch.allocations.size());
        for (const Allocation& allocation : launch.allocations) regions.push_back({allocation});
        return std::ranges::any_of(
            listBuffers(launch, m_reader.read(launch), "", regions, {}), [&](const LaunchBuffer& it) {
                const std::optional<Extent> part = partOf(sweep, regions[it.range.region].allocation);
                return it.argument && !it.isConst && part && it.range.origin >= part->begin &&
                       it.range.origin < part->end;
            });
    }

    const Trace& m_trace;
    ArgumentReader m_reader;
    TrackId m_process;
    std::stop_token m_stop;
    std::optional<Extent> m_extent;
    std::uint64_t m_variable = 0;
    std::vector<BufferChange> m_changes;
};

}  // namespace

std::vector<BufferChange> historyOf(const DumpedLaunch& launch, const LaunchBuffer& buffer,
                                    const std::stop_token& stop) {
    return HistoryReader(launch, buffer, stop).read();
}

}  // namespace lanescope
