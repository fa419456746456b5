#include "widgets/timeline/track_layout.h"

#include <QStringList>
#include <algorithm>

#include "core/base/decimal.h"
#include "core/trace/job_properties.h"
#include "core/trace/running_call.h"
#include "widgets/timeline/derived_tracks.h"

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
    // The processes of a job or of several files go by their ranks, and then stay in the order of the files.
    const bool isOfFile = !track.parent && track.properties.contains(property::kFile);
    const bool goesByRank = isOfFile || track.properties.contains(property::kWorldSize);
    const auto index = numberAmong(track.properties, goesByRank ? property::kRank : property::kSortIndex);
    return std::tuple(rankOf(track.kind, isImported), index.value_or(0), isOfFile ? 0 : track.number, id);
}

int rowsOf(const Trace& trace, TrackId track) {
    if (isDerived(track)) return 1;
    if (trace.eventCount(track) == 0) return runningCallOf(trace.track(track)) ? 1 : 0;
    return static_cast<int>(std::clamp(trace.rowCount(track), 1U, kMostRows));
}

/// The tracks that have something to show. Each list has the last first.
struct ShownTree {
    std::map<TrackId, std::vector<TrackId>> children;
    std::vector<TrackId> roots;
    std::vector<TrackId> pinned;
};

/// Of the trace's own tracks, and then of the derived ones.
std::vector<bool> passFilter(const Trace& trace, const DerivedCounters& counters, const QString& filter) {
    QStringList parts = filter.split(',');
    for (QString& part : parts) part = part.trimmed();
    parts.removeAll(QString());
    std::vector<bool> passes(trace.tracks().size() + counters.owners.size(), parts.isEmpty());
    const auto decide = [&](std::size_t index, TrackId id, std::optional<TrackId> parent) {
        const QString title = QString::fromStdString(trackTitle(shownTrack(trace, counters, id)));
        passes[index] =
            (parent && passes[toNumber(*parent)]) || std::ranges::any_of(parts, [&](const QString& part) {
                return title.contains(part, Qt::CaseInsensitive);
            });
    };
    if (parts.isEmpty()) return passes;
    std::uint32_t index = 0;
    for (; index < trace.tracks().size(); ++index)
        decide(index, TrackId{index}, trace.track(TrackId{index}).parent);
    for (std::uint32_t id = kFirstDerivedTrack; const TrackId owner : counters.owners)
        decide(index++, TrackId{id++}, owner);
    return passes;
}

ShownTree treeOf(const Trace& trace, const DerivedCounters& counters, const TrackArrangement& arrangement) {
    ShownTree tree;
    const auto add = [&](TrackId id, std::optional<TrackId> parent) {
        (arrangement.pinned.contains(id) ? tree.pinned : (parent ? tree.children[*parent] : tree.roots))
            .push_back(id);
    };
    const std::vector<bool> passes = passFilter(trace, counters, arrangement.filter);
    for (std::uint32_t index = 0; index < counters.owners.size(); ++index) {
        if (passes[trace.tracks().size() + index])
            add(TrackId{kFirstDerivedTrack + index}, counters.owners[index]);
    }
    for (std::size_t index = trace.tracks().size(); index-- > 0;) {
        const auto id = static_cast<TrackId>(index);
        if (tree.children.contains(id) || (passes[index] && (rowsOf(trace, id) > 0 || trace.pausedSince(id))))
            add(id, trace.track(id).parent);
    }
    const auto sort = [&](std::vector<TrackId>& siblings) {
        std::ranges::stable_sort(siblings, std::greater(), [&](TrackId id) {
            const auto place = arrangement.places.find(id);
            return std::tuple(place != arrangement.places.end() ? place->second : SIZE_MAX, isDerived(id),
                              orderOf(trace, id));
        });
    };
    for (auto& [parent, siblings] : tree.children) sort(siblings);
    sort(tree.roots);
    sort(tree.pinned);
    return tree;
}

}  // namespace

TrackLayout::TrackLayout(const Trace& trace, const DerivedCounters& counters,
                         const TrackArrangement& arrangement, int rowHeight)
    : m_rowHeight(rowHeight) {
    ShownTree tree = treeOf(trace, counters, arrangement);
    std::vector<Band> pending;
    pending.reserve(tree.roots.size() + tree.pinned.size());
    for (const TrackId root : tree.roots) pending.push_back({.track = root});
    for (const TrackId root : tree.pinned)
        pending.push_back(
            {.track = root, .process = trace.ancestor(root, TrackKind::Process), .isPinned = true});
    // The places of the bands above the current one, by depth.
    std::vector<std::size_t> above;
    while (!pending.empty() && height() < kGreatestHeight) {
        Band band = pending.back();
        pending.pop_back();
        const std::vector<TrackId>& below = tree.children[band.track];
        const TrackKind kind = shownTrack(trace, counters, band.track).kind;
        if (kind == TrackKind::Process) band.process = band.track;
        const bool holdsPauses = band.process == band.track && trace.holds(band.track, EventKind::Pause);
        const int rows = holdsPauses ? 0 : rowsOf(trace, band.track);
        band.collapsible = rows > 1 || !below.empty();
        band.collapsed = band.collapsible && arrangement.collapsed.contains(band.track);
        band.rows = band.collapsed ? std::min(rows, 1) : rows;
        band.top = height();
        band.height = band.rows == 0 ? rowHeight : band.rows * rowHeight + 2 * kPadding;
        band.isCounter = band.rows == 1 && kind == TrackKind::Counter;
        if (band.isCounter && !isDerived(band.track)) band.height += rowHeight / 2;
        above.resize(band.depth);
        above.push_back(m_bands.size());
        m_bands.push_back(band);
        for (const std::size_t index : above) m_bands[index].heightWithChildren += band.height;
        if (m_bands[above.front()].isPinned) m_pinnedHeight = height();
        if (band.collapsed) continue;
        for (const TrackId child : below)
            pending.push_back(
                {.track = child, .process = band.process, .depth = band.depth + 1, .parent = band.track});
    }
}

std::vector<const TrackLayout::Band*> TrackLayout::siblingsOf(TrackId track) const {
    std::vector<const Band*> siblings;
    const Band* own = find(track);
    for (const Band& band : m_bands) {
        if (own && band.parent == own->parent && band.isPinned == own->isPinned) siblings.push_back(&band);
    }
    return siblings;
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
