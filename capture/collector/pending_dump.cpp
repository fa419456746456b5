#include "capture/collector/pending_dump.h"

namespace lanescope::collector {

bool PendingDump::take(const spool::DumpRecord& record, BlobImporter& blobs, Sink& sink) {
    const bool isFirst = !std::exchange(m_begun, true);
    if (record.before == spool::BlobId::None) {
        m_skipped = record.problem;
        m_regions.clear();
        return !m_skipped.empty();
    }
    if (isFirst) {
        auto regions = blobs.readRegions(record.regions);
        auto before = regions ? blobs.importContents(record.before, *regions) : std::nullopt;
        if (!before) {
            m_skipped = "This launch was not dumped because its memory went missing from the spool.";
            return false;
        }
        m_regions = std::move(*regions);
        m_before = std::move(*before);
    }
    if (!record.problem.empty()) sink.warn(record.problem);
    if (record.after == spool::BlobId::None) return true;
    auto after = blobs.importContents(record.after, m_regions);
    if (after) m_after = std::move(*after);
    return after.has_value();
}

void PendingDump::store(const Launch& launch, const AllocationMap& allocations, Sink& sink) const {
    Dump dump{.correlation = launch.correlation, .part = launch.part, .skipped = m_skipped};
    for (std::size_t i = 0; i < m_regions.size(); ++i) {
        dump.regions.push_back({allocations.describe(m_regions[i]), m_before.at(i),
                                i < m_after.size() ? std::optional(m_after[i]) : std::nullopt,
                                m_regions[i].wholeSize, m_regions[i].offsetInWhole});
    }
    ++(m_skipped.empty() ? sink.counts.dumpedLaunches : sink.counts.skippedDumps);
    sink.builder.addDump(dump);
}

}  // namespace lanescope::collector
