#pragma once

#include <QString>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "core/trace/ids.h"

namespace lanescope {

class Trace;
struct DerivedCounters;

/// What the user has done to the tracks.
struct TrackArrangement {
    std::set<TrackId> collapsed;
    /// They come first, with their children, and do not scroll.
    std::set<TrackId> pinned;
    /// Among their siblings. Those that have none follow.
    std::map<TrackId, std::size_t> places;
    /// Parts of titles, between commas. If there are any, only the tracks that have one are shown, with those
    /// above and below them.
    QString filter;
};

/// Where each track lies, top to bottom. Tracks with no events in or below them are left out.
class TrackLayout {
public:
    static constexpr int kPadding = 4;

    /// One track's strip across the timeline.
    struct Band {
        TrackId track{};
        /// The track itself or its ancestor, whose pauses shade it.
        std::optional<TrackId> process;
        int depth = 0;
        int top = 0;
        int height = 0;
        /// The rows of events on show: none for a plain heading, and only the first when collapsed.
        int rows = 0;
        bool collapsible = false;
        bool collapsed = false;
        /// It has one row, which is higher.
        bool isCounter = false;
        bool isPinned = false;
        /// The track that it is shown under.
        std::optional<TrackId> parent;
        int heightWithChildren = 0;
    };

    TrackLayout() = default;
    TrackLayout(const Trace& trace, const DerivedCounters& counters, const TrackArrangement& arrangement,
                int rowHeight);

    int height() const { return m_bands.empty() ? 0 : m_bands.back().top + m_bands.back().height; }
    int pinnedHeight() const { return m_pinnedHeight; }
    int rowHeight() const { return m_rowHeight; }
    int rowTop(const Band& band, int row) const { return band.top + kPadding + row * m_rowHeight; }

    /// The bands that reach into the pixels from `top` up to `bottom`.
    std::span<const Band> between(int top, int bottom) const;
    /// Null if the track is hidden.
    const Band* find(TrackId track) const;
    /// Those that it can change places with, and itself, from the top.
    std::vector<const Band*> siblingsOf(TrackId track) const;

private:
    std::vector<Band> m_bands;
    int m_rowHeight = 1;
    int m_pinnedHeight = 0;
};

}  // namespace lanescope
