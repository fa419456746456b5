#pragma once

// Moves the spool's blobs into the capture: code objects with their source files, programs, and dumped
// memory.

#include <map>
#include <optional>
#include <set>

#include "capture/collector/sink.h"
#include "capture/spool/records.h"

namespace lanescope::collector {

class BlobImporter {
public:
    BlobImporter(Sink& sink, std::string folder) : m_sink(&sink), m_folder(std::move(folder)) {}

    /// From now on, code objects bring the source files that their debug information names.
    void saveSourceFiles() { m_savesSources = true; }

    // These give nothing if the file is missing or does not hold what it should.

    /// These two may be asked for again, as by each of a program's kernels.
    std::optional<Blob> importShared(spool::BlobId id) { return import(id, false); }
    std::optional<Blob> importCodeObject(spool::BlobId id) { return import(id, m_savesSources); }
    std::optional<std::vector<spool::DumpedRegion>> readRegions(spool::BlobId id);
    /// One blob for each region.
    std::optional<std::vector<Blob>> importContents(spool::BlobId id,
                                                    const std::vector<spool::DumpedRegion>& regions);

    /// The size of the files that were imported and wait for removeSpent().
    std::uint64_t spentBytes() const { return m_spentBytes; }
    /// Call it once the capture is flushed.
    void removeSpent();

    auto members() { return std::tie(m_savesSources, m_imported); }

private:
    std::optional<Blob> import(spool::BlobId id, bool withSourceFiles);
    std::optional<Bytes> take(spool::BlobId id);
    void importSourceFiles(ByteView image);

    Sink* m_sink;
    std::string m_folder;
    bool m_savesSources = false;
    std::map<spool::BlobId, Blob> m_imported;
    std::set<std::string> m_sourceFiles;
    std::vector<spool::BlobId> m_spent;
    std::uint64_t m_spentBytes = 0;
};

}  // namespace lanescope::collector
