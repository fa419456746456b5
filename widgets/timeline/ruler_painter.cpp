#include "core/base/text.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/timeline/scene_painter.h"

namespace lanescope {
namespace {

class RulerPainter : ScenePainter {
public:
    explicit RulerPainter(const ScenePainter& shared) : ScenePainter(shared) {}

    void paint() {
        const QRect ruler(m_area.left(), 0, m_area.width(), m_area.top());
        m_painter.fillRect(0, 0, m_scene.size.width(), ruler.height(), theme().window);
        m_painter.fillRect(0, ruler.bottom(), m_scene.size.width(), 1, theme().border);
        const bool isPointing = m_scene.pointer && m_scene.pointer->x() >= ruler.left();
        const Time pixel = std::max<Time>(m_scene.scale.view().length() / m_scene.scale.width(), 1);
        drawLabel(QRect(8, 0, m_area.left() - 12, ruler.height()),
                  isPointing ? formatMoment(m_trace, m_scene.timeAt(m_scene.pointer->x()), pixel)
                             : (m_context.isEmulated()    ? "Emulated time"
                                : showsOrderOnly(m_trace) ? "Order, without times"
                                                          : "Time"),
                  m_context.isEmulated() ? theme().warning : theme().dimText);

        m_painter.setClipRect(ruler);
        m_painter.setPen(theme().dimText);
        for (const Time tick : m_ticks.times) {
            const int x = m_scene.xOf(tick);
            if (x < ruler.left()) continue;
            m_painter.fillRect(x, ruler.height() / 3, 1, ruler.height(), theme().border);
            const QString label = formatMoment(m_trace, tick, m_ticks.step);
            const QRect room(QPoint(x + 5, 0), ruler.bottomRight());
            // A cut number would read as another.
            if (m_metrics.horizontalAdvance(label) <= room.width())
                m_painter.drawText(room, Qt::AlignVCenter, label);
        }
        if (m_scene.range) paintRange(ruler);
        paintMarks(ruler);
        if (isPointing) m_painter.fillRect(m_scene.pointer->x(), ruler.height() - 7, 1, 7, theme().text);
        m_painter.setClipping(false);
    }

private:
    void paintRange(const QRect& ruler) {
        const QRect span = ruler & QRect(QPoint(m_scene.xOf(m_scene.range->begin), 0),
                                         QPoint(m_scene.xOf(m_scene.range->end), ruler.bottom()));
        if (span.isEmpty()) return;
        m_painter.fillRect(span, theme().selection);
        const Time length = m_scene.range->length();
        drawPill(span.center(),
                 displayText(showsOrderOnly(m_trace) ? formatCount(length, "line") : formatDuration(length)),
                 theme().accent, theme().onAccent);
    }

    void paintMarks(const QRect& ruler) {
        constexpr int kWidestNote = 160;
        for (const TimelineScene::Mark& mark : m_scene.marks) {
            if (!m_scene.scale.view().overlaps(mark.range.begin, mark.range.end)) continue;
            const int left = std::max(m_scene.xOf(mark.range.begin), ruler.left());
            const QString note =
                m_metrics.elidedText(displayText(mark.note.toStdString()), Qt::ElideRight, kWidestNote);
            const QRect flag(left, 3, m_metrics.horizontalAdvance(note) + 8, ruler.height() - 7);
            m_painter.fillRect(flag, theme().warning);
            m_painter.fillRect(left, flag.bottom(), 1, 5, theme().warning);
            m_painter.fillRect(left, ruler.bottom() - 1, m_scene.xOf(mark.range.end) - left + 1, 2,
                               theme().warning);
            m_painter.setPen(theme().base);
            m_painter.drawText(flag, Qt::AlignCenter, note);
        }
    }
};

}  // namespace

void paintRuler(const ScenePainter& shared) {
    RulerPainter(shared).paint();
}

}  // namespace lanescope
