#include "widgets/timeline/timeline_view.h"

#include <QPainter>
#include <QScrollBar>

#include "widgets/common/background_job.h"
#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"
#include "widgets/timeline/timeline_painter.h"

namespace lanescope {
namespace {

/// The horizontal scroll bar's units for the whole trace.
constexpr int kScrollUnits = 1'000'000;
constexpr Time kFirstFollowedLength = 10'000'000'000;

}  // namespace

TimelineView::TimelineView(TraceContext& context)
    : m_context(context), m_job(new BackgroundJob(this)), m_counterJob(new BackgroundJob(this)) {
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
        panTo(bounds.begin + static_cast<Time>(share * bounds.length()));
    });
    connect(m_job, &BackgroundJob::failed, this, [this](const QString& message) {
        // A trace whose launches are damaged still has its events to show.
        if (std::exchange(m_opening, false)) viewChanged();
        emit m_context.failed(message);
    });
    connect(m_counterJob, &BackgroundJob::failed, &context, &TraceContext::failed);
    connect(&context, &TraceContext::traceChanged, this, &TimelineView::openTrace);
    connect(&context, &TraceContext::traceGrew, this, &TimelineView::growTrace);
    connect(&context, &TraceContext::rangeChanged, this, [this] {
        m_scene.range = m_context.range();
        viewport()->update();
        emit sceneChanged();
    });
    connect(&context, &TraceContext::selectionChanged, this, [this](TraceContext::Reveal how) {
        const std::optional<PlacedEvent>& selected = m_context.selection().event;
        if (selected && how == TraceContext::Reveal::Yes) reveal(*selected);
        viewport()->update();
    });
}

void TimelineView::showRange(TimeRange range, double margin) {
    m_scene.scale.show(range, margin);
    viewMoved(ZoomHistory::Move::Jump);
}

void TimelineView::fit() {
    const std::optional<PlacedEvent>& selected = m_context.selection().event;
    if (m_context.range() || !selected) return showRange(m_context.range().value_or(m_deviceWork));
    showRange({selected->start, selected->end}, 1);
}

void TimelineView::fitAll() {
    m_scene.scale.showAll();
    viewMoved(ZoomHistory::Move::Jump);
}

void TimelineView::panTo(Time begin) {
    m_scene.scale.moveTo(begin);
    viewMoved(ZoomHistory::Move::Pan);
}

void TimelineView::goBack() {
    m_scene.scale.show(m_history.back(m_shown));
    setFollowing(false);
    viewChanged();
}

void TimelineView::goForward() {
    m_scene.scale.show(m_history.forward(m_shown));
    setFollowing(false);
    viewChanged();
}

void TimelineView::measureSelection() {
    const std::optional<PlacedEvent>& selected = m_context.selection().event;
    if (selected && selected->duration() > 0) m_context.setRange(TimeRange{selected->start, selected->end});
}

void TimelineView::markPlace() {
    if (!m_context.trace()) return;
    const std::optional<PlacedEvent>& selected = m_context.selection().event;
    const bool isPointing = m_scene.pointer && m_scene.pointer->x() >= m_scene.headerWidth;
    const Time time = m_scene.timeAt(isPointing ? m_scene.pointer->x() : m_scene.trackArea().center().x());
    emit bookmarkWanted(m_context.range().value_or(selected ? TimeRange{selected->start, selected->end}
                                                            : TimeRange{time, time}));
}

void TimelineView::setMarks(std::vector<TimelineScene::Mark> marks) {
    m_scene.marks = std::move(marks);
    viewport()->update();
    emit sceneChanged();
}

void TimelineView::setSearch(std::shared_ptr<const NameSearch> search) {
    m_scene.search = std::move(search);
    viewport()->update();
}

void TimelineView::selectNeighbour(int offset) {
    if (const std::optional<PlacedEvent>& selected = m_context.selection().event) {
        // Stepping back from the first wraps around to a position that no track has.
        const EventId next{selected->id.track, selected->id.position + offset};
        if (next.position < m_context.trace()->eventCount(next.track)) {
            m_context.selectEvent(m_context.trace(), next, TraceContext::Reveal::Yes);
        }
        return;
    }
    for (const TrackLayout::Band& band : m_scene.visibleBands()) {
        const std::span<const DrawItem> items = m_scene.frame.items(band.track, 0);
        if (items.empty() || band.rows == 0 || isDerived(band.track)) continue;
        return m_context.selectEvent(m_scene.frame.trace(), {band.track, items.front().position},
                                     TraceContext::Reveal::No);
    }
}

void TimelineView::setFollowing(bool following) {
    following = following && m_context.isLive();
    if (std::exchange(m_following, following) == following) return;
    emit followingChanged(following);
    if (!following) return;
    // A view of everything goes on growing.
    const Time length = m_scene.scale.view().length();
    m_followedLength = length < drawnSpan(*m_context.trace()).length() ? length : kMaxTime;
    showEnd();
    viewChanged();
}

void TimelineView::openTrace() {
    m_job->cancel();
    m_arrangement = {};
    m_history = {};
    m_drag.reset();
    m_scene = {};
    deriveCounters(false);
    m_opening = false;
    m_following = m_context.isLive();
    m_followedLength = kFirstFollowedLength;
    emit followingChanged(m_following);
    const std::shared_ptr<const Trace>& trace = m_context.trace();
    if (!trace) return;
    m_headerWidth = preferredHeaderWidth(*trace, fontMetrics());
    m_deviceWork = trace->span();
    m_scene.scale.setSpan(drawnSpan(*trace));
    m_following ? showEnd() : findDeviceWork(true);
    verticalScrollBar()->setValue(0);
    layOutTracks();
}

void TimelineView::findDeviceWork(bool show) {
    m_opening = true;
    m_job->start([this, trace = m_context.trace(), show](const std::stop_token&) {
        return [this, range = deviceWorkRange(*trace), show] {
            m_opening = false;
            m_deviceWork = range;
            if (!show) return viewChanged();
            showRange(range);
            m_history = {};
            if (m_context.selection().event) reveal(*m_context.selection().event);
        };
    });
}

void TimelineView::growTrace() {
    const Trace& trace = *m_context.trace();
    const std::span<const TrackLayout::Band> shown = m_scene.visibleBands();
    const bool isScrolled = m_scene.scrollY > 0 && !shown.empty();
    const TrackLayout::Band topBand = isScrolled ? shown.front() : TrackLayout::Band();
    const int scrollY = m_scene.scrollY;

    m_headerWidth = std::max(m_headerWidth, preferredHeaderWidth(trace, fontMetrics()));
    m_deviceWork = trace.span();
    const TimeRange span = drawnSpan(trace);
    // Nothing moves under a button that is held down.
    const bool moves = m_scene.layout.height() == 0 || (m_following && !m_drag);
    moves ? m_scene.scale.setSpan(span) : m_scene.scale.extendSpan(span);
    if (m_drag) m_drag->scale.extendSpan(span);
    if (moves) showEnd();
    if (!m_context.isLive()) {
        findDeviceWork(moves);
        setFollowing(false);
        deriveCounters(false);
    }
    layOutTracks();
    // Tracks that appear above those in sight do not push them down.
    if (const TrackLayout::Band* band = isScrolled ? m_scene.layout.find(topBand.track) : nullptr)
        verticalScrollBar()->setValue(scrollY + band->top - topBand.top);
}

void TimelineView::showEnd() {
    const TimeRange span = drawnSpan(*m_context.trace());
    if (span.length() <= m_followedLength) return m_scene.scale.showAll();
    const Time end = span.end + std::min(m_followedLength / 50, kMaxTime - span.end);
    m_scene.scale.show({end - m_followedLength, end});
}

void TimelineView::layOutTracks() {
    if (!m_context.trace()) return;
    const int lineHeight = fontMetrics().height();
    m_scene.size = viewport()->size();
    m_scene.rulerHeight = lineHeight + 11;
    m_scene.headerWidth = std::min(m_headerWidth, m_scene.size.width() / 3);
    m_scene.scale.setWidth(m_scene.trackArea().width());
    m_scene.layout = TrackLayout(*m_context.trace(), m_scene.counters, m_arrangement, lineHeight + 11);
    m_scene.hovered.reset();

    const int room = m_scene.trackArea().height();
    verticalScrollBar()->setRange(0, std::max(m_scene.layout.height() - room, 0));
    verticalScrollBar()->setPageStep(room);
    verticalScrollBar()->setSingleStep(m_scene.layout.rowHeight());
    viewChanged();
}

void TimelineView::viewMoved(ZoomHistory::Move move) {
    m_history.note(move, m_shown, m_scene.scale.view());
    setFollowing(false);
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
    m_shown = view;
    requestFrame();
    viewport()->update();
    emit sceneChanged();
}

void TimelineView::requestFrame() {
    if (!m_context.trace() || m_opening) return;
    // Cancelling at each step of a long zoom would show nothing new until it ended, so this waits its turn.
    m_frameIsStale = m_job->isBusy();
    if (m_frameIsStale) return;
    std::vector<TrackId> tracks;
    for (const std::span<const TrackLayout::Band> bands : {m_scene.fixedBands(), m_scene.visibleBands()}) {
        for (const TrackLayout::Band& band : bands) {
            if (band.rows > 0) tracks.push_back(band.track);
            if (band.process && std::ranges::find(tracks, *band.process) == tracks.end())
                tracks.push_back(*band.process);
        }
    }
    m_job->start([this, trace = m_context.trace(), counters = m_scene.counters, tracks,
                  scale = m_scene.scale](const std::stop_token& stop) {
        auto frame =
            std::make_shared<TimelineFrame>(trace, counters, tracks, scale.view(), scale.width(), stop);
        return [this, frame] {
            m_scene.frame = std::move(*frame);
            hover(m_scene.pointer);
            if (m_frameIsStale) requestFrame();
        };
    });
}

void TimelineView::reveal(const PlacedEvent& event) {
    const Trace& trace = *m_context.trace();
    if (event.row > 0) m_arrangement.collapsed.erase(event.id.track);
    for (auto above = trace.track(event.id.track).parent; above; above = trace.track(*above).parent) {
        m_arrangement.collapsed.erase(*above);
    }
    const TimeRange view = m_scene.scale.view();
    if (!view.overlaps(event.start, event.end)) {
        setFollowing(false);
        m_scene.scale.moveTo(event.start - std::max(view.length() - event.duration(), view.length() / 5) / 2);
        m_history.note(ZoomHistory::Move::Jump, view, m_scene.scale.view());
    }
    layOutTracks();
    if (!m_scene.layout.find(event.id.track)) setTrackFilter({});
    const std::optional<QRect> box = m_scene.box(event);
    if (box && m_scene.layout.find(event.id.track)->top >= m_scene.fixedHeight()) {
        const QRect area = m_scene.trackArea().adjusted(0, m_scene.fixedHeight() + TrackLayout::kPadding, 0,
                                                        -TrackLayout::kPadding);
        const int excess = std::min(box->top() - area.top(), 0) + std::max(box->bottom() - area.bottom(), 0);
        verticalScrollBar()->setValue(m_scene.scrollY + excess);
    }
}

void TimelineView::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    if (m_context.trace() && m_scene.layout.height() > 0) return paintTimeline(painter, m_scene, m_context);
    painter.fillRect(viewport()->rect(), theme().base);
    painter.setPen(theme().dimText);
    painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap,
                     !m_context.trace()         ? "No capture is open."
                     : !trackFilter().isEmpty() ? "No track has that in its name."
                     : m_context.isLive()
                         ? "Waiting for the program's first HIP, OpenCL or CUDA call…"
                         : "This capture holds no events. Check that the program gets as far "
                           "as a call to HIP, OpenCL or CUDA.");
}

void TimelineView::resizeEvent(QResizeEvent*) {
    layOutTracks();
}

void TimelineView::scrollContentsBy(int, int dy) {
    m_scene.scrollY = verticalScrollBar()->value();
    if (dy != 0) viewChanged();
}

}  // namespace lanescope

#include "moc_timeline_view.cpp"
