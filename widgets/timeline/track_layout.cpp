#include "widgets/timeline/track_layout.h"

#include <algorithm>

#include "core/trace/running_call.h"
#include "core/trace/trace.h"

namespace lanescope {
namespace {

/// Keeps the sum of heights within an int, whatever a file claims.
constexpr int kGreatestHeight = 1 << 30;
constexpr std::uint32_t kMostRows = 1 << 16;

/// Markers lie above the threads and devices whose work they name.
int rankOf(TrackKind kind) {
    return kind == TrackKind::Markers ? -1 : toNumber(kind);
}

int rowsOf(const Trace& trace, TrackId track) {
    if (trace.eventCount(track) == 0) return runningCallOf(trace.track(track)) ? 1 : 0;
    return static_cast<int>(std::clamp(trace.rowCount(track), 1U, kMostRows));
}

/// For each track, its children that have something to show, last first. The final entry holds the roots.
std::vector<std::vector<TrackId>> childrenOf(const Trace& trace) {
    const std::span<const Track> tracks = trace.tracks();
    std::vector<std::vector<TrackId>> children(tracks.size() + 1);
    for (std::size_t index = tracks.size(); index-- > 0;) {
        const auto id = static_cast<TrackId>(index);
        if (rowsOf(trace, id) == 0 && children[index].empty() && !trace.pausedSince(id)) continue;
        const std::optional<TrackId> parent = tracks[index].parent;
        children[parent ? toNumber(*parent) : tracks.size()].push_back(id);
    }
    for (std::vector<TrackId>& siblings : children) {
        std::ranges::stable_sort(siblings, std::greater(), [&](TrackId id) {
            return std::pair(rankOf(trace.track(id).kind), trace.track(id).number);
        });
    }
    return children;
}

}  // namespace

TrackLayout::TrackLayout(const Trace& trace, const std::set<TrackId>& collapsed, int rowHeight)
    : m_rowHeight(rowHeight) {
    const std::vector<std::vector<TrackId>> children = childrenOf(trace);
    std::vector<Band> pending;
    for (const TrackId root : children.back()) pending.push_back({.track = root});
    while (!pending.empty() && height() < kGreatestHeight) {
        Band band = pending.back();
        pending.pop_back();
        const std::vector<TrackId>& below = children[toNumber(band.track)];
        if (trace.track(band.track).kind == TrackKind::Process) band.process = band.track;
        const bool holdsPauses = band.process == band.track && trace.holds(band.track, EventKind::Pause);
        const int rows = holdsPauses ? 0 : rowsOf(trace, band.track);
        band.collapsible = rows > 1 || !below.empty();
        band.collapsed = band.collapsible && collapsed.contains(band.track);
        band.rows = band.collapsed ? std::min(rows, 1) : rows;
        band.top = height();
        band.height = band.rows == 0 ? rowHeight : band.rows * rowHeight + 2 * kPadding;
        m_bands.push_back(band);
        if (band.collapsed) continue;
        for (const TrackId child : below)
            pending.push_back({.track = child, .process = band.process, .depth = band.depth + 1});
    }
}

std::span<const TrackLayout::Band> TrackLayout::between(int top, int bottom) const {
    const auto first = std::ranges::partition_point(
        m_bands, [&](const Band& band) { return band.top + band.height <= top; });
    return {first,
            std::partition_point(first, m_bands.end(), [&](const Band& band) { return band.top < bottom; })};
}

const TrackLayout::Band* TrackLayout::find(TrackId track) const {
    const auto found = std::ranges::find(m_bands, track, &Band::track);
    return found == m_bands.end() ? nullptr : &*found;
}

}  // namespace lanescope
