#include "core/lsc/live_reader.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include "core/lsc/catalog_codec.h"
#include "core/lsc/live_index.h"
#include "core/lsc/salvage.h"

namespace lanescope {

using namespace lsc;
namespace fs = std::filesystem;

namespace {

/// An update reads no more than this, so that a long file shows its start at once.
constexpr std::uint64_t kBytesInUpdate = 8 * kMiB;

}  // namespace

class LiveReader::Impl {
public:
    Impl(fs::path partial, SectionFile sections, std::uint64_t fileId)
        : path(std::move(partial)), file(std::move(sections)), m_fileId(fileId) {}

    /// Reads on to the first section that is not whole yet. Returns whether definitions or losses changed.
    bool readOn(const std::stop_token& stop) {
        file = reopened(file.file());
        const std::uint64_t limit = m_next + kBytesInUpdate;
        bool changed = false;
        while (m_next < limit) {
            if (stop.stop_requested()) throw Cancelled();
            const std::optional<Section> section = file.tryRead(m_next);
            if (!section || section->header.fileId != m_fileId) break;
            m_catalog.addFileSize(section->end() - m_next);
            m_next = section->end();
            if (take(*section) && section->header.type == SectionType::Definitions) changed = true;
        }
        caughtUp = m_next < limit;
        // The count is rewritten in place, and a read in the midst of that gives 0.
        const std::uint64_t unstored = std::max(readUnstoredCount(file), m_unstored);
        return std::exchange(m_unstored, unstored) != unstored || changed;
    }

    std::shared_ptr<const Trace> snapshot() const {
        Contents contents = index->contents();
        contents.catalog = CatalogDecoder(m_catalog).take();
        contents.objects = m_objects;
        addUnstoredCount(contents.catalog.info, m_unstored);
        return std::make_shared<const Trace>(makeFileStore(reopened(file.file()), std::move(contents)));
    }

    fs::path path;
    SectionFile file;
    /// Made at the first update, since it takes a scratch file.
    std::optional<LiveIndex> index;
    bool caughtUp = true;

private:
    /// False for a damaged section, of which opening the file tells once it has ended.
    bool take(const Section& section) {
        try {
            switch (section.header.type) {
            case SectionType::Definitions: m_catalog.read(decompress(section.payload)); break;
            case SectionType::Block: index->add(section); break;
            case SectionType::Chunk:
            case SectionType::ChunkList: m_objects[section.header.key] = section.offset; break;
            default: break;
            }
            return true;
        } catch (const Malformed&) {
            return false;
        }
    }

    std::uint64_t m_fileId;
    std::uint64_t m_next = kFileHeaderSize;
    CatalogDecoder m_catalog{0};
    ObjectOffsets m_objects;
    std::uint64_t m_unstored = 0;
};

LiveReader::LiveReader(std::unique_ptr<Impl> impl) : m_impl(std::move(impl)) {}

LiveReader::~LiveReader() = default;

std::unique_ptr<LiveReader> LiveReader::open(const fs::path& partial) {
    UniqueFd fd(::open(partial.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status{};
    if (!fd || ::fstat(fd.get(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
    SectionFile file({std::move(fd), fmt::format("'{}'", partial.string())});
    const std::optional<FileStart> start = readFileStart(file.file());
    const std::optional<Section> first = file.tryRead(kFileHeaderSize);
    if (!start || start->damaged || start->version > kVersion || !first) return nullptr;
    return std::unique_ptr<LiveReader>(
        new LiveReader(std::make_unique<Impl>(partial, std::move(file), first->header.fileId)));
}

std::shared_ptr<const Trace> LiveReader::update(const std::stop_token& stop) {
    if (!m_impl->index) m_impl->index.emplace();
    const bool changed = m_impl->readOn(stop);
    return m_impl->index->update(m_impl->file, stop) || changed ? m_impl->snapshot() : nullptr;
}

bool LiveReader::isCaughtUp() const {
    return m_impl->caughtUp;
}

bool LiveReader::hasLateRecords() const {
    return m_impl->index && m_impl->index->hasWaitingBlocks();
}

bool LiveReader::isBeingWritten() const {
    const int fd = m_impl->file.file().descriptor();
    if (::flock(fd, LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
    ::flock(fd, LOCK_UN);
    return false;
}

fs::path LiveReader::currentPath() const {
    struct stat followed{};
    struct stat named{};
    fs::path output = fs::path(m_impl->path).replace_extension();
    const bool isOutput = ::fstat(m_impl->file.file().descriptor(), &followed) == 0 &&
                          ::stat(output.c_str(), &named) == 0 && followed.st_dev == named.st_dev &&
                          followed.st_ino == named.st_ino;
    return isOutput ? output : m_impl->path;
}

fs::path partialPathOf(const fs::path& output) {
    std::error_code error;
    const fs::path target = fs::is_symlink(output, error) ? fs::canonical(output, error) : output;
    return (error ? output : target).string() + ".partial";
}

}  // namespace lanescope
