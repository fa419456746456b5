#include "capture/guest/region_contents.h"

#include <algorithm>

#include "core/base/content_hash.h"
#include "core/base/error.h"

namespace lanescope::guest {
namespace {

constexpr std::uint64_t kChunksAtOnce = 16;

}  // namespace

RegionContents::RegionContents(DumpTarget& target, spool::DumpedRegion region, AddressRange pointers)
    : m_target(&target), m_region(std::move(region)) {
    // Its pixels do not end where chunks do.
    if (m_region.kind == MemoryKind::Image) {
        copyToHost();
    } else if (m_region.size >= kBlobChunkSize && m_region.address % sizeof(std::uint64_t) == 0) {
        m_scanner = target.scannerFor(m_region);
        if (m_scanner) m_surveys = m_scanner->survey(m_region, pointers);
    }
}

std::uint64_t RegionContents::chunkCount() const {
    return chunksIn(m_region.size);
}

std::size_t RegionContents::sizeOf(std::uint64_t chunk) const {
    return std::min<std::uint64_t>(kBlobChunkSize, m_region.size - chunk * kBlobChunkSize);
}

bool RegionContents::mayHold(std::uint64_t chunk, std::uint32_t flags) const {
    return chunk >= m_surveys.size() || (m_surveys[chunk].flags & flags) != 0;
}

bool RegionContents::mayHoldPointers(std::uint64_t chunk) const {
    return m_region.kind != MemoryKind::Image && mayHold(chunk, ChunkSurvey::Pointer);
}

void RegionContents::read(std::uint64_t offset, std::span<std::byte> into) const {
    while (!into.empty()) {
        const std::size_t size = m_onDevice ? m_target->read(*m_onDevice, m_start + offset, into)
                                            : m_target->read(m_region, offset, into);
        if (size == 0) throw Error("the runtime could not copy memory that it can reach");
        offset += size;
        into = into.subspan(size);
    }
}

void RegionContents::copyToHost() {
    auto copy = std::make_unique_for_overwrite<std::byte[]>(m_region.size);
    read(0, {copy.get(), m_region.size});
    m_onHost = std::move(copy);
}

bool RegionContents::keep(std::uint64_t& hostRoom) {
    if (m_scanner) m_onDevice = m_scanner->copyOf(m_region);
    if (m_onDevice || m_onHost) return true;
    if (m_region.size > hostRoom) return false;
    hostRoom -= m_region.size;
    copyToHost();
    return true;
}

RegionContents RegionContents::window(std::uint64_t first, std::uint64_t end) const {
    RegionContents part = *this;
    part.m_start = first * kBlobChunkSize;
    part.m_region.address += part.m_start;
    part.m_region.size = std::min(end * kBlobChunkSize, m_region.size) - part.m_start;
    part.m_region.wholeSize = m_region.size;
    part.m_region.offsetInWhole = part.m_start;
    const auto at = [&](std::uint64_t chunk) { return m_surveys.data() + std::min(chunk, m_surveys.size()); };
    part.m_surveys.assign(at(first), at(end));
    return part;
}

ByteView RegionContents::Reader::chunk(std::uint64_t index) {
    const std::size_t size = m_contents.sizeOf(index);
    if (m_contents.m_onHost)
        return {m_contents.m_onHost.get() + m_contents.m_start + index * kBlobChunkSize, size};
    if (index < m_first || index >= m_end) {
        const std::uint64_t whole = m_contents.m_region.size;
        if (!m_buffer)
            m_buffer =
                std::make_unique_for_overwrite<std::byte[]>(std::min(whole, kChunksAtOnce * kBlobChunkSize));
        const std::uint64_t limit = std::min(m_contents.chunkCount(), index + kChunksAtOnce);
        m_first = index;
        for (m_end = index + 1; m_end < limit && m_wanted(m_end);) ++m_end;
        m_contents.read(index * kBlobChunkSize,
                        {m_buffer.get(), std::min(m_end * kBlobChunkSize, whole) - index * kBlobChunkSize});
    }
    return {m_buffer.get() + (index - m_first) * kBlobChunkSize, size};
}

}  // namespace lanescope::guest
