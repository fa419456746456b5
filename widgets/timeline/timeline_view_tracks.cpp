// Which tracks the timeline shows, and in what order.

#include <QContextMenuEvent>
#include <QMenu>

#include "widgets/common/background_job.h"
#include "widgets/common/trace_context.h"
#include "widgets/timeline/timeline_view.h"

namespace lanescope {
namespace {

/// Deriving the counters of more takes all cores for seconds, which opening a file should not.
constexpr std::uint64_t kMostEventsCountedUnasked = 2'000'000;

void toggle(std::set<TrackId>& tracks, TrackId track) {
    if (tracks.erase(track) == 0) tracks.insert(track);
}

}  // namespace

void TimelineView::toggleCollapsed(TrackId track) {
    toggle(m_arrangement.collapsed, track);
    layOutTracks();
}

void TimelineView::togglePinned(TrackId track) {
    toggle(m_arrangement.pinned, track);
    m_arrangement.places.erase(track);
    layOutTracks();
}

void TimelineView::collapseAll(bool collapses) {
    m_arrangement.collapsed.clear();
    const Trace& trace = *m_context.trace();
    for (std::uint32_t number = 0; collapses && number < trace.tracks().size(); ++number) {
        // A lone process would leave nothing in sight.
        if (trace.track(TrackId{number}).parent) m_arrangement.collapsed.insert(TrackId{number});
    }
    layOutTracks();
}

void TimelineView::moveTrack(TrackId track, std::ptrdiff_t place) {
    std::vector<TrackId> order;
    for (const TrackLayout::Band* sibling : m_scene.layout.siblingsOf(track)) {
        if (sibling->track != track) order.push_back(sibling->track);
    }
    order.insert(order.begin() + std::clamp<std::ptrdiff_t>(place, 0, std::ssize(order)), track);
    for (std::size_t i = 0; i < order.size(); ++i) m_arrangement.places[order[i]] = i;
    layOutTracks();
}

void TimelineView::aimTrack(TrackId track, int y) {
    TimelineScene::Drop drop;
    const std::vector<const TrackLayout::Band*> siblings = m_scene.layout.siblingsOf(track);
    if (siblings.empty()) return;
    drop.y = m_scene.toViewY(siblings.front()->top);
    for (const TrackLayout::Band* sibling : siblings) {
        const int top = m_scene.toViewY(sibling->top);
        if (y < top + sibling->heightWithChildren / 2) break;
        drop.y = top + sibling->heightWithChildren;
        if (sibling->track != track) ++drop.place;
    }
    m_scene.drop = drop;
}

void TimelineView::setTrackFilter(const QString& filter) {
    m_arrangement.filter = filter;
    layOutTracks();
}

void TimelineView::setCountersShown(bool shown) {
    m_wantsCounters = shown;
    deriveCounters(true);
}

void TimelineView::deriveCounters(bool isAsked) {
    m_counterJob->cancel();
    const std::shared_ptr<const Trace>& trace = m_context.trace();
    const bool shown =
        m_wantsCounters && (isAsked || !trace || trace->eventCount() <= kMostEventsCountedUnasked);
    emit countersShownChanged(shown);
    if (std::exchange(m_scene.counters, {}).samples) layOutTracks();
    if (!shown || !trace || m_context.isLive()) return;
    m_counterJob->start([this, trace](const std::stop_token& stop) {
        return [this, counters = lanescope::deriveCounters(*trace, stop)] {
            m_scene.counters = counters;
            layOutTracks();
        };
    });
}

void TimelineView::contextMenuEvent(QContextMenuEvent* event) {
    if (!m_context.trace()) return;
    m_drag.reset();
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (const TrackLayout::Band* band = m_scene.hitAt(event->pos()).band) {
        const TrackId track = band->track;
        const std::vector<const TrackLayout::Band*> siblings = m_scene.layout.siblingsOf(track);
        const std::ptrdiff_t place = std::ranges::find(siblings, band) - siblings.begin();
        menu->addAction(band->isPinned ? "Un&pin" : "&Pin to the top", this,
                        [this, track] { togglePinned(track); });
        menu->addAction("Move &up", this, [this, track, place] { moveTrack(track, place - 1); })
            ->setEnabled(place > 0);
        menu->addAction("Move &down", this, [this, track, place] { moveTrack(track, place + 1); })
            ->setEnabled(place + 1 < std::ssize(siblings));
        menu->addSeparator();
    }
    menu->addAction("&Collapse all", this, [this] { collapseAll(true); });
    menu->addAction("&Expand all", this, [this] { collapseAll(false); });
    menu->addAction("&Reset the tracks", this, [this] {
        m_arrangement = {};
        layOutTracks();
    });
    if (event->pos().x() >= m_scene.headerWidth) {
        menu->addSeparator();
        menu->addAction("&Bookmark this time", this, [this, time = m_scene.timeAt(event->pos().x())] {
            emit bookmarkWanted({time, time});
        });
    }
    menu->popup(event->globalPos());
}

}  // namespace lanescope
