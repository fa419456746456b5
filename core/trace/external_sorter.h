#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/trace/random_access_file.h"

namespace lanescope {

/// Sorts more records than fit in memory, each with any bytes attached: add them all, and then call next()
/// for each. Records that tie come in any order. A temporary file that cannot be written throws Error.
template <typename Record>
class ExternalSorter {
    static_assert(std::is_trivially_copyable_v<Record>);

public:
    explicit ExternalSorter(std::size_t memoryLimit = std::size_t{48} << 20) : m_memoryLimit(memoryLimit) {}

    void add(const Record& record, std::string_view attached = {}) {
        // Pages that are never written cost nothing, and growing would copy.
        if (m_entries.capacity() == 0) m_entries.reserve(m_memoryLimit / sizeof(Entry) + 1);
        m_entries.push_back({record, static_cast<std::uint32_t>(m_attached.size()),
                             static_cast<std::uint32_t>(attached.size())});
        if (!attached.empty()) m_attached += attached;
        ++m_size;
        if (m_entries.size() * sizeof(Entry) + m_attached.size() >= m_memoryLimit) spill();
    }

    std::uint64_t size() const { return m_size; }

    /// Moves to the next record, or the first. False past the last.
    bool next() {
        if (!std::exchange(m_reading, true)) {
            startReading();
        } else if (!m_file) {
            ++m_position;
        } else if (!m_runs.empty()) {
            std::ranges::pop_heap(m_runs, isLater);
            readNext(m_runs.back()) ? void(std::ranges::push_heap(m_runs, isLater)) : m_runs.pop_back();
        }
        return m_file ? !m_runs.empty() : m_position < m_entries.size();
    }

    // These two last until next().
    const Record& record() const { return current().record; }
    std::string_view attached() const {
        return {(m_file ? m_runs.front().buffer : m_attached).data() + current().offset, current().size};
    }

private:
    static constexpr std::size_t kBufferSize = std::size_t{128} << 10;

    struct Entry {
        Record record;
        /// Of the attached bytes, in their buffer.
        std::uint32_t offset;
        std::uint32_t size;
    };

    /// Sorted entries in the file, each followed by its bytes.
    struct Run {
        std::uint64_t unread = 0;
        std::uint64_t end = 0;
        std::string buffer;
        std::size_t taken = 0;
        Entry head{};
    };

    static bool isLater(const Run& a, const Run& b) { return b.head.record < a.head.record; }
    const Entry& current() const { return m_file ? m_runs.front().head : m_entries[m_position]; }

    void sortEntries() {
        const auto before = [](const Entry& a, const Entry& b) { return a.record < b.record; };
        if (!std::is_sorted(m_entries.begin(), m_entries.end(), before))
            std::sort(m_entries.begin(), m_entries.end(), before);
    }

    void spill() {
        sortEntries();
        if (!m_file) m_file.emplace(RandomAccessFile::scratch());
        const std::uint64_t begin = m_runs.empty() ? 0 : m_runs.back().end;
        Run& run = m_runs.emplace_back(Run{begin, begin});
        std::string buffer;
        for (const Entry& entry : m_entries) {
            buffer.append(reinterpret_cast<const char*>(&entry), sizeof entry);
            buffer.append(m_attached, entry.offset, entry.size);
            if (buffer.size() < kBufferSize && &entry != &m_entries.back()) continue;
            m_file->write(run.end, std::as_bytes(std::span(buffer)));
            run.end += buffer.size();
            buffer.clear();
        }
        m_entries.clear();
        m_attached.clear();
    }

    void startReading() {
        if (!m_file) return sortEntries();
        if (!m_entries.empty()) spill();
        m_entries = std::vector<Entry>();
        m_attached.shrink_to_fit();
        for (Run& run : m_runs) readNext(run);
        std::ranges::make_heap(m_runs, isLater);
    }

    void fill(Run& run, std::size_t needed) const {
        const std::size_t held = run.buffer.size() - run.taken;
        if (held >= needed) return;
        const std::size_t more = std::min<std::uint64_t>(std::max(needed, kBufferSize), run.end - run.unread);
        run.buffer.erase(0, std::exchange(run.taken, 0));
        run.buffer.resize(held + more);
        m_file->read(run.unread, std::as_writable_bytes(std::span(run.buffer)).subspan(held));
        run.unread += more;
    }

    bool readNext(Run& run) const {
        if (run.taken == run.buffer.size() && run.unread == run.end) return false;
        fill(run, sizeof(Entry));
        std::memcpy(&run.head, run.buffer.data() + run.taken, sizeof(Entry));
        run.taken += sizeof(Entry);
        fill(run, run.head.size);
        run.head.offset = static_cast<std::uint32_t>(run.taken);
        run.taken += run.head.size;
        return true;
    }

    std::size_t m_memoryLimit;
    std::uint64_t m_size = 0;
    std::vector<Entry> m_entries;
    std::string m_attached;
    std::optional<RandomAccessFile> m_file;
    /// While reading, a heap.
    std::vector<Run> m_runs;
    bool m_reading = false;
    std::size_t m_position = 0;
};

}  // namespace lanescope
