#pragma once

#include <QPainter>

#include "widgets/common/trace_context.h"
#include "widgets/timeline/timeline_scene.h"

namespace lanescope {

/// What the painters of the timeline's parts have in common.
class ScenePainter {
public:
    ScenePainter(QPainter& painter, const TimelineScene& scene, const TraceContext& context)
        : m_painter(painter),
          m_scene(scene),
          m_context(context),
          m_trace(*context.trace()),
          m_metrics(painter.fontMetrics()),
          m_area(scene.trackArea()),
          m_ticks(scene.scale.ticks(m_trace.span().begin, tickSpacing())) {}

protected:
    void drawLabel(const QRect& area, const QString& text, const QColor& color) {
        m_painter.setPen(color);
        m_painter.drawText(area, Qt::AlignVCenter | Qt::TextSingleLine,
                           m_painter.fontMetrics().elidedText(text, Qt::ElideRight, area.width()));
    }

    /// Text on a rounded plate, as near to `centre` as the track area allows.
    void drawPill(QPoint centre, const QString& text, const QColor& fill, const QColor& color) {
        QRect plate(0, 0, m_metrics.horizontalAdvance(text) + 12, m_metrics.height() + 2);
        plate.moveCenter(centre);
        plate.moveLeft(std::max(std::min(plate.left(), m_area.right() - plate.width()), m_area.left()));
        m_painter.setRenderHint(QPainter::Antialiasing);
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(fill);
        m_painter.drawRoundedRect(plate, 4, 4);
        m_painter.setRenderHint(QPainter::Antialiasing, false);
        m_painter.setPen(color);
        m_painter.drawText(plate, Qt::AlignCenter, text);
    }

    QPainter& m_painter;
    const TimelineScene& m_scene;
    const TraceContext& m_context;
    const Trace& m_trace;
    QFontMetrics m_metrics;
    QRect m_area;
    TimeScale::Ticks m_ticks;

private:
    /// Deep zooms need long labels.
    int tickSpacing() const {
        const TimeRange view = m_scene.scale.view();
        const QString longest = formatMoment(m_trace, view.end, view.length() / 20);
        return std::max(m_metrics.horizontalAdvance(longest) + 24, 90);
    }
};

/// The times, the selected range and the bookmarks.
void paintRuler(const ScenePainter& shared);

}  // namespace lanescope
