#include "core/lsc/indexer.h"

#include <algorithm>

#include "core/lsc/block_merge.h"
#include "core/lsc/name_tally.h"
#include "core/lsc/tree_writer.h"

namespace lanescope::lsc {
namespace {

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
        sequenceOf(m_index, key) = tree.finish();
        if (hasDeviceWork && isTrack(key))
            m_deviceBlocks.insert(m_deviceBlocks.end(), written.begin(), written.end());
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
    void count(SequenceKey key, const Event& event) {
        if (isTrack(key)) {
            m_names.of(event.kind, event.name).add(event);
            if (!event.has(EventFlags::Untimed) && event.kind != EventKind::Pause)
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
        constexpr std::size_t kMaxOpenBlocks = 512;
        std::optional<SectionFile> sorted;
        if (overlapDepth(m_deviceBlocks) > kMaxOpenBlocks) {
            sorted.emplace(RandomAccessFile::scratch());
            m_deviceBlocks =
                writeSortedCopy(m_file, std::move(m_deviceBlocks), keyOf(TrackId{}), *sorted, m_stop);
        }
        Time busy = 0;
        Time coveredUpTo = kMinTime;
        const auto add = [&](const Run& run) {
            for (const Event& event : run.events) {
                if (!isDeviceWork(event.kind) || event.has(EventFlags::Untimed) || event.end <= coveredUpTo)
                    continue;
                busy += event.end - std::max(event.start, coveredUpTo);
                coveredUpTo = event.end;
            }
        };
        mergeBlocks(sorted ? *sorted : m_file, m_deviceBlocks, BlockPart::Events, add, m_stop);
        return busy;
    }

    const SectionFile& m_file;
    SectionFile& m_out;
    const std::stop_token& m_stop;

    Index m_index;
    NameTally m_names;
    NameTally m_launches;
    TimeRange m_span{kMaxTime, kMinTime};
    Event m_lastDump;
    std::vector<BlockInfo> m_deviceBlocks;
};

}  // namespace

Sequence& sequenceOf(Index& index, SequenceKey key) {
    if (key == SequenceKey::Launches) return index.launches;
    if (key == SequenceKey::Allocations) return index.allocations;
    if (key == SequenceKey::Dumps) return index.dumps;
    if (key == SequenceKey::Flows) return index.flows;
    index.tracks.resize(std::max<std::size_t>(index.tracks.size(), toNumber(key) + 1));
    return index.tracks[toNumber(key)];
}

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
