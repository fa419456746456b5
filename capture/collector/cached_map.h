#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <unordered_map>

namespace lanescope::collector {

/// A map from a recorder's numbers, for those that are looked up for nearly every record. A small table of
/// recent finds saves the division and the pointer chasing of a hash table.
template <class Value>
class CachedMap {
public:
    CachedMap() = default;
    CachedMap(const CachedMap&) = delete;
    CachedMap& operator=(const CachedMap&) = delete;

    /// Null if there is none.
    Value* find(std::uint64_t key) {
        Entry*& recent = m_recent[key % m_recent.size()];
        if (recent && recent->first == key) [[likely]]
            return &recent->second;
        const auto found = m_entries.find(key);
        if (found == m_entries.end()) return nullptr;
        recent = &*found;
        return &found->second;
    }

    Value& operator[](std::uint64_t key) {
        Value* value = find(key);
        return value ? *value : m_entries[key];
    }

    template <class Predicate>
    void eraseIf(Predicate matches) {
        m_recent = {};
        std::erase_if(m_entries, [&](const Entry& entry) { return matches(entry.second); });
    }

    auto begin() { return m_entries.begin(); }
    auto end() { return m_entries.end(); }

    auto members() {
        m_recent = {};
        return std::tie(m_entries);
    }

private:
    using Entry = std::pair<const std::uint64_t, Value>;

    std::unordered_map<std::uint64_t, Value> m_entries;
    std::array<Entry*, 64> m_recent{};
};

}  // namespace lanescope::collector
