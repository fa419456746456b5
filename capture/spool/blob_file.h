#pragma once

#include <string>

#include "capture/spool/layout.h"
#include "core/base/bytes.h"
#include "core/base/unique_fd.h"

namespace lanescope::spool {

/// Streams a large payload to a file of its own. The collector removes it once a record has named it.
class BlobFile {
public:
    explicit BlobFile(const std::string& folder);
    /// Removes the file, unless it was finished.
    ~BlobFile();

    /// False if there is no room for it, or there was none for an earlier piece.
    bool write(ByteView piece);
    std::uint64_t size() const { return m_size; }
    /// None if a write failed.
    BlobId finish();

private:
    BlobId m_id = BlobId::None;
    std::string m_path;
    UniqueFd m_file;
    std::uint64_t m_size = 0;
};

/// None if there is no room.
BlobId storeBlob(const std::string& folder, ByteView content);

}  // namespace lanescope::spool
