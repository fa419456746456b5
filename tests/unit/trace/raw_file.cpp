#include "tests/unit/trace/raw_file.h"

#include <xxhash.h>
#include <zstd.h>

#include <cstring>

namespace lanescope::test {
namespace {

constexpr std::size_t kSectionHeaderSize = 40;

template <typename Number>
Number numberAt(std::string_view bytes, std::size_t offset) {
    Number number = 0;
    std::memcpy(&number, bytes.data() + offset, sizeof number);
    return number;
}

template <typename Number>
void append(std::string& bytes, Number number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace

RawFile::RawFile(std::string_view bytes) : header(bytes.substr(0, numberAt<std::uint32_t>(bytes, 12))) {
    for (std::size_t at = header.size(); at < bytes.size(); at = sections.back().end) {
        const auto size = numberAt<std::uint32_t>(bytes, at + 32);
        fileId = numberAt<std::uint64_t>(bytes, at + 8);
        sections.push_back({std::string(bytes.substr(at + 4, 4)), numberAt<std::uint64_t>(bytes, at + 16),
                            std::string(bytes.substr(at + kSectionHeaderSize, size)), at,
                            at + kSectionHeaderSize + size});
    }
}

std::string RawFile::bytes() const {
    std::string file = header;
    for (const RawSection& section : sections) {
        std::string start = "\xa7LS\xc5" + section.type;
        append(start, fileId);
        append(start, section.key);
        append(start, XXH3_64bits(section.payload.data(), section.payload.size()));
        append(start, static_cast<std::uint32_t>(section.payload.size()));
        append(start, static_cast<std::uint32_t>(XXH3_64bits(start.data(), start.size())));
        file += start + section.payload;
    }
    return file;
}

std::string RawFile::bytesWithTrustedIndex() {
    sections.back().key = bytes().size() - kSectionHeaderSize - sections.back().payload.size();
    return bytes();
}

std::string pack(std::string_view content) {
    std::string frame(ZSTD_compressBound(content.size()), '\0');
    frame.resize(ZSTD_compress(frame.data(), frame.size(), content.data(), content.size(), 3));
    return frame;
}

std::vector<std::string> unpack(std::string_view frames) {
    std::vector<std::string> contents;
    while (!frames.empty()) {
        const std::size_t size = ZSTD_findFrameCompressedSize(frames.data(), frames.size());
        std::string& content = contents.emplace_back(ZSTD_getFrameContentSize(frames.data(), size), '\0');
        ZSTD_decompress(content.data(), content.size(), frames.data(), size);
        frames.remove_prefix(size);
    }
    return contents;
}

}  // namespace lanescope::test
