#include "widgets/timeline/track_layout.h"

#include <algorithm>

#include "core/base/decimal.h"
#include "core/trace/running_call.h"
#include "core/trace/trace.h"

namespace lanescope {
namespace {

/// Keeps the sum of heights within an int, whatever a file claims.
constexpr int kGreatestHeight = 1 << 30;
constexpr std::uint32_t kMostRows = 1 << 16;

std::optional<std::int64_t> numberAmong(const Properties& properties, const char* key) {
    const auto found = properties.find(key);
    return found != properties.end() ? parseInteger(found->second) : std::nullopt;
}

/// Markers lie above the threads and devices whose work they name. Other tools record deep stacks on many
/// threads, which would push the devices out of sight.
int rankOf(TrackKind kind, bool isImported) {
    if (kind == TrackKind::Markers) return -1;
    if (kind == TrackKind::Device && isImported) return -2;
    return toNumber(kind == TrackKind::Other ? TrackKind::Markers : kind);
}

/// Among its siblings, the least comes first.
auto orderOf(const Trace& trace, TrackId id) {
    const Track& track = trace.track(id);
    const bool isImported =
        trace.info().properties.contains(property::kFormat) ||
        (track.parent && trace.track(*track.parent).properties.contains(property::kFormat));
    // The processes of several files go by their ranks, and then stay in the order of the files.
    const bool isOfFile = !track.parent && track.properties.contains(property::kFile);
    const auto index = numberAmong(track.properties, isOfFile ? property::kRank : property::kSortIndex);
    return std::tuple(rankOf(track.kind, isImported), index.value_or(0), isOfFile ? 0 : track.number, id);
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
        std::ranges::stable_sort(siblings, std::greater(), [&](TrackId id) { return orderOf(trace, id); });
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
        band.isCounter = band.rows == 1 && trace.track(band.track).kind == TrackKind::Counter;
        if (band.isCounter) band.height += rowHeight / 2;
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
