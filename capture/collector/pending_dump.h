#pragma once

// The dump of a launch whose call has not returned yet.

#include "capture/collector/allocation_map.h"
#include "capture/collector/blob_importer.h"

namespace lanescope::collector {

class PendingDump {
public:
    /// False if the record is malformed, or its files are missing.
    bool take(const spool::DumpRecord& record, BlobImporter& blobs, Sink& sink);
    void store(const Launch& launch, const AllocationMap& allocations, Sink& sink) const;

    auto members() { return std::tie(m_begun, m_regions, m_before, m_after, m_skipped); }

private:
    bool m_begun = false;
    std::vector<spool::DumpedRegion> m_regions;
    std::vector<Blob> m_before;
    std::vector<Blob> m_after;
    std::string m_skipped;
};

}  // namespace lanescope::collector
