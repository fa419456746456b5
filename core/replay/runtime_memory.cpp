#include "core/replay/runtime_memory.h"

#include "core/replay/pages.h"

namespace lanescope::replaying {

Block RuntimeMemory::allocate(std::uint64_t size, std::string label) {
    // The device's malloc needs its slabs aligned like this. The gap catches overruns.
    constexpr std::uint64_t kAlignment = 2 << 20;
    const auto pages = std::make_shared<Pages>(size);
    const Block block{m_next, pages->bytes()};
    m_map.map({.address = block.address,
               .size = size,
               .host = block.bytes.data(),
               .label = std::move(label),
               .owner = pages});
    m_blocks.push_back(m_next);
    m_next += (size / kAlignment + 2) * kAlignment;
    return block;
}

void RuntimeMemory::goBackTo(std::uint64_t mark) {
    for (; !m_blocks.empty() && m_blocks.back() >= mark; m_blocks.pop_back()) m_map.unmap(m_blocks.back());
    m_next = mark;
}

}  // namespace lanescope::replaying
