#include "widgets/timeline/minimap.h"

#include <QMouseEvent>
#include <QPainter>

#include "core/analysis/series.h"
#include "core/base/error.h"
#include "widgets/common/background_job.h"
#include "widgets/common/refresher.h"
#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"
#include "widgets/timeline/timeline_view.h"

namespace lanescope {
namespace {

constexpr int kStretches = 600;
constexpr std::size_t kMostTracks = 512;

/// From the stored summaries, so its cost does not grow with the events.
Minimap::Activity readActivity(const Trace& trace, const std::stop_token& stop) {
    std::vector<TrackId> tracks;
    for (std::uint32_t number = 0; number < trace.tracks().size(); ++number) {
        if (trace.eventCount(TrackId{number}) > 0) tracks.push_back(TrackId{number});
    }
    std::ranges::stable_sort(tracks, std::greater(), [&](TrackId track) { return trace.eventCount(track); });
    tracks.resize(std::min(tracks.size(), kMostTracks));
    const bool hasCalls =
        std::ranges::any_of(tracks, [&](TrackId track) { return trace.holds(track, EventKind::Call); });

    Series devices(trace.span(), kStretches);
    Series host = devices;
    std::set<std::optional<TrackId>> used;
    for (const TrackId track : tracks) {
        if (stop.stop_requested()) throw Cancelled();
        const std::optional<TrackId> device = trace.ancestor(track, TrackKind::Device);
        if (hasCalls && !device && !trace.holds(track, EventKind::Call)) continue;
        for (const DrawItem& item : trace.drawList(track, trace.span(), kStretches)) {
            const double share = static_cast<double>(item.busy) /
                                 static_cast<double>(std::max<Time>(item.end - item.start, 1));
            if (isDeviceWork(item.kind)) {
                used.insert(device);
                devices.cover({item.start, item.end}, share);
            } else if (!device && item.kind != EventKind::Pause) {
                // Long ranges say nothing of how much went on, and the number of events does.
                host.add(item.start, static_cast<double>(item.count));
            }
        }
    }
    Minimap::Activity activity{trace.span(), devices.values(), host.values()};
    for (double& share : activity.devices)
        share = std::min(share / static_cast<double>(std::max<std::size_t>(used.size(), 1)), 1.0);
    const double most = activity.host.empty() ? 0 : std::ranges::max(activity.host);
    for (double& count : activity.host) count = most > 0 ? count / most : 0;
    return activity;
}

}  // namespace

Minimap::Minimap(const TraceContext& context, TimelineView& timeline)
    : m_context(context), m_timeline(timeline), m_job(new BackgroundJob(this)) {
    setObjectName("minimap");
    setAccessibleName("Minimap");
    setFixedHeight(fontMetrics().height() + 12);
    setCursor(Qt::PointingHandCursor);
    setToolTip(
        "The whole trace: the devices' busy share in blue, and the host's events in grey.\nClick or drag to "
        "move the view.");
    connect(&timeline, &TimelineView::sceneChanged, this, qOverload<>(&QWidget::update));
    connect(&context, &TraceContext::traceChanged, this, [this] {
        m_activity = {};
        read();
    });
    new Refresher(context, this, *m_job, [this] { read(); });
}

void Minimap::read() {
    if (!m_context.trace()) return m_job->cancel();
    m_job->start([this, trace = m_context.trace()](const std::stop_token& stop) {
        return [this, activity = readActivity(*trace, stop)] {
            m_activity = activity;
            update();
        };
    });
}

QRect Minimap::strip() const {
    const QRect tracks = m_timeline.scene().trackArea();
    return {tracks.left(), 0, std::max(tracks.width(), 1), height() - 1};
}

double Minimap::xOf(Time time) const {
    const TimeRange bounds = m_timeline.scene().scale.bounds();
    return strip().left() +
           static_cast<double>(time - bounds.begin) / static_cast<double>(bounds.length()) * strip().width();
}

Time Minimap::timeAt(double x) const {
    const TimeRange bounds = m_timeline.scene().scale.bounds();
    return bounds.begin + static_cast<Time>(std::clamp((x - strip().left()) / strip().width(), 0.0, 1.0) *
                                            static_cast<long double>(bounds.length()));
}

void Minimap::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().window);
    painter.fillRect(0, height() - 1, width(), 1, theme().border);
    const TimelineScene& scene = m_timeline.scene();
    if (scene.layout.height() == 0) return;
    const QRect area = strip();
    painter.fillRect(area, theme().base);
    painter.setClipRect(area);
    const auto paintShares = [&](const std::vector<double>& shares, const QColor& color) {
        const double left = xOf(m_activity.range.begin);
        const double step =
            (xOf(m_activity.range.end) - left) / static_cast<double>(std::max<std::size_t>(shares.size(), 1));
        const auto edge = [&](std::size_t index) {
            return static_cast<int>(left + step * static_cast<double>(index));
        };
        for (std::size_t i = 0; i < shares.size(); ++i) {
            const int height = static_cast<int>(std::ceil(shares[i] * (area.height() - 4)));
            painter.fillRect(edge(i), area.height() - height, std::max(edge(i + 1) - edge(i), 1), height,
                             color);
        }
    };
    paintShares(m_activity.host, theme().border);
    paintShares(m_activity.devices, blend(seriesColor(0), theme().base, 0.8F));

    const auto boxOf = [&](TimeRange range) {
        return QRectF(xOf(range.begin), 0, std::max(xOf(range.end) - xOf(range.begin), 2.0), area.height());
    };
    if (scene.range)
        painter.fillRect(boxOf(*scene.range).adjusted(0, 0, 0, 3 - area.height()), theme().accent);
    for (const TimelineScene::Mark& mark : scene.marks)
        painter.fillRect(QRectF(xOf(mark.range.begin) - 1, 0, 2, 8), theme().warning);
    const QRectF view = boxOf(scene.scale.view());
    QColor veil = theme().window;
    veil.setAlpha(150);
    painter.fillRect(QRectF(QPointF(0, 0), view.bottomLeft()), veil);
    painter.fillRect(QRectF(view.topRight(), QPointF(width(), area.height())), veil);
    painter.setPen(theme().text);
    painter.drawRect(view.adjusted(0, 0, -1, -1));
}

void Minimap::mousePressEvent(QMouseEvent* event) {
    const TimeRange view = m_timeline.scene().scale.view();
    const Time time = timeAt(event->position().x());
    m_grip = view.overlaps(time, time) ? time - view.begin : view.length() / 2;
    mouseMoveEvent(event);
}

void Minimap::mouseMoveEvent(QMouseEvent* event) {
    m_timeline.panTo(timeAt(event->position().x()) - m_grip);
}

void Minimap::wheelEvent(QWheelEvent* event) {
    if (event->angleDelta().y() != 0)
        event->angleDelta().y() > 0 ? m_timeline.zoomIn() : m_timeline.zoomOut();
}

}  // namespace lanescope
