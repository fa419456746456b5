#pragma once

#include <array>
#include <memory>

#include "core/interpreter/address_map.h"
#include "core/interpreter/numbers.h"
#include "core/interpreter/observer.h"

namespace lanescope::interpreter {

/// The regions that one thread has used lately. It keeps their memory alive, and finds them without a lock.
class RegionCache {
public:
    RegionCache(const AddressMap& map, WriteJournal* journal)
        : m_map(map), m_journal(journal), m_generation(map.generation()) {}

    /// The host memory behind a range that lies in one region and allows the access; otherwise null.
    /// It stays valid until the next call.
    std::byte* translate(u64 address, u64 size, bool write) {
        std::byte* memory = find(address, size, write);
        if (write && m_journal != nullptr && memory != nullptr) [[unlikely]]
            m_journal->beforeWrite({memory, size});
        return memory;
    }

    bool hasJournal() const { return m_journal != nullptr; }

    /// Forgets everything if a region has been unmapped since the last call, and says whether it did.
    bool dropIfStale();

private:
    static constexpr std::size_t kEntries = 32;

    struct Span {
        u64 address = 0;
        u64 size = 0;
        std::byte* host = nullptr;
        bool writable = false;

        std::byte* translate(u64 first, u64 count, bool write) const {
            const u64 offset = first - address;
            return count <= size - offset && (writable || !write) ? host + offset : nullptr;
        }
    };

    std::byte* find(u64 address, u64 size, bool write) {
        for (const Span& span : m_spans) {
            if (address - span.address < span.size) return span.translate(address, size, write);
        }
        return translateUncached(address, size, write);
    }

    std::byte* translateUncached(u64 address, u64 size, bool write);

    const AddressMap& m_map;
    WriteJournal* m_journal;
    u64 m_generation;
    std::size_t m_next = 0;
    std::array<Span, kEntries> m_spans;
    std::array<std::shared_ptr<const Region>, kEntries> m_regions;
};

}  // namespace lanescope::interpreter
