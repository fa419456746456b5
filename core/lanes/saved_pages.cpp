#include "core/lanes/saved_pages.h"

#include <algorithm>

namespace lanescope::lanes {

void SavedPages::save(std::span<std::byte> bytes) {
    std::byte* page = bytes.data() - reinterpret_cast<std::uintptr_t>(bytes.data()) % kPageSize;
    for (; page < bytes.data() + bytes.size(); page += kPageSize) {
        if (page == m_last) continue;
        m_last = page;
        if (const auto [entry, isNew] = m_pages.try_emplace(page); isNew)
            std::copy_n(page, kPageSize, entry->second.begin());
    }
}

void SavedPages::restore() const {
    for (const auto& [page, content] : m_pages) std::ranges::copy(content, page);
}

}  // namespace lanescope::lanes
