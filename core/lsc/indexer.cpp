#include "core/lsc/indexer.h"

#include <algorithm>
#include <unordered_map>

#include "core/lsc/block_merge.h"
#include "core/lsc/tree_writer.h"

namespace lanescope::lsc {
namespace {

/// Totals by kind and name. Past the limit, further names share the empty one.
class NameTally {
public:
    NameTotals& of(EventKind kind, StringId name) {
        constexpr std::size_t kRoomForKinds = 256;
        const std::uint64_t key = std::uint64_t{toNumber(kind)} << 32 | toNumber(name);
        if (const auto found = m_totals.find(key); found != m_totals.end()) return found->second;
        if (m_totals.size() + kRoomForKinds >= kMaxNameTotals && name != StringId::Empty)
            return of(kind, StringId::Empty);
        return m_totals[key] = {kind, name};
    }

    std::vector<NameTotals> sorted() const {
        std::vector<NameTotals> all;
        all.reserve(m_totals.size());
        for (const auto& [key, totals] : m_totals) all.push_back(totals);
        std::ranges::sort(all, {},
                          [](const NameTotals& totals) { return std::pair(totals.kind, totals.name); });
        return all;
    }

private:
    std::unordered_map<std::uint64_t, NameTotals> m_totals;
};

/// The length of the union of ranges that come in any order, but for a bound on the starts still to come.
class Union {
public:
    /// `ranges` are ordered by their beginnings.
    void add(std::vector<TimeRange> ranges) {
        if (ranges.empty()) return;
        std::ranges::reverse(ranges);
        m_lists.push_back(std::move(ranges));
        std::push_heap(m_lists.begin(), m_lists.end(), beginsLater);
    }

    /// No range added from now on begins before `time`.
    void settle(Time time) {
        while (!m_lists.empty() && m_lists.front().back().begin <= time) {
            std::pop_heap(m_lists.begin(), m_lists.end(), beginsLater);
            const TimeRange range = m_lists.back().back();
            m_length += std::max(range.end - std::max(range.begin, m_coveredUpTo), Time{0});
            m_coveredUpTo = std::max(m_coveredUpTo, range.end);
            m_lists.back().pop_back();
            if (m_lists.back().empty()) {
                m_lists.pop_back();
            } else {
                std::push_heap(m_lists.begin(), m_lists.end(), beginsLater);
            }
        }
    }

    Time length() const { return m_length; }

private:
    static bool beginsLater(const std::vector<TimeRange>& a, const std::vector<TimeRange>& b) {
        return a.back().begin > b.back().begin;
    }

    std::vector<std::vector<TimeRange>> m_lists;
    Time m_coveredUpTo = kMinTime;
    Time m_length = 0;
};

class Indexer {
public:
    Indexer(const SectionFile& file, SectionFile& out, const std::stop_token& stop)
        : m_file(file), m_out(out), m_stop(stop) {}

    void addSequence(SequenceKey key, const std::vector<BlockInfo>& written) {
        const bool tangled = overlapDepth(written) > kMaxOverlap;
        const SectionFile& source = tangled ? m_out : m_file;
        const std::vector<BlockInfo> blocks =
            tangled ? writeSortedCopy(m_file, written, key, m_out, m_stop) : written;

        TreeWriter tree(m_out, key, blocks);
        bool hasDeviceWork = false;
        const auto visit = [&](const Run& run) {
            tree.add(run);
            for (const Event& event : run.events) {
                count(key, event);
                hasDeviceWork = hasDeviceWork || isDeviceWork(event.kind);
            }
        };
        mergeBlocks(source, blocks, BlockPart::Events, visit, m_stop);
        sequenceOf(key) = tree.finish();
        if (!hasDeviceWork || !isTrack(key)) return;
        for (const BlockInfo& block : blocks)
            m_deviceBlocks.push_back({block.first.start, block.offset, &source});
    }

    Index finish() {
        for (const NameTotals& launched : m_launches.sorted()) {
            NameTotals& kernel = m_names.of(EventKind::Kernel, launched.name);
            const std::uint64_t withoutEvent = launched.count - std::min(launched.count, kernel.count);
            kernel.count += withoutEvent;
            kernel.untimed += withoutEvent;
        }
        m_index.totals = {m_names.sorted(), m_span.begin <= m_span.end ? m_span : TimeRange{0, 0},
                          busyTime()};
        return std::move(m_index);
    }

private:
    struct DeviceBlock {
        Time firstStart;
        std::uint64_t offset;
        const SectionFile* file;
    };

    Sequence& sequenceOf(SequenceKey key) {
        if (key == SequenceKey::Launches) return m_index.launches;
        if (key == SequenceKey::Allocations) return m_index.allocations;
        if (key == SequenceKey::Dumps) return m_index.dumps;
        m_index.tracks.resize(std::max<std::size_t>(m_index.tracks.size(), toNumber(key) + 1));
        return m_index.tracks[toNumber(key)];
    }

    void count(SequenceKey key, const Event& event) {
        if (isTrack(key)) {
            m_names.of(event.kind, event.name).add(event);
            if (!event.has(EventFlags::Untimed))
                m_span = {std::min(m_span.begin, event.start), std::max(m_span.end, event.end)};
        } else if (key == SequenceKey::Launches) {
            ++m_launches.of(EventKind::Kernel, event.name).count;
        } else if (key == SequenceKey::Dumps) {
            if (m_index.dumpCount == 0 || comesBefore(m_lastDump, event)) ++m_index.dumpCount;
            m_lastDump = event;
        }
    }

    /// The union runs across tracks, so it takes a second pass, over their blocks by time.
    Time busyTime() {
        std::ranges::sort(m_deviceBlocks, {}, &DeviceBlock::firstStart);
        Union busy;
        for (const DeviceBlock& block : m_deviceBlocks) {
            if (m_stop.stop_requested()) throw Cancelled();
            busy.settle(block.firstStart);
            std::vector<TimeRange> ranges;
            for (const Event& event : Batch::decodeEvents(block.file->read(block.offset).payload)) {
                if (isDeviceWork(event.kind) && !event.has(EventFlags::Untimed))
                    ranges.push_back({event.start, event.end});
            }
            busy.add(std::move(ranges));
        }
        busy.settle(kMaxTime);
        return busy.length();
    }

    const SectionFile& m_file;
    SectionFile& m_out;
    const std::stop_token& m_stop;

    Index m_index;
    NameTally m_names;
    NameTally m_launches;
    TimeRange m_span{kMaxTime, kMinTime};
    Event m_lastDump;
    std::vector<DeviceBlock> m_deviceBlocks;
};

}  // namespace

Index buildIndex(const SectionFile& file, const BlockLists& blocks, SectionFile& out,
                 const std::stop_token& stop, const std::function<void(double)>& progress) {
    std::size_t total = 0;
    for (const auto& [key, list] : blocks) total += list.size();

    Indexer indexer(file, out, stop);
    std::size_t done = 0;
    for (const auto& [key, list] : blocks) {
        if (progress) progress(static_cast<double>(done) / static_cast<double>(total));
        indexer.addSequence(key, list);
        done += list.size();
    }
    return indexer.finish();
}

}  // namespace lanescope::lsc
