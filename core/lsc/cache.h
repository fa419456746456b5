#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace lanescope::lsc {

/// Keeps the most recently used of what was decoded from a file, within a budget. Any thread may use it.
/// Loading happens outside the lock, so a slow read holds up no other thread; two may then load the same
/// thing.
class Cache {
public:
    /// What is kept, and where it came from. Each kind has one type.
    using Key = std::pair<int, std::uint64_t>;

    explicit Cache(std::size_t budget) : m_budget(budget) {}

    std::shared_ptr<const void> find(Key key);
    void insert(Key key, std::shared_ptr<const void> value, std::size_t bytes);

private:
    struct Entry {
        Key key;
        std::shared_ptr<const void> value;
        std::size_t bytes;
    };

    std::mutex m_mutex;
    std::size_t m_budget;
    std::size_t m_bytes = 0;
    /// The most recently used first.
    std::list<Entry> m_entries;
    std::map<Key, std::list<Entry>::iterator> m_byKey;
};

}  // namespace lanescope::lsc
