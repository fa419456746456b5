#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/lsc/format.h"
#include "core/trace/random_access_file.h"

namespace lanescope::lsc {

struct SectionHeader {
    std::uint32_t marker = 0;
    SectionType type = SectionType::Loss;
    /// Random, and the same throughout a file. It tells a file's own sections from those of a capture that
    /// happens to lie in one of its saved buffers.
    std::uint64_t fileId = 0;
    std::uint64_t key = 0;
    std::uint64_t payloadChecksum = 0;
    std::uint32_t payloadSize = 0;
    std::uint32_t headerChecksum = 0;
};
static_assert(sizeof(SectionHeader) == 40);

struct Section {
    std::uint64_t offset = 0;
    SectionHeader header;
    std::string payload;

    std::uint64_t end() const { return offset + sizeof header + header.payloadSize; }
};

/// What the start of a file says.
struct FileStart {
    std::uint32_t version = kVersion;
    bool damaged = false;
};

/// Nothing unless the file starts with the magic number, or has a section where its first would be.
std::optional<FileStart> readFileStart(const RandomAccessFile& file);

/// What a scan passed over.
struct ScanReport {
    /// Between whole sections.
    std::uint64_t damagedBytes = 0;
    /// After the last whole section.
    std::uint64_t tailBytes = 0;
};

/// Gives sections by their offsets, wherever they are kept.
class SectionSource {
public:
    virtual ~SectionSource() = default;

    /// Throws Malformed unless a whole section starts there.
    virtual Section read(std::uint64_t offset) const = 0;
};

/// A file of checksummed sections. Any thread may read; one may append.
class SectionFile final : public SectionSource {
public:
    /// Offsets start at `base`, so that a scratch file can continue those of a file that is only read.
    explicit SectionFile(RandomAccessFile file, std::uint64_t base = 0);

    RandomAccessFile& file() { return m_file; }
    const RandomAccessFile& file() const { return m_file; }
    std::uint64_t end() const { return m_end; }

    /// Starts an empty file.
    void writeFileHeader();
    /// Returns the section's offset. A failed write throws Error and leaves end() as it was.
    std::uint64_t append(SectionType type, std::uint64_t key, std::string_view payload);
    /// Replaces a section that has no payload.
    void rewrite(std::uint64_t offset, SectionType type, std::uint64_t key);
    /// Drops all from `end` on, and makes later sections carry `fileId`.
    void continueAfter(std::uint64_t end, std::uint64_t fileId);

    /// Nothing unless a whole section starts there.
    std::optional<Section> tryRead(std::uint64_t offset) const;
    Section read(std::uint64_t offset) const override;
    /// Visits every whole section that lies before `end`, and finds the next one after damage.
    ScanReport scan(std::uint64_t end, const std::function<void(const Section&)>& visit) const;

private:
    SectionHeader makeHeader(SectionType type, std::uint64_t key, std::string_view payload) const;
    std::optional<SectionHeader> readHeader(std::uint64_t offset) const;
    bool readPayload(Section& section) const;
    std::uint64_t findHeader(std::uint64_t from, std::uint64_t end,
                             std::optional<std::uint64_t> fileId) const;

    RandomAccessFile m_file;
    std::uint64_t m_base;
    std::uint64_t m_end;
    std::uint64_t m_fileId = 0;
};

}  // namespace lanescope::lsc
