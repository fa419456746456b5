#pragma once

#include <functional>
#include <stop_token>
#include <vector>

#include "core/trace/store.h"

namespace lanescope {

/// Searches the tree of one sequence.
class SequenceView {
public:
    /// A record that a search found. It is valid during the visit only.
    struct Found {
        const Event& event;
        const IndexEntry& page;
        std::size_t index;
        std::uint64_t position;
    };
    using Visitor = std::function<void(const Found&)>;

    SequenceView(const TraceStore& store, const Sequence& sequence)
        : m_store(store), m_root(sequence.root), m_rowCount(sequence.rowCount) {}

    /// Visits nothing if there is no such position, or its page is damaged.
    void at(std::uint64_t position, const Visitor& visit) const { from(position, 1, visit); }
    void from(std::uint64_t position, std::uint64_t count, const Visitor& visit) const;
    void overlapping(TimeRange range, const Visitor& visit, const std::stop_token& stop) const;
    void correlated(std::uint64_t correlation, KindSet kinds, const Visitor& visit) const;
    std::uint64_t countBefore(Time time) const;
    /// The items of a Folder of this zoom that overlap `range`.
    std::vector<DrawItem> fold(TimeRange range, int zoom) const;

private:
    /// Each is given an entry and the position of its first record.
    using EntryFilter = std::function<bool(const IndexEntry&, std::uint64_t)>;
    using PageVisitor = std::function<void(const IndexEntry&, std::uint64_t, const std::vector<Event>&)>;

    /// Visits, in order, the pages that `enter` accepts along with all their ancestors.
    void walk(const EntryFilter& enter, const PageVisitor& visit) const;

    const TraceStore& m_store;
    const IndexEntry& m_root;
    std::uint32_t m_rowCount;
};

}  // namespace lanescope
