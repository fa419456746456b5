#include "core/lsc/block_directory.h"

#include <cstring>

namespace lanescope::lsc {
namespace {

constexpr std::size_t kMostInMemory = 4096;
constexpr std::size_t kMostInSection = kMaxSectionBytes / sizeof(BlockInfo);

}  // namespace

void BlockDirectory::add(SequenceKey key, const BlockInfo& block) {
    m_latest[key].push_back(block);
    if (++m_addedSinceSetAside < kMostInMemory) return;
    m_addedSinceSetAside = 0;
    try {
        setAside();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the rest stay in memory until the next try.
    }
}

void BlockDirectory::setAside() {
    if (!m_scratch) m_scratch.emplace(RandomAccessFile::scratch(), 0);
    for (auto entry = m_latest.begin(); entry != m_latest.end(); entry = m_latest.erase(entry)) {
        for (std::vector<BlockInfo>& blocks = entry->second; !blocks.empty();) {
            const auto piece = std::span(blocks).first(std::min(blocks.size(), kMostInSection));
            m_scratch->append(SectionType::Block, toNumber(entry->first), asText(std::as_bytes(piece)));
            blocks.erase(blocks.begin(), blocks.begin() + std::ssize(piece));
        }
    }
}

BlockLists BlockDirectory::take() {
    BlockLists all;
    for (std::uint64_t offset = 0; m_scratch && offset < m_scratch->end();) {
        const Section section = m_scratch->read(offset);
        std::vector<BlockInfo>& blocks = all[SequenceKey{section.header.key}];
        const std::size_t count = section.payload.size() / sizeof(BlockInfo);
        blocks.resize(blocks.size() + count);
        std::memcpy(std::span(blocks).last(count).data(), section.payload.data(), count * sizeof(BlockInfo));
        offset = section.end();
    }
    for (const auto& [key, latest] : m_latest) all[key].insert(all[key].end(), latest.begin(), latest.end());
    m_latest.clear();
    m_scratch.reset();
    return all;
}

}  // namespace lanescope::lsc
