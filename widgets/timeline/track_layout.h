#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "core/trace/ids.h"

namespace lanescope {

class Trace;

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
    };

    TrackLayout() = default;
    TrackLayout(const Trace& trace, const std::set<TrackId>& collapsed, int rowHeight);

    int height() const { return m_bands.empty() ? 0 : m_bands.back().top + m_bands.back().height; }
    int rowHeight() const { return m_rowHeight; }
    int rowTop(const Band& band, int row) const { return band.top + kPadding + row * m_rowHeight; }

    /// The bands that reach into the pixels from `top` up to `bottom`.
    std::span<const Band> between(int top, int bottom) const;
    /// Null if the track is hidden.
    const Band* find(TrackId track) const;

private:
    std::vector<Band> m_bands;
    int m_rowHeight = 1;
};

}  // namespace lanescope
