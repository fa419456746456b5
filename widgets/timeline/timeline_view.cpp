#include "widgets/timeline/timeline_view.h"

#include <QApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>
#include <cmath>

#include "core/base/text.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

constexpr double kZoomStep = 1.4;
constexpr int kPanStep = 80;
constexpr int kHitTolerance = 4;
/// The horizontal scroll bar's units for the whole trace.
constexpr int kScrollUnits = 1'000'000;
constexpr double kWheelNotch = 120;

}  // namespace

TimelineView::TimelineView(TraceContext& context) : m_context(context), m_job(new BackgroundJob(this)) {
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setAccessibleName("Timeline");
    viewport()->setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);

    connect(horizontalScrollBar(), &QScrollBar::actionTriggered, this, [this] {
        const TimeRange bounds = m_scene.scale.bounds();
        const long double share =
            static_cast<long double>(horizontalScrollBar()->sliderPosition()) / kScrollUnits;
        m_scene.scale.moveTo(bounds.begin + static_cast<Time>(share * bounds.length()));
        viewChanged();
    });
    connect(m_job, &BackgroundJob::failed, this, [this](const QString& message) {
        // A trace whose launches are damaged still has its events to show.
        if (std::exchange(m_opening, false)) viewChanged();
        emit m_context.failed(message);
    });
    connect(&context, &TraceContext::traceChanged, this, &TimelineView::openTrace);
    connect(&context, &TraceContext::rangeChanged, this, [this] {
        m_scene.range = m_context.range();
        viewport()->update();
    });
    connect(&context, &TraceContext::selectionChanged, this, [this](TraceContext::Reveal how) {
        const std::optional<PlacedEvent>& selected = m_context.selection().event;
        if (selected && how == TraceContext::Reveal::Yes) reveal(*selected);
        viewport()->update();
    });
}

void TimelineView::showRange(TimeRange range, double margin) {
    m_scene.scale.show(range, margin);
    viewChanged();
}

void TimelineView::zoomIn() {
    zoomAroundFocus(kZoomStep);
}

void TimelineView::zoomOut() {
    zoomAroundFocus(1 / kZoomStep);
}

void TimelineView::fit() {
    const std::optional<PlacedEvent>& selected = m_context.selection().event;
    if (m_context.range() || !selected) return showRange(m_context.range().value_or(m_deviceWork));
    showRange({selected->start, selected->end}, 1);
}

void TimelineView::fitAll() {
    m_scene.scale.showAll();
    viewChanged();
}

void TimelineView::selectNeighbour(int offset) {
    if (const std::optional<PlacedEvent>& selected = m_context.selection().event) {
        // Stepping back from the first wraps around to a position that no track has.
        const EventId next{selected->id.track, selected->id.position + offset};
        if (next.position < m_context.trace()->eventCount(next.track)) {
            m_context.selectEvent(next, TraceContext::Reveal::Yes);
        }
        return;
    }
    for (const TrackLayout::Band& band : m_scene.visibleBands()) {
        const std::span<const DrawItem> items = m_scene.frame.items(band.track, 0);
        if (items.empty()) continue;
        return m_context.selectEvent({band.track, items.front().position}, TraceContext::Reveal::No);
    }
}

void TimelineView::openTrace() {
    m_job->cancel();
    m_collapsed.clear();
    m_drag.reset();
    m_scene = {};
    const std::shared_ptr<const Trace>& trace = m_context.trace();
    m_opening = trace != nullptr;
    if (!trace) return;
    m_headerWidth = preferredHeaderWidth(*trace, fontMetrics());
    m_deviceWork = trace->span();
    m_scene.scale.setSpan(trace->span());
    verticalScrollBar()->setValue(0);
    layOutTracks();
    m_job->start([this, trace](const std::stop_token&) {
        return [this, range = deviceWorkRange(*trace)] {
            m_opening = false;
            m_deviceWork = range;
            showRange(range);
            if (m_context.selection().event) reveal(*m_context.selection().event);
        };
    });
}

void TimelineView::layOutTracks() {
    if (!m_context.trace()) return;
    const int lineHeight = fontMetrics().height();
    m_scene.size = viewport()->size();
    m_scene.rulerHeight = lineHeight + 11;
    m_scene.headerWidth = std::min(m_headerWidth, m_scene.size.width() / 3);
    m_scene.scale.setWidth(m_scene.trackArea().width());
    m_scene.layout = TrackLayout(*m_context.trace(), m_collapsed, lineHeight + 11);
    m_scene.hovered.reset();

    const int room = m_scene.trackArea().height();
    verticalScrollBar()->setRange(0, std::max(m_scene.layout.height() - room, 0));
    verticalScrollBar()->setPageStep(room);
    verticalScrollBar()->setSingleStep(m_scene.layout.rowHeight());
    viewChanged();
}

void TimelineView::viewChanged() {
    const TimeRange bounds = m_scene.scale.bounds();
    const TimeRange view = m_scene.scale.view();
    const auto units = [&](Time time) {
        return static_cast<int>(static_cast<double>(time) / static_cast<double>(bounds.length()) *
                                kScrollUnits);
    };
    QScrollBar* bar = horizontalScrollBar();
    bar->setRange(0, kScrollUnits - units(view.length()));
    bar->setPageStep(std::max(units(view.length()), 1));
    bar->setSingleStep(std::max(bar->pageStep() / 10, 1));
    if (!bar->isSliderDown()) bar->setValue(units(view.begin - bounds.begin));
    requestFrame();
    viewport()->update();
}

void TimelineView::requestFrame() {
    if (!m_context.trace() || m_opening) return;
    // Cancelling at each step of a long zoom would show nothing new until it ended, so this waits its turn.
    m_frameIsStale = m_job->isBusy();
    if (m_frameIsStale) return;
    std::vector<TrackId> tracks;
    for (const TrackLayout::Band& band : m_scene.visibleBands()) {
        if (band.rows > 0) tracks.push_back(band.track);
    }
    m_job->start(
        [this, trace = m_context.trace(), tracks, scale = m_scene.scale](const std::stop_token& stop) {
            auto frame = std::make_shared<TimelineFrame>(*trace, tracks, scale.view(), scale.width(), stop);
            return [this, frame] {
                m_scene.frame = std::move(*frame);
                hover(m_scene.pointer);
                if (m_frameIsStale) requestFrame();
            };
        });
}

void TimelineView::reveal(const PlacedEvent& event) {
    const Trace& trace = *m_context.trace();
    if (event.row > 0) m_collapsed.erase(event.id.track);
    for (auto above = trace.track(event.id.track).parent; above; above = trace.track(*above).parent) {
        m_collapsed.erase(*above);
    }
    const TimeRange view = m_scene.scale.view();
    if (!view.overlaps(event.start, event.end)) {
        m_scene.scale.moveTo(event.start - std::max(view.length() - event.duration(), view.length() / 5) / 2);
    }
    layOutTracks();
    if (const std::optional<QRect> box = m_scene.box(event)) {
        const QRect area = m_scene.trackArea().adjusted(0, TrackLayout::kPadding, 0, -TrackLayout::kPadding);
        const int excess = std::min(box->top() - area.top(), 0) + std::max(box->bottom() - area.bottom(), 0);
        verticalScrollBar()->setValue(m_scene.scrollY + excess);
    }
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
    viewChanged();
}

TimelineView::Hit TimelineView::hitAt(QPoint position) const {
    const int y = m_scene.toLayoutY(position.y());
    const std::span<const TrackLayout::Band> bands = m_scene.layout.between(y, y + 1);
    if (position.y() < m_scene.rulerHeight || bands.empty()) return {};
    const TrackLayout::Band& band = bands.front();
    if (position.x() < m_scene.headerWidth || band.rows == 0) return {&band};
    const int row =
        std::clamp((y - m_scene.layout.rowTop(band, 0)) / m_scene.layout.rowHeight(), 0, band.rows - 1);
    const Time time = m_scene.timeAt(position.x());
    const Time tolerance = m_scene.timeAt(position.x() + kHitTolerance) - time;
    return {&band, m_scene.frame.itemAt(band.track, row, time, tolerance)};
}

QString TimelineView::describe(const Hit& hit) const {
    const Trace& trace = *m_context.trace();
    const DrawItem& item = *hit.item;
    QStringList lines;
    if (item.count > 1)
        lines << displayText(formatCount(item.count, "event") + " are folded here. The longest:");
    lines << displayText(trace.text(item.name));
    if (item.count > 1 || !hasFlag(item.flags, EventFlags::Untimed)) {
        lines << displayText(formatDuration(item.longest)) + (m_context.isEmulated() ? " (emulated)" : "") +
                     (item.count > 1 ? "" : ", from " + formatTimestamp(item.start - trace.span().begin));
    }
    if (item.count == 1) lines << describeFlags(item.flags);
    return lines.join('\n');
}

void TimelineView::hover(std::optional<QPoint> position) {
    const Hit hit = position && !m_drag ? hitAt(*position) : Hit();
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
    const Hit hit = hitAt(position);
    if (hit.item) {
        m_context.selectEvent({hit.band->track, hit.item->position}, TraceContext::Reveal::No);
    } else if (position.y() < m_scene.rulerHeight) {
        m_context.setRange(std::nullopt);
    } else if (hit.band && hit.band->collapsible &&
               (position.x() < m_scene.headerWidth || hit.band->rows == 0)) {
        if (m_collapsed.erase(hit.band->track) == 0) m_collapsed.insert(hit.band->track);
        layOutTracks();
    }
}

bool TimelineView::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::Leave) hover(std::nullopt);
    if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const Hit hit = hitAt(help->pos());
    QString text;
    if (hit.item) {
        text = describe(hit);
    } else if (hit.band && help->pos().x() < m_scene.headerWidth) {
        const Trace& trace = *m_context.trace();
        text = displayText(trackTitle(trace.track(hit.band->track)));
        if (hit.band->rows > 0)
            text += '\n' + displayText(formatCount(trace.eventCount(hit.band->track), "event"));
    } else if (help->pos().y() < m_scene.rulerHeight) {
        text = "Drag here to select a range of time.";
    }
    const QPoint reach(kHitTolerance, kHitTolerance);
    QToolTip::showText(help->globalPos(), plainToolTip(text), viewport(),
                       {help->pos() - reach, help->pos() + reach});
    return true;
}

void TimelineView::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    if (m_context.trace() && m_scene.layout.height() > 0) return paintTimeline(painter, m_scene, m_context);
    painter.fillRect(viewport()->rect(), theme().base);
    painter.setPen(theme().dimText);
    painter.drawText(
        viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap,
        "This capture holds no events. Check that the program uses HIP and gets as far as a call.");
}

void TimelineView::resizeEvent(QResizeEvent*) {
    layOutTracks();
}

void TimelineView::scrollContentsBy(int, int dy) {
    m_scene.scrollY = verticalScrollBar()->value();
    if (dy != 0) viewChanged();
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
    case Qt::Key_Left: m_scene.scale.pan(-kPanStep); return viewChanged();
    case Qt::Key_D:
    case Qt::Key_Right: m_scene.scale.pan(kPanStep); return viewChanged();
    case Qt::Key_F: return fit();
    case Qt::Key_Home: return fitAll();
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
    }
    viewChanged();
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
    const bool onRuler = event->pos().y() < m_scene.rulerHeight;
    const bool selectsRange = event->button() == Qt::LeftButton && event->pos().x() >= m_scene.headerWidth &&
                              (onRuler || event->modifiers().testFlag(Qt::ShiftModifier));
    m_drag = Drag{event->pos(), m_scene.scale, m_scene.scrollY, selectsRange};
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
    const QPoint travel = m_drag ? event->pos() - m_drag->origin : QPoint();
    if (m_drag && (m_drag->moved || travel.manhattanLength() >= QApplication::startDragDistance())) {
        m_drag->moved = true;
        if (m_drag->selectsRange) {
            const Time anchor = m_drag->scale.timeAt(m_drag->origin.x() - m_scene.headerWidth);
            const Time time = m_scene.timeAt(event->pos().x());
            m_scene.range = TimeRange{std::min(anchor, time), std::max(anchor, time)};
        } else {
            m_scene.scale = m_drag->scale;
            m_scene.scale.setWidth(m_scene.trackArea().width());
            m_scene.scale.pan(-travel.x());
            verticalScrollBar()->setValue(m_drag->scrollY - travel.y());
            viewChanged();
        }
    }
    hover(event->pos());
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<Drag> drag = std::exchange(m_drag, std::nullopt);
    if (drag && !drag->moved && event->button() == Qt::LeftButton) click(event->pos());
    if (drag && drag->moved && drag->selectsRange) {
        if (m_scene.range && m_scene.range->length() == 0) m_scene.range.reset();
        m_context.setRange(m_scene.range);
    }
    hover(event->pos());
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
    const DrawItem* item = hitAt(event->pos()).item;
    if (!item) return mousePressEvent(event);
    showRange({item->start, item->end}, 1);
}

}  // namespace lanescope

#include "moc_timeline_view.cpp"
