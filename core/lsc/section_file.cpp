#include "core/lsc/section_file.h"

#include <unistd.h>

#include <array>
#include <cstring>

#include "core/lsc/wire.h"

namespace lanescope::lsc {
namespace {

constexpr std::string_view kMarker = "\xa7LS\xc5";

std::uint32_t checksumOf(const SectionHeader& header) {
    return static_cast<std::uint32_t>(
        checksum({reinterpret_cast<const char*>(&header), offsetof(SectionHeader, headerChecksum)}));
}

bool isValid(const SectionHeader& header) {
    return header.marker == fourCharacters(kMarker) && header.payloadSize <= kMaxSectionBytes &&
           header.headerChecksum == checksumOf(header);
}

std::string fileHeader() {
    const std::array<std::uint32_t, 2> numbers{kVersion, kFileHeaderSize};
    return std::string(kMagic).append(asText(std::as_bytes(std::span(numbers))));
}

}  // namespace

std::optional<FileStart> readFileStart(const RandomAccessFile& file) {
    std::string header(kFileHeaderSize, '\0');
    header.resize(file.read(0, std::as_writable_bytes(std::span(header))));
    FileStart start{.damaged = !fileHeader().starts_with(header)};
    if (!header.starts_with(kMagic)) {
        SectionHeader first;
        file.read(kFileHeaderSize, std::as_writable_bytes(std::span(&first, 1)));
        return isValid(first) ? std::optional(start) : std::nullopt;
    }
    if (header.size() >= kMagic.size() + sizeof start.version)
        std::memcpy(&start.version, header.data() + kMagic.size(), sizeof start.version);
    return start;
}

SectionFile::SectionFile(RandomAccessFile file, std::uint64_t base)
    : m_file(std::move(file)), m_base(base), m_end(base + m_file.size()) {}

void SectionFile::writeFileHeader() {
    if (::getentropy(&m_fileId, sizeof m_fileId) != 0) m_fileId = static_cast<std::uint64_t>(::getpid());
    m_file.write(0, asBytes(fileHeader()));
    m_end = kFileHeaderSize;
}

SectionHeader SectionFile::makeHeader(SectionType type, std::uint64_t key, std::string_view payload) const {
    SectionHeader header{fourCharacters(kMarker),
                         type,
                         m_fileId,
                         key,
                         checksum(payload),
                         static_cast<std::uint32_t>(payload.size())};
    header.headerChecksum = checksumOf(header);
    return header;
}

std::uint64_t SectionFile::append(SectionType type, std::uint64_t key, std::string_view payload) {
    const SectionHeader header = makeHeader(type, key, payload);
    const std::uint64_t offset = m_end;
    m_file.write(offset - m_base, std::as_bytes(std::span(&header, 1)));
    m_file.write(offset - m_base + sizeof header, asBytes(payload));
    m_end += sizeof header + payload.size();
    return offset;
}

void SectionFile::rewrite(std::uint64_t offset, SectionType type, std::uint64_t key) {
    const SectionHeader header = makeHeader(type, key, {});
    m_file.write(offset - m_base, std::as_bytes(std::span(&header, 1)));
}

void SectionFile::continueAfter(std::uint64_t end, std::uint64_t fileId) {
    m_file.truncate(end - m_base);
    m_end = end;
    m_fileId = fileId;
}

std::optional<SectionHeader> SectionFile::readHeader(std::uint64_t offset) const {
    SectionHeader header;
    const bool whole =
        offset >= m_base && offset < m_end &&
        m_file.read(offset - m_base, std::as_writable_bytes(std::span(&header, 1))) == sizeof header;
    return whole && isValid(header) ? std::optional(header) : std::nullopt;
}

bool SectionFile::readPayload(Section& section) const {
    if (section.end() > m_end) return false;
    std::string& payload = section.payload;
    payload.resize(section.header.payloadSize);
    const std::uint64_t start = section.offset - m_base + sizeof section.header;
    return m_file.read(start, std::as_writable_bytes(std::span(payload))) == payload.size() &&
           checksum(payload) == section.header.payloadChecksum;
}

std::optional<Section> SectionFile::tryRead(std::uint64_t offset) const {
    const std::optional<SectionHeader> header = readHeader(offset);
    if (!header) return std::nullopt;
    Section section{offset, *header};
    if (!readPayload(section)) return std::nullopt;
    return section;
}

Section SectionFile::read(std::uint64_t offset) const {
    std::optional<Section> section = tryRead(offset);
    require(section.has_value());
    return std::move(*section);
}

/// The offset of the next valid header, or `end`.
std::uint64_t SectionFile::findHeader(std::uint64_t from, std::uint64_t end,
                                      std::optional<std::uint64_t> fileId) const {
    constexpr std::size_t kStep = 16 * kKiB;
    std::string buffer(kStep + sizeof(SectionHeader), '\0');
    for (; from < end; from += kStep) {
        const std::string_view window(buffer.data(),
                                      m_file.read(from - m_base, std::as_writable_bytes(std::span(buffer))));
        for (std::size_t at = window.find(kMarker); at < kStep; at = window.find(kMarker, at + 1)) {
            SectionHeader header;
            if (window.size() - at < sizeof header) return end;
            std::memcpy(&header, window.data() + at, sizeof header);
            if (isValid(header) && header.fileId == fileId.value_or(header.fileId)) return from + at;
        }
    }
    return end;
}

ScanReport SectionFile::scan(std::uint64_t end, const std::function<void(const Section&)>& visit) const {
    ScanReport report;
    std::optional<std::uint64_t> fileId;
    std::uint64_t wholeUpTo = std::min(kFileHeaderSize, end);
    std::uint64_t searchedUpTo = 0;
    Section section;
    for (std::uint64_t at = wholeUpTo; at < end;) {
        const std::optional<SectionHeader> header = readHeader(at);
        if (!header || header->fileId != fileId.value_or(header->fileId)) {
            at = findHeader(at + 1, end, fileId);
            continue;
        }
        fileId = header->fileId;
        section.offset = at;
        section.header = *header;
        if (section.end() <= end && readPayload(section)) {
            report.damagedBytes += at - wholeUpTo;
            at = wholeUpTo = section.end();
            visit(section);
        } else if (at < searchedUpTo) {
            // Searching inside every failed section would take quadratic time on a file made for that.
            at = section.end();
        } else {
            // Bytes may be missing from the payload, and then the next section starts inside it.
            searchedUpTo = section.end();
            at += sizeof(SectionHeader);
        }
    }
    report.tailBytes = end - wholeUpTo;
    return report;
}

}  // namespace lanescope::lsc
