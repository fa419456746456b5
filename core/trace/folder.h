#pragma once

// Folds events that are too narrow to see.
//
// At zoom z, time is cut into cells of 2^z ns. The events of a row that are shorter than a cell and start in
// the same cell become one item. Cells nest, so folding what was folded at a finer zoom gives exactly what
// folding the events would, and a stored summary can stand in for its events in any coarser view.

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

#include "core/trace/draw_item.h"
#include "core/trace/index.h"
#include "core/trace/saturating.h"

namespace lanescope {

/// It is always finite.
constexpr float toDrawnValue(double value) {
    constexpr double kMost = std::numeric_limits<float>::max();
    return static_cast<float>(value > -kMost ? std::min(value, kMost) : -kMost);
}

constexpr DrawItem toDrawItem(const Event& event, std::uint16_t row, std::uint64_t position) {
    const Time length = event.duration();
    DrawItem item{event.start, event.end,  1,          length,      length,
                  position,    event.name, event.kind, event.flags, row};
    if (event.kind == EventKind::Sample)
        item.lowest = item.highest = item.latest = toDrawnValue(event.sampleValue());
    return item;
}

class Folder {
public:
    static constexpr int kMaxZoom = 63;

    explicit Folder(int zoom) : m_zoom(zoom) {}

    /// The items of each row must come in order.
    void add(const DrawItem& item) {
        if (item.row >= m_openFolds.size()) m_openFolds.resize(item.row + 1, kNone);
        std::size_t& open = m_openFolds[item.row];
        // Events overlap in the last row, so only folding them all keeps its items few.
        const bool narrow = item.longest >> m_zoom == 0 || item.row == kMaxRows - 1;
        if (narrow && open != kNone && m_items[open].start >> m_zoom == item.start >> m_zoom) {
            absorb(m_items[open], item);
            return;
        }
        open = narrow ? m_items.size() : kNone;
        m_items.push_back(item);
    }

    /// Adds a summary whose positions count from `base`.
    void add(const std::vector<DrawItem>& summary, std::uint64_t base) {
        for (DrawItem item : summary) {
            item.position += base;
            add(item);
        }
    }

    std::size_t size() const { return m_items.size(); }
    std::vector<DrawItem> take() && { return std::move(m_items); }

private:
    static constexpr std::size_t kNone = ~std::size_t{0};

    static void absorb(DrawItem& fold, const DrawItem& item) {
        fold.end = std::max(fold.end, item.end);
        fold.count += item.count;
        fold.busy = saturatingAdd(fold.busy, item.busy);
        fold.flags |= item.flags;
        fold.lowest = std::min(fold.lowest, item.lowest);
        fold.highest = std::max(fold.highest, item.highest);
        fold.latest = item.latest;
        if (item.longest <= fold.longest) return;
        fold.longest = item.longest;
        fold.position = item.position;
        fold.name = item.name;
        fold.kind = item.kind;
    }

    int m_zoom;
    std::vector<DrawItem> m_items;
    /// For each row, the item that may still grow.
    std::vector<std::size_t> m_openFolds;
};

}  // namespace lanescope
