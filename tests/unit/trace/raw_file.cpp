#include "tests/unit/trace/raw_file.h"

#include <xxhash.h>
#include <zstd.h>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <cstring>

namespace lanescope::test {
namespace {

constexpr std::size_t kSectionHeaderSize = 40;
constexpr std::size_t kLargestContent = 64 << 20;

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

bool RawFile::isWhole(std::string_view bytes) {
    constexpr std::size_t kHeaderSize = 16;
    if (!bytes.starts_with("\x89LSC") || bytes.size() <= kHeaderSize ||
        numberAt<std::uint32_t>(bytes, 12) != kHeaderSize)
        return false;
    std::size_t at = kHeaderSize;
    while (at + kSectionHeaderSize <= bytes.size())
        at += kSectionHeaderSize + numberAt<std::uint32_t>(bytes, at + 32);
    return at == bytes.size();
}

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
        if (ZSTD_isError(size)) break;
        const unsigned long long contentSize = ZSTD_getFrameContentSize(frames.data(), size);
        if (contentSize > kLargestContent) break;
        std::string& content = contents.emplace_back(contentSize, '\0');
        ZSTD_decompress(content.data(), content.size(), frames.data(), size);
        frames.remove_prefix(size);
    }
    return contents;
}

bool RawSection::change(std::mt19937_64& random, const std::function<std::string(const std::string&)>& edit) {
    const std::size_t size = payload.size();
    const std::size_t hashSize = std::min<std::size_t>(size, type == "BLOB" || type == "CHNK" ? 16 : 0);
    std::vector<std::string> messages = unpack(payload.substr(hashSize));
    if (messages.empty()) return false;
    std::string& message = messages[random() % messages.size()];
    message = edit(message);
    payload.resize(hashSize);
    for (const std::string& content : messages) payload += pack(content);
    payload.resize(std::max(size, payload.size()));
    return true;
}

std::string withOneFalseField(const std::string& message, std::mt19937_64& random) {
    const std::uint64_t numbers[] = {
        0, 1, random() % 70, random() % 5000, random() >> random() % 64, UINT64_MAX, INT64_MAX};
    const std::uint64_t number = numbers[random() % std::size(numbers)];
    std::string changed;
    try {
        std::size_t count = 0;
        for (protozero::pbf_reader fields(message); fields.next(); fields.skip()) ++count;
        protozero::pbf_writer out(changed);
        std::size_t untilChosen = random() % (count + 1);
        for (protozero::pbf_reader fields(message); fields.next(); --untilChosen) {
            const std::uint32_t tag = fields.tag();
            if (fields.wire_type() == protozero::pbf_wire_type::varint) {
                const std::uint64_t stored = fields.get_uint64();
                out.add_uint64(tag, untilChosen == 0 ? number : stored);
            } else if (fields.wire_type() == protozero::pbf_wire_type::length_delimited) {
                const std::string stored = fields.get_bytes();
                out.add_bytes(tag, untilChosen == 0 ? withOneFalseField(stored, random) : stored);
            } else {
                fields.skip();
            }
        }
        if (untilChosen == 0) out.add_uint64(random() % 12 + 1, number);
    } catch (const protozero::exception&) {
        // It is text or a column.
        changed = message.substr(0, random() % (message.size() + 1));
        protozero::add_varint_to_buffer(&changed, number);
        changed += message.substr(std::min(changed.size(), message.size()));
    }
    return changed;
}

}  // namespace lanescope::test
