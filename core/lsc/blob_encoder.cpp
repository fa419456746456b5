#include "core/lsc/blob_encoder.h"

#include "core/lsc/trace_builder.h"

namespace lanescope::lsc {

BlobEncoder::BlobEncoder(PartialFile& file, Objects objects)
    : m_file(file),
      m_objects(std::move(objects)),
      m_lastNumber(m_objects.offsets.empty() ? 0 : m_objects.offsets.rbegin()->first) {}

std::uint64_t BlobEncoder::add(SectionType type, std::string_view content) {
    const ContentHash hash = ContentHash::of(content, toNumber(type));
    if (const auto known = m_objects.numbers.find(hash); known != m_objects.numbers.end())
        return known->second;

    const std::uint64_t number = ++m_lastNumber;
    if (!m_file.failure().empty()) return number;
    const std::string payload = std::string(asText(std::as_bytes(std::span(&hash, 1)))) + compress(content);
    if (const auto offset = m_file.tryAppend(type, number, payload)) {
        m_objects.offsets.emplace(number, *offset);
        m_objects.numbers.emplace(hash, number);
    }
    return number;
}

std::uint64_t BlobEncoder::addChunk(ByteView content) {
    return add(SectionType::Chunk, asText(content));
}

std::optional<std::uint64_t> BlobEncoder::findChunk(const ContentHash& hash) const {
    const auto known = m_objects.numbers.find(hash);
    return known == m_objects.numbers.end() ? std::nullopt : std::optional(known->second);
}

Blob BlobEncoder::addList(std::span<const std::uint64_t> chunks, std::uint64_t size) {
    if (size == 0) return {};
    ColumnWriter steps;
    std::uint64_t previous = 0;
    for (const std::uint64_t chunk : chunks) {
        steps.add(zigzag(chunk - previous));
        previous = chunk;
    }
    return {add(SectionType::ChunkList, MessageWriter().number(1, size).data(2, steps.bytes()).bytes()),
            size};
}

}  // namespace lanescope::lsc

namespace lanescope {

void BlobWriter::write(ByteView piece) {
    m_size += piece.size();
    while (!piece.empty()) {
        const ByteView part = piece.first(std::min(piece.size(), kBlobChunkSize - m_pending.size()));
        piece = piece.subspan(part.size());
        if (part.size() == kBlobChunkSize) {
            m_chunks.push_back(m_encoder->addChunk(part));
            continue;
        }
        m_pending.insert(m_pending.end(), part.begin(), part.end());
        if (m_pending.size() < kBlobChunkSize) return;
        m_chunks.push_back(m_encoder->addChunk(m_pending));
        m_pending.clear();
    }
}

bool BlobWriter::repeat(const ContentHash& hash, std::size_t size) {
    const std::optional<std::uint64_t> chunk = m_pending.empty() ? m_encoder->findChunk(hash) : std::nullopt;
    if (!chunk) return false;
    m_chunks.push_back(*chunk);
    m_size += size;
    return true;
}

Blob BlobWriter::finish() {
    if (!m_pending.empty()) m_chunks.push_back(m_encoder->addChunk(std::exchange(m_pending, {})));
    return m_encoder->addList(std::exchange(m_chunks, {}), std::exchange(m_size, 0));
}

}  // namespace lanescope
