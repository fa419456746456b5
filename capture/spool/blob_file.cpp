#include "capture/spool/blob_file.h"

#include <fcntl.h>

#include "capture/spool/guest.h"

namespace lanescope::spool {

BlobFile::BlobFile(const std::string& folder) {
    const Undisturbed undisturbed;
    // The clock gives a name that no removed blob had, and O_EXCL one that no other process has.
    do {
        m_id = static_cast<BlobId>(now());
        const std::string path = blobPath(folder, m_id);
        m_file = UniqueFd(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
        if (m_file) m_path = path;
    } while (!m_file && errno == EEXIST);
}

BlobFile::~BlobFile() {
    const Undisturbed undisturbed;
    m_file = UniqueFd();
    if (!m_path.empty()) ::unlink(m_path.c_str());
}

bool BlobFile::write(ByteView piece) {
    constexpr std::uint64_t kAlwaysWorthTrying = 8U << 20;
    const Undisturbed undisturbed;
    m_size += piece.size();
    if (!fileSizeAllowed(m_size) || (m_size > kAlwaysWorthTrying && !diskCanSpare(m_path, piece.size()))) {
        m_file = UniqueFd();
    }
    while (m_file && !piece.empty()) {
        const ssize_t written = ::write(m_file.get(), piece.data(), piece.size());
        if (written > 0) {
            piece = piece.subspan(static_cast<std::size_t>(written));
        } else if (written == 0 || errno != EINTR) {
            m_file = UniqueFd();
        }
    }
    return static_cast<bool>(m_file);
}

BlobId BlobFile::finish() {
    if (!m_file) return BlobId::None;
    m_path.clear();
    return m_id;
}

BlobId storeBlob(const std::string& folder, ByteView content) {
    BlobFile file(folder);
    file.write(content);
    return file.finish();
}

}  // namespace lanescope::spool
