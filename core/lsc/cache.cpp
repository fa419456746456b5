#include "core/lsc/cache.h"

namespace lanescope::lsc {

std::shared_ptr<const void> Cache::find(Key key) {
    const std::lock_guard lock(m_mutex);
    const auto found = m_byKey.find(key);
    if (found == m_byKey.end()) return nullptr;
    m_entries.splice(m_entries.begin(), m_entries, found->second);
    return found->second->value;
}

void Cache::insert(Key key, std::shared_ptr<const void> value, std::size_t bytes) {
    constexpr std::size_t kBookkeeping = 256;
    const std::lock_guard lock(m_mutex);
    if (m_byKey.contains(key)) return;
    m_entries.push_front({key, std::move(value), bytes + kBookkeeping});
    m_byKey.emplace(key, m_entries.begin());
    m_bytes += m_entries.front().bytes;
    while (m_bytes > m_budget) {
        m_bytes -= m_entries.back().bytes;
        m_byKey.erase(m_entries.back().key);
        m_entries.pop_back();
    }
}

}  // namespace lanescope::lsc
