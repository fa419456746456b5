#include "core/trace/sequence_view.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/trace/folder.h"

namespace lanescope {
namespace {

/// Twice what all rows need at a thousand pixels. It bounds the memory that a false index can take.
constexpr std::size_t kMaxDrawItems = std::size_t{2} * 1024 * kMaxRows;

bool mayOverlap(const IndexEntry& entry, TimeRange range) {
    return entry.firstStart < range.end && (entry.maxEnd > range.begin || entry.lastStart >= range.begin);
}

/// Widens a range to all the cells whose folds can reach into it.
TimeRange toWholeCells(TimeRange range, int zoom) {
    const Time cell = Time{1} << zoom;
    return {std::max(range.begin & -cell, kMinTime) - cell, ((range.end - 1) & -cell) + cell};
}

}  // namespace

void SequenceView::walk(const EntryFilter& enter, const PageVisitor& visit) const {
    // A false index could share subtrees, and so hold far more paths than nodes. No node is entered twice.
    std::vector<std::uint64_t> nextPlaces(m_root.level + 1);
    const auto descend = [&](const auto& self, const IndexEntry& entry, std::uint64_t base) -> void {
        if (entry.count == 0 || !enter(entry, base)) return;
        if (entry.isPage()) {
            visit(entry, base, *m_store.events(entry));
            return;
        }
        if (entry.place < nextPlaces[entry.level]) return;
        nextPlaces[entry.level] = saturatingAdd(entry.place, std::uint64_t{1});
        const auto children = m_store.children(entry);
        for (const IndexEntry& child : *children) {
            self(self, child, base);
            base += child.count;
        }
    };
    descend(descend, m_root, 0);
}

void SequenceView::from(std::uint64_t position, std::uint64_t count, const Visitor& visit) const {
    const std::uint64_t end = saturatingAdd(position, count);
    const auto enter = [&](const IndexEntry& entry, std::uint64_t base) {
        return base < end && (position < base || position - base < entry.count);
    };
    walk(enter, [&](const IndexEntry& page, std::uint64_t base, const std::vector<Event>& events) {
        for (std::size_t i = std::max(position, base) - base; i < events.size() && base + i < end; ++i)
            visit({events[i], page, i, base + i});
    });
}

void SequenceView::overlapping(TimeRange range, const Visitor& visit, const std::stop_token& stop) const {
    const auto enter = [&](const IndexEntry& entry, std::uint64_t) {
        if (stop.stop_requested()) throw Cancelled();
        return mayOverlap(entry, range);
    };
    walk(enter, [&](const IndexEntry& page, std::uint64_t base, const std::vector<Event>& events) {
        for (std::size_t i = 0; i < events.size() && events[i].start < range.end; ++i) {
            if (range.overlaps(events[i].start, events[i].end)) visit({events[i], page, i, base + i});
        }
    });
}

void SequenceView::correlated(std::uint64_t correlation, KindSet kinds, const Visitor& visit) const {
    const auto enter = [&](const IndexEntry& entry, std::uint64_t) {
        return (entry.kinds & kinds) != 0 &&
               std::ranges::any_of(entry.correlations, [&](CorrelationRange range) {
                   return range.first <= correlation && correlation <= range.last;
               });
    };
    walk(enter, [&](const IndexEntry& page, std::uint64_t base, const std::vector<Event>& events) {
        for (std::size_t i = 0; i < events.size(); ++i) {
            if (events[i].correlation == correlation && (kindBit(events[i].kind) & kinds) != 0)
                visit({events[i], page, i, base + i});
        }
    });
}

std::uint64_t SequenceView::countBefore(Time time) const {
    std::uint64_t count = 0;
    const auto enter = [&](const IndexEntry& entry, std::uint64_t base) {
        if (entry.firstStart >= time) return false;
        if (entry.lastStart >= time) return true;
        count = base + entry.count;
        return false;
    };
    walk(enter, [&](const IndexEntry&, std::uint64_t base, const std::vector<Event>& events) {
        count = base + (std::ranges::lower_bound(events, time, {}, &Event::start) - events.begin());
    });
    return count;
}

std::vector<DrawItem> SequenceView::fold(TimeRange range, int zoom) const {
    const TimeRange cells = toWholeCells(range, zoom);
    Folder folder(zoom);
    const auto enter = [&](const IndexEntry& entry, std::uint64_t base) {
        if (!mayOverlap(entry, cells) || folder.size() > kMaxDrawItems) return false;
        if (entry.zoom > zoom) return true;
        folder.add(*m_store.summary(entry), base);
        return false;
    };
    walk(enter, [&](const IndexEntry& page, std::uint64_t base, const std::vector<Event>& events) {
        for (std::size_t i = 0; i < events.size() && events[i].start < cells.end; ++i) {
            if (events[i].end >= cells.begin) folder.add(toDrawItem(events[i], page.rowAt(i), base + i));
        }
    });
    std::vector<DrawItem> items = std::move(folder).take();
    // A fold can end in an instant, which belongs to the range that begins there.
    std::erase_if(items, [&](const DrawItem& item) {
        return item.row >= m_rowCount || !range.overlaps(item.start, item.end + (item.count > 1 ? 1 : 0));
    });
    return items;
}

}  // namespace lanescope
