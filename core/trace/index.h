#pragma once

// The index that lets a Trace answer without reading all of its events.
//
// A *sequence* is the events of a track, or the records of a table, in order. It is cut into *pages*, which
// are the leaves of a tree. Each entry of the tree sums up all that lies below it, so a search by position,
// time or correlation reads one path, and drawing stops at the first entry whose summary is fine enough.

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "core/trace/draw_item.h"
#include "core/trace/event.h"
#include "core/trace/totals.h"

namespace lanescope {

/// Events that would lie deeper share the last row.
inline constexpr std::uint32_t kMaxRows = 1024;

/// The order of a sequence. Records that tie stay in the order in which they were added.
constexpr bool comesBefore(const Event& a, const Event& b) {
    if (a.start != b.start) return a.start < b.start;
    return std::tie(b.end, a.correlation, a.part) < std::tie(a.end, b.correlation, b.part);
}

/// A set of EventKind.
using KindSet = std::uint32_t;

constexpr KindSet kindBit(EventKind kind) {
    return KindSet{1} << toNumber(kind);
}

/// Both ends are included.
struct CorrelationRange {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
};

/// Consecutive events of one stored block.
struct Slice {
    std::uint64_t block = 0;
    std::uint32_t first = 0;
    std::uint32_t count = 0;
};

/// A page, or a subtree.
struct IndexEntry {
    /// Coarser than any view, so that drawing always looks below the entry.
    static constexpr int kNoSummary = 64;

    std::uint64_t count = 0;
    Time firstStart = 0;
    Time lastStart = 0;
    Time maxEnd = 0;
    KindSet kinds = 0;
    /// Covers every correlation below, and maybe more.
    std::vector<CorrelationRange> correlations;

    /// The events as a Folder of this zoom leaves them, with positions counted from the entry's first.
    int zoom = kNoSummary;
    std::vector<DrawItem> summary;
    /// In its place, in an entry that was read: most are passed on the way down. See TraceStore::summary().
    std::string packedSummary;

    /// Names the sequence that it belongs to.
    std::uint64_t sequence = 0;
    /// 0 for a page, and else one more than its children's.
    std::uint32_t level = 0;
    /// For a subtree, where its children are stored, which rises along each level. For a page, a number that
    /// no other page has.
    std::uint64_t place = 0;
    /// A page's events are those of its slices, put in order.
    std::vector<Slice> slices;
    /// The row of each event of a page. Empty if all are 0.
    std::vector<std::uint16_t> rows;

    bool isPage() const { return level == 0; }
    std::uint16_t rowAt(std::size_t index) const { return index < rows.size() ? rows[index] : 0; }
};

struct Sequence {
    IndexEntry root;
    std::uint32_t rowCount = 0;
};

struct Index {
    /// By TrackId.
    std::vector<Sequence> tracks;
    Sequence launches;
    Sequence allocations;
    Sequence dumps;
    Sequence flows;
    /// Without the dumps that a later one replaced.
    std::uint64_t dumpCount = 0;
    Totals totals;

    std::uint64_t eventCount() const {
        std::uint64_t count = 0;
        for (const Sequence& track : tracks) count += track.root.count;
        return count;
    }
};

}  // namespace lanescope
