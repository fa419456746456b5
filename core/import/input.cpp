#include "core/import/input.h"

#include <fmt/core.h>
#include <iconv.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <memory>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/import/mapping_guard.h"
#include "core/lsc/open.h"

namespace lanescope::import {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPieceSize = std::size_t{1} << 20;
/// Traces pack 5 to 50 times, and gzip can pack a thousand times.
constexpr std::uint64_t kMaxRatio = 250;
constexpr std::uint64_t kAnyRatioUpTo = std::uint64_t{256} << 20;
constexpr std::uint64_t kMaxUnpackedSize = std::uint64_t{256} << 30;
constexpr double kUnpackingShare = 0.4;

constexpr std::string_view kGzipMark = "\x1f\x8b";
constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

std::string readPiece(const RandomAccessFile& file, std::uint64_t offset, std::size_t size) {
    std::string piece(size, '\0');
    piece.resize(file.read(offset, std::as_writable_bytes(std::span(piece))));
    return piece;
}

bool isUtf16(std::string_view start) {
    return start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff");
}

class GzipReader {
public:
    explicit GzipReader(const RandomAccessFile& file)
        : m_file(::gzdopen(::dup(file.descriptor()), "rb"), ::gzclose) {
        if (!m_file) throw std::bad_alloc();
        ::gzbuffer(m_file.get(), kHeadSize);
    }

    /// Empty at the end, and at damage.
    std::string read(std::size_t size) {
        std::string piece(size, '\0');
        piece.resize(std::max(::gzread(m_file.get(), piece.data(), static_cast<unsigned>(size)), 0));
        return piece;
    }
    std::uint64_t offset() const { return static_cast<std::uint64_t>(::gzoffset(m_file.get())); }
    int error() const {
        int code = Z_OK;
        ::gzerror(m_file.get(), &code);
        return code;
    }

private:
    std::unique_ptr<gzFile_s, decltype(&::gzclose)> m_file;
};

class Utf16Decoder {
public:
    /// What is not UTF-16 is left out.
    std::string decode(std::string_view piece) {
        if (reinterpret_cast<std::intptr_t>(m_converter.get()) == -1) {
            std::ignore = m_converter.release();  // Nothing was opened, so nothing is to be closed.
            throw Error("This system cannot read UTF-16; save the file as UTF-8.");
        }
        m_left += piece;
        std::string text(2 * m_left.size(), '\0');
        char* in = m_left.data();
        char* out = text.data();
        std::size_t inLeft = m_left.size();
        std::size_t outLeft = text.size();
        while (::iconv(m_converter.get(), &in, &inLeft, &out, &outLeft) == SIZE_MAX && errno == EILSEQ) {
            in += 2;
            inLeft -= 2;
        }
        m_left.erase(0, m_left.size() - inLeft);
        text.resize(text.size() - outLeft);
        return text;
    }

private:
    std::unique_ptr<void, decltype(&::iconv_close)> m_converter{::iconv_open("UTF-8", "UTF-16"),
                                                                ::iconv_close};
    std::string m_left;
};

RandomAccessFile gunzip(const RandomAccessFile& packed, const fs::path& path, const Progress& progress,
                        std::vector<std::string>& warnings) {
    RandomAccessFile content = RandomAccessFile::scratch();
    GzipReader reader(packed);
    std::uint64_t size = 0;
    // Small pieces lose little at damage, where a read gives nothing.
    for (std::string piece; !(piece = reader.read(kHeadSize)).empty(); size += piece.size()) {
        if (unpacksTooFar(size, reader.offset()))
            throw Error(refusalOf(path, unpackingLimit() + "; if it is one, unpack it with gunzip first"));
        content.write(size, std::as_bytes(std::span(piece)));
        progress.reach(reader.offset(), packed.size());
    }
    if (reader.error() != Z_OK) {
        warnings.push_back(fmt::format("The gzip data {} after {}; what came before is shown.",
                                       reader.error() == Z_BUF_ERROR ? "ends early" : "is damaged",
                                       formatBytes(size)));
    }
    return content;
}

RandomAccessFile toUtf8(const RandomAccessFile& wide, const Progress& progress) {
    RandomAccessFile content = RandomAccessFile::scratch();
    Utf16Decoder decoder;
    for (std::uint64_t offset = 0, size = 0; offset < wide.size(); offset += kPieceSize) {
        const std::string text = decoder.decode(readPiece(wide, offset, kPieceSize));
        content.write(size, std::as_bytes(std::span(text)));
        size += text.size();
        progress.reach(0.0);
    }
    return content;
}

std::uintptr_t pageSize() {
    return static_cast<std::uintptr_t>(::getpagesize());
}

}  // namespace

std::string refusalOf(const fs::path& path, std::string_view cause) {
    return fmt::format("Cannot read '{}': {}.", path.string(), cause);
}

bool unpacksTooFar(std::uint64_t unpacked, std::uint64_t packed) {
    return unpacked > kMaxUnpackedSize || (unpacked > kAnyRatioUpTo && unpacked / kMaxRatio > packed);
}

std::string unpackingLimit() {
    return fmt::format("it unpacks to more than {} times its size or {}, which no trace does", kMaxRatio,
                       formatBytes(kMaxUnpackedSize));
}

std::string readHead(const fs::path& path) {
    const RandomAccessFile file = openForReading(path);
    std::string head = readPiece(file, 0, kHeadSize);
    if (head.starts_with(kGzipMark)) {
        GzipReader reader(file);
        head = reader.read(kHeadSize);
        if (head.empty() && reader.error() != Z_OK)
            throw Error(refusalOf(path, "its gzip data is damaged from the start"));
    }
    if (isUtf16(head)) head = Utf16Decoder().decode(head);
    return head.starts_with(kUtf8Mark) ? head.substr(kUtf8Mark.size()) : head;
}

Input::Input(fs::path path, const Progress& progress)
    : m_path(std::move(path)), m_progress(progress), m_file(openForReading(m_path)) {
    if (readPiece(m_file, 0, 2) == kGzipMark) {
        m_file = gunzip(m_file, m_path, progress.part(0, kUnpackingShare), m_warnings);
        m_progress = progress.part(kUnpackingShare, 1);
        m_unpacked = true;
    }
    if (isUtf16(readPiece(m_file, 0, 2))) {
        m_file = toUtf8(m_file, m_progress);
        m_unpacked = true;
    }
    map();
    if (m_text.starts_with(kUtf8Mark)) m_text.remove_prefix(kUtf8Mark.size());
}

void Input::map() {
    const std::size_t size = m_file.size();
    const std::size_t wholePages = size / pageSize() * pageSize();
    const std::size_t room = wholePages + 2 * pageSize();
    void* const place = ::mmap(nullptr, room, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    auto* const start = static_cast<char*>(place);
    const bool mapped =
        place != MAP_FAILED && ::mprotect(start + wholePages, pageSize(), PROT_READ | PROT_WRITE) == 0 &&
        (wholePages == 0 ||
         ::mmap(place, wholePages, PROT_READ, MAP_PRIVATE | MAP_FIXED, m_file.descriptor(), 0) != MAP_FAILED);
    if (!mapped) {
        const int error = errno;
        if (place != MAP_FAILED) ::munmap(place, room);
        throw Error(refusalOf(m_path, describeErrno(error)));
    }
    // The last page is a copy, so that zeros follow the text even if the file grows.
    static_cast<void>(::pread(m_file.descriptor(), start + wholePages, size - wholePages,
                              static_cast<off_t>(wholePages)) < 0);
    m_mapping = {start, room};
    m_text = {start, size};
    guardMapping(m_mapping);
}

Input::~Input() {
    unguardMapping(m_mapping);
    ::munmap(m_mapping.data(), m_mapping.size());
}

std::vector<std::string> Input::warnings() const {
    std::vector<std::string> all = m_warnings;
    if (hasFaulted(m_mapping))
        all.emplace_back("The file shrank, or the disk failed, while it was read; open it again.");
    return all;
}

void Input::Pass::release(const char* place) {
    // The page that `place` is in may be the copied one, which must stay.
    const auto pageOf = [](const char* at) {
        return reinterpret_cast<std::uintptr_t>(at) / pageSize() * pageSize();
    };
    ::madvise(reinterpret_cast<void*>(pageOf(m_released)), pageOf(place) - pageOf(m_released), MADV_DONTNEED);
    m_released = place;
    m_progress.reach(static_cast<std::uint64_t>(place - m_text.data()), m_text.size());
}

}  // namespace lanescope::import
