#pragma once

#include <unordered_set>

#include "capture/guest/reach.h"
#include "capture/guest/region_contents.h"
#include "capture/spool/blob_file.h"
#include "core/base/content_hash.h"
#include "core/base/error.h"

namespace lanescope::guest {

class OverBudget : public Error {
public:
    OverBudget();
};

/// Writes the memory of one moment to a blob, as ChunkHeads. A chunk goes along only if the process has not
/// sent it before, and only those count against the budget. All of it throws Error, with a reason that can
/// follow "because".
class DumpWriter {
public:
    DumpWriter();
    /// Gives back to the budget what was not committed.
    ~DumpWriter();

    /// With `reach`, it also follows the pointers in it.
    void add(const RegionContents& contents, Reach* reach);
    /// Of a pool that is too large, it adds a window at each of the offsets that `pointers` holds.
    void addWhatFits(const RegionContents& contents, const std::set<std::uint64_t>& pointers, Reach* reach);

    const std::vector<spool::DumpedRegion>& regions() const { return m_regions; }
    spool::BlobId finish();
    /// For when a record has named the blob.
    void commit();

private:
    using Hashes = std::unordered_set<ContentHash, ContentHash::Hasher>;
    struct History;

    /// The hash of a chunk that need not be read again.
    std::optional<ContentHash> sentAs(const ChunkSurvey* survey) const;
    bool isSent(const ContentHash& hash) const;
    bool fits(const RegionContents& contents) const;
    void waitForCollector();
    /// After the heads that wait.
    void write(ByteView chunk);

    History& m_history;
    spool::BlobFile m_file;
    std::vector<spool::DumpedRegion> m_regions;
    Bytes m_heads;
    Hashes m_added;
    std::uint64_t m_charged = 0;
};

}  // namespace lanescope::guest
