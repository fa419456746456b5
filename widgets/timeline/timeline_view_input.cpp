// How the timeline answers the mouse and the keys.

#include <QApplication>
#include <QKeyEvent>
#include <QScrollBar>
#include <QToolTip>
#include <cmath>

#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"
#include "widgets/timeline/timeline_view.h"

namespace lanescope {
namespace {

using Hit = TimelineScene::Hit;
using Move = ZoomHistory::Move;

constexpr double kZoomStep = 1.4;
constexpr int kPanStep = 80;
constexpr double kWheelNotch = 120;

}  // namespace

void TimelineView::zoomIn() {
    zoomAroundFocus(kZoomStep);
}

void TimelineView::zoomOut() {
    zoomAroundFocus(1 / kZoomStep);
}

void TimelineView::zoomAroundFocus(double factor) {
    const QRect area = m_scene.trackArea();
    const std::optional<PlacedEvent>& selected = m_context.selection().event;
    double x = area.width() / 2.0;
    if (m_scene.pointer && m_scene.pointer->x() >= area.left()) {
        x = m_scene.pointer->x() - area.left();
    } else if (selected && m_scene.scale.view().overlaps(selected->start, selected->end)) {
        x = std::clamp<double>(m_scene.scale.xOf(selected->start + selected->duration() / 2), 0,
                               area.width());
    }
    m_scene.scale.zoom(factor, x);
    viewMoved(Move::Zoom);
}

void TimelineView::hover(std::optional<QPoint> position) {
    const Hit hit = position && !m_drag ? m_scene.hitAt(*position) : Hit();
    m_scene.pointer = position;
    m_scene.hovered.reset();
    if (hit.item) m_scene.hovered = EventId{hit.band->track, hit.item->position};
    if (m_drag && m_drag->moved) {
        viewport()->setCursor(m_drag->selectsRange ? Qt::SplitHCursor : Qt::ClosedHandCursor);
    } else if (position && position->y() < m_scene.rulerHeight && position->x() >= m_scene.headerWidth) {
        viewport()->setCursor(Qt::IBeamCursor);
    } else {
        viewport()->setCursor(hit.item ? Qt::PointingHandCursor : Qt::ArrowCursor);
    }
    viewport()->update();
}

void TimelineView::click(QPoint position) {
    const Hit hit = m_scene.hitAt(position);
    if (hit.band && m_scene.pinBox(*hit.band).contains(position)) return togglePinned(hit.band->track);
    if (hit.band && isDerived(hit.band->track)) return;
    if (hit.item) {
        m_context.selectEvent(m_scene.frame.trace(), {hit.band->track, hit.item->position},
                              TraceContext::Reveal::No);
    } else if (position.y() < m_scene.rulerHeight) {
        m_context.setRange(std::nullopt);
    } else if (hit.band && hit.band->collapsible &&
               (position.x() < m_scene.headerWidth || hit.band->rows == 0)) {
        toggleCollapsed(hit.band->track);
    }
}

bool TimelineView::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::Leave) hover(std::nullopt);
    if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const QString text =
        m_context.trace() ? describePlace(m_scene, *m_context.trace(), help->pos()) : QString();
    const QPoint reach(TimelineScene::kHitTolerance, TimelineScene::kHitTolerance);
    QToolTip::showText(help->globalPos(), plainToolTip(text), viewport(),
                       {help->pos() - reach, help->pos() + reach});
    return true;
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
    if (event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier)) return event->ignore();
    switch (event->key()) {
    case Qt::Key_W:
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoomIn();
    case Qt::Key_S:
    case Qt::Key_Minus: return zoomOut();
    case Qt::Key_A:
    case Qt::Key_Left: m_scene.scale.pan(-kPanStep); return viewMoved(Move::Pan);
    case Qt::Key_D:
    case Qt::Key_Right: m_scene.scale.pan(kPanStep); return viewMoved(Move::Pan);
    case Qt::Key_F: return fit();
    case Qt::Key_M: return measureSelection();
    case Qt::Key_B: return markPlace();
    case Qt::Key_Backspace: return event->modifiers().testFlag(Qt::ShiftModifier) ? goForward() : goBack();
    case Qt::Key_Home: return fitAll();
    case Qt::Key_End: return setFollowing(true);
    case Qt::Key_Comma: return selectNeighbour(-1);
    case Qt::Key_Period: return selectNeighbour(1);
    case Qt::Key_Escape:
        return m_context.range() ? m_context.setRange(std::nullopt) : m_context.clearSelection();
    default: QAbstractScrollArea::keyPressEvent(event);
    }
}

void TimelineView::wheelEvent(QWheelEvent* event) {
    const double x = event->position().x() - m_scene.headerWidth;
    if (x < 0) return QAbstractScrollArea::wheelEvent(event);
    const QPointF notches = QPointF(event->angleDelta()) / kWheelNotch;
    if (std::abs(notches.x()) > std::abs(notches.y())) {
        m_scene.scale.pan(-notches.x() * kPanStep);
    } else if (event->modifiers().testFlag(Qt::ShiftModifier)) {
        m_scene.scale.pan(-notches.y() * kPanStep);
    } else {
        m_scene.scale.zoom(std::pow(kZoomStep, notches.y()), x);
        return viewMoved(Move::Zoom);
    }
    viewMoved(Move::Pan);
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
    if (!m_context.trace()) return;
    if (event->button() == Qt::BackButton) return goBack();
    if (event->button() == Qt::ForwardButton) return goForward();
    const bool onRuler = event->pos().y() < m_scene.rulerHeight;
    const bool selectsRange = event->button() == Qt::LeftButton && event->pos().x() >= m_scene.headerWidth &&
                              (onRuler || event->modifiers().testFlag(Qt::ShiftModifier));
    m_drag =
        Drag{event->pos(), m_scene.scale, m_scene.scrollY, selectsRange, m_scene.snappedTimeAt(event->pos())};
    const TrackLayout::Band* band = m_scene.hitAt(event->pos()).band;
    if (band && event->button() == Qt::LeftButton && event->pos().x() < m_scene.headerWidth)
        m_drag->track = band->track;
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
    const QPoint travel = m_drag ? event->pos() - m_drag->origin : QPoint();
    if (m_drag && (m_drag->moved || travel.manhattanLength() >= QApplication::startDragDistance())) {
        m_drag->moved = true;
        if (m_drag->selectsRange) {
            const Time time = m_scene.snappedTimeAt(event->pos());
            m_scene.range = TimeRange{std::min(m_drag->anchor, time), std::max(m_drag->anchor, time)};
        } else if (m_drag->track) {
            aimTrack(*m_drag->track, event->pos().y());
        } else {
            m_scene.scale = m_drag->scale;
            m_scene.scale.setWidth(m_scene.trackArea().width());
            m_scene.scale.pan(-travel.x());
            verticalScrollBar()->setValue(m_drag->scrollY - travel.y());
            // A drag up or down only scrolls the tracks.
            std::abs(travel.x()) < QApplication::startDragDistance() ? viewChanged() : viewMoved(Move::Pan);
        }
    }
    hover(event->pos());
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<Drag> drag = std::exchange(m_drag, std::nullopt);
    if (drag && !drag->moved && event->button() == Qt::LeftButton) click(event->pos());
    if (const auto drop = std::exchange(m_scene.drop, std::nullopt); drop && drag && drag->track)
        moveTrack(*drag->track, drop->place);
    if (drag && drag->moved && drag->selectsRange) {
        if (m_scene.range && m_scene.range->length() == 0) m_scene.range.reset();
        m_context.setRange(m_scene.range);
    }
    hover(event->pos());
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
    const DrawItem* item = m_scene.hitAt(event->pos()).item;
    if (!item) return mousePressEvent(event);
    showRange({item->start, item->end}, 1);
}

}  // namespace lanescope
