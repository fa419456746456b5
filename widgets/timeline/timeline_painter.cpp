#include "widgets/timeline/timeline_painter.h"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/trace/running_call.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"
#include "widgets/timeline/counter_painter.h"
#include "widgets/timeline/scene_painter.h"

namespace lanescope {
namespace {

using Band = TrackLayout::Band;

constexpr int kIndent = 12;
constexpr int kDeepestIndent = 5;
constexpr int kNarrowestLabel = 24;
constexpr int kFoldInset = 3;
/// In pixels. Arrows that would end closer together are drawn as one.
constexpr int kArrowSpacing = 24;
constexpr std::size_t kMostLinksDrawn = 100'000;
constexpr QColor kLabelColor(0x10, 0x15, 0x1c);

class TimelinePainter : ScenePainter {
public:
    using ScenePainter::ScenePainter;

    void paint() {
        const int split = m_area.top() + m_scene.fixedHeight();
        paintBands(m_scene.visibleBands(), split, m_scene.size.height());
        if (split > m_area.top()) {
            paintBands(m_scene.fixedBands(), m_area.top(), split);
            m_painter.setClipping(false);
            m_painter.fillRect(0, split - 1, m_scene.size.width(), 1, theme().dimText);
        }
        m_painter.setClipping(false);
        if (m_scene.drop) m_painter.fillRect(0, m_scene.drop->y - 1, m_scene.size.width(), 2, theme().accent);

        m_painter.setClipRect(m_area);
        paintMarks();
        paintRange();
        paintSelection();
        m_painter.setClipping(false);

        paintRuler(*this);
        m_painter.fillRect(m_area.left() - 1, 0, 1, m_area.top(), theme().border);
    }

private:
    void paintBands(std::span<const Band> bands, int top, int bottom) {
        const QRect strip(0, top, m_scene.size.width(), bottom - top);
        m_painter.setClipRect(strip);
        m_painter.fillRect(strip, theme().base);
        m_painter.fillRect(0, 0, m_area.left(), m_scene.size.height(), theme().window);
        for (const Time tick : m_ticks.times) {
            if (const int x = m_scene.xOf(tick); x >= m_area.left()) verticalLine(x, theme().window);
        }
        verticalLine(m_area.left() - 1, theme().border);
        for (const Band& band : bands) paintHeader(band);
        m_painter.setClipRect(strip & m_area);
        paintPauses(bands);
        for (const Band& band : bands) paintEvents(band);
    }

    void verticalLine(int x, const QColor& color) {
        m_painter.fillRect(x, 0, 1, m_scene.size.height(), color);
    }

    void paintHeader(const Band& band) {
        const int top = m_scene.toViewY(band.top);
        const int width = m_scene.size.width();
        const bool heading = band.rows == 0;
        if (heading)
            m_painter.fillRect(0, top, width, band.height, band.depth == 0 ? theme().raised : theme().window);
        m_painter.fillRect(0, top + band.height - 1, width, 1, blend(theme().border, theme().base, 0.6F));

        const int left = 8 + std::min(band.depth, kDeepestIndent) * kIndent;
        const int height = std::min(band.height, m_scene.layout.rowHeight() + 2 * TrackLayout::kPadding);
        if (band.collapsible) paintChevron(QPointF(left + 4, top + height / 2.0), band.collapsed);

        const QFont regular = m_painter.font();
        if (heading) m_painter.setFont(headingFont(regular));
        // A heading has no events beside it, so its title may run on past the headers.
        int right = heading ? width : m_area.left() - 6;
        const QRect header(0, top, heading ? width : m_area.left(), band.height);
        if (band.isPinned || (m_scene.pointer && header.contains(*m_scene.pointer))) {
            static const std::array kPins{themedIcon("pin", &Theme::dimText),
                                          themedIcon("pin", &Theme::accent)};
            kPins[band.isPinned ? 1 : 0].paint(&m_painter, m_scene.pinBox(band));
            right = m_scene.pinBox(band).left();
        }
        drawLabel(QRect(left + 14, top, right - left - 14, height),
                  displayText(trackTitle(shownTrack(m_trace, m_scene.counters, band.track))), theme().text);
        m_painter.setFont(regular);
    }

    void paintChevron(QPointF centre, bool collapsed) {
        const QPointF tip = collapsed ? QPointF(2, 0) : QPointF(0, 2);
        const QPointF side = 1.8 * tip.transposed();
        const std::array points{centre - tip - side, centre + tip, centre - tip + side};
        m_painter.setRenderHint(QPainter::Antialiasing);
        m_painter.setPen(QPen(theme().dimText, 1.4));
        m_painter.drawPolyline(points.data(), points.size());
        m_painter.setRenderHint(QPainter::Antialiasing, false);
    }

    /// Shades the tracks of each process where its recording was off.
    void paintPauses(std::span<const Band> bands) {
        for (std::span<const Band> rest = bands; !rest.empty();) {
            const std::optional<TrackId> process = rest.front().process;
            const auto next =
                std::ranges::find_if(rest, [&](const Band& band) { return band.process != process; });
            const int top = std::max(m_scene.toViewY(rest.front().top), m_area.top());
            const int bottom = next == rest.end() ? m_area.bottom() : m_scene.toViewY(next->top) - 1;
            rest = {next, rest.end()};
            if (!process) continue;
            for (const DrawItem& pause : m_scene.pauses(*process)) {
                const int left = m_scene.xOf(pause.start);
                paintPause({QPoint(left, top), QPoint(std::max(m_scene.xOf(pause.end) - 1, left), bottom)},
                           pause);
            }
        }
    }

    void paintPause(const QRect& box, const DrawItem& pause) {
        QColor shade = theme().dimText;
        shade.setAlpha(28);
        m_painter.fillRect(box, shade);
        shade.setAlpha(64);
        m_painter.fillRect(box, QBrush(shade, Qt::BDiagPattern));
        if (pause.count > 1) return;
        for (const int x : {box.left(), box.right()})
            m_painter.fillRect(x, box.top(), 1, box.height(), shade);

        const QRect visible = box & m_area;
        const QString length =
            pause.end == kMaxTime ? QString() : " for " + displayText(formatDuration(pause.longest));
        for (const QString& label : {"Recording off" + length, QString("Recording off"), QString("Off")}) {
            if (m_metrics.horizontalAdvance(label) + 16 > visible.width()) continue;
            return drawPill(visible.center(), label, theme().border, theme().text);
        }
    }

    void paintRunningCall(const Band& band, const RunningCall& call) {
        const QRect box = m_scene.box(band, 0, call.start, kMaxTime) & m_area;
        if (box.isEmpty()) return;
        m_painter.fillRect(box, m_context.colorOf(EventKind::Call, StringId::Empty));
        paintFlags(box, {.flags = EventFlags::NeverReturned});
        drawLabel(box.adjusted(4, 0, -4, 0), displayText(call.name) + " · not returned", kLabelColor);
    }

    void paintEvents(const Band& band) {
        if (band.isCounter)
            return paintCounter(m_painter, m_scene, band, m_trace, seriesColor(toNumber(band.track)));
        if (const auto call = runningCallOf(m_trace.track(band.track))) paintRunningCall(band, *call);
        const int rowHeight = m_scene.layout.rowHeight();
        const int firstRow = std::max((m_area.top() - m_scene.toViewY(band.top)) / rowHeight - 1, 0);
        const int endRow = std::min(firstRow + m_area.height() / rowHeight + 3, band.rows);
        for (int row = firstRow; row < endRow; ++row) {
            const std::span<const DrawItem> items = m_scene.frame.items(band.track, row);
            for (const DrawItem& item : items) paintItem(band, item);
            labelFoldedRuns(band, items);
        }
    }

    bool isDimmed(const DrawItem& item) const {
        return m_scene.search && !m_scene.search->matches(item.name);
    }

    QColor colorOf(const DrawItem& item) const {
        const QColor color = m_context.colorOf(item.kind, item.name);
        return isDimmed(item) ? blend(color, theme().base, 0.18F) : color;
    }

    void paintItem(const Band& band, const DrawItem& item) {
        QRect box = m_scene.box(band, item.row, item.start, item.end);
        if (!box.intersects(m_area)) return;
        QColor color = colorOf(item);
        if (item.kind == EventKind::Marker && item.count == 1) return paintMarker(band, box, item);
        if (m_scene.hovered == EventId{band.track, item.position}) color = color.lighter(118);
        if (item.count > 1) {
            // A fold is lower than an event, and fainter the more of it is idle.
            const auto busy = static_cast<float>(item.busy) / static_cast<float>(item.end - item.start + 1);
            color = blend(color, theme().base, 0.55F + 0.45F * std::min(busy, 1.0F));
            box.adjust(0, kFoldInset, 0, -kFoldInset);
        } else if (box.width() > 3) {
            box.adjust(0, 0, -1, 0);
        }
        m_painter.fillRect(box, color);
        paintFlags(box, item);
        if (item.count == 1) labelEvent(box, item, isDimmed(item) ? theme().dimText : kLabelColor, color);
    }

    /// A range is a tint under a line, so that it reads as a heading and not as work. An instant is a flag.
    void paintMarker(const Band& band, QRect box, const DrawItem& item) {
        const QColor color = colorOf(item);
        const bool hovered = m_scene.hovered == EventId{band.track, item.position};
        const QColor tint = blend(color, theme().base, hovered ? 0.45F : 0.3F);
        if (box.width() > 3) box.adjust(0, 0, -1, 0);
        m_painter.fillRect(box, box.width() > 2 ? tint : color);
        m_painter.fillRect(box.left(), box.top(), box.width(), 2, color);
        if (item.start == item.end) m_painter.fillRect(box.left(), box.top(), 6, 6, color);
        paintFlags(box, item);
        labelEvent(box, item, theme().text, tint);
    }

    void paintFlags(const QRect& box, const DrawItem& item) {
        if (hasFlag(item.flags, EventFlags::Failed)) {
            m_painter.fillRect(box.left() - 1, box.bottom() - 3, box.width() + 2, 4, theme().error);
        }
        if (hasFlag(item.flags, EventFlags::Untimed)) {
            m_painter.fillRect(box.left() - 2, box.top(), 5, 5, theme().warning);
        }
        if (hasFlag(item.flags, EventFlags::NeverReturned)) {
            m_painter.fillRect(box, QBrush(QColor(0, 0, 0, 70), Qt::BDiagPattern));
            m_painter.fillRect(box.right() - 1, box.top(), 3, box.height(), theme().error);
        }
    }

    void labelEvent(const QRect& box, const DrawItem& item, const QColor& color, const QColor& fill) {
        const QRect visible = box & m_area;
        if (visible.width() < kNarrowestLabel) return;
        const QRect area(visible.left() + 4, box.top(), visible.width() - 6, box.height());
        const QString name = shortEventName(m_trace, item.kind, item.name);
        drawLabel(area, name, color);
        QString duration = QString::fromStdString(formatDuration(item.longest));
        if (hasFlag(item.flags, EventFlags::NeverReturned))
            duration = (item.kind == EventKind::Call ? "never returned · " : "unfinished · ") + duration;
        if (m_metrics.horizontalAdvance(name + duration) + 16 > area.width()) return;
        m_painter.setPen(blend(color, fill, 0.7F));
        m_painter.drawText(area.adjusted(0, 0, -2, 0), Qt::AlignVCenter | Qt::AlignRight, duration);
    }

    /// Says how many events lie in each long stretch that is too dense to show them.
    void labelFoldedRuns(const Band& band, std::span<const DrawItem> items) {
        QRect run;
        std::uint64_t count = 0;
        const auto finishRun = [&] {
            run &= m_area;
            if (run.width() > 200 && count > static_cast<std::uint64_t>(run.width())) {
                drawPill(run.center(), QString::fromStdString(formatCount(count, "event")), theme().base,
                         theme().text);
            }
            run = {};
            count = 0;
        };
        for (const DrawItem& item : items) {
            const QRect box = m_scene.box(band, item.row, item.start, item.end);
            const bool narrow = box.width() < kNarrowestLabel;
            if (count > 0 && (!narrow || box.left() > run.right() + kNarrowestLabel)) finishRun();
            if (!narrow) continue;
            run |= box;
            count += item.count;
        }
        finishRun();
    }

    void paintMarks() {
        m_painter.setPen(QPen(theme().warning, 1, Qt::DashLine));
        for (const TimelineScene::Mark& mark : m_scene.marks) {
            for (const int x : {m_scene.xOf(mark.range.begin), m_scene.xOf(mark.range.end)})
                m_painter.drawLine(x, m_area.top(), x, m_area.bottom());
        }
    }

    void paintRange() {
        if (!m_scene.range) return;
        const int left = m_scene.xOf(m_scene.range->begin);
        const int right = m_scene.xOf(m_scene.range->end);
        QColor veil = theme().base;
        veil.setAlpha(150);
        m_painter.fillRect(0, 0, std::max(left, 0), m_scene.size.height(), veil);
        m_painter.fillRect(right, 0, m_scene.size.width(), m_scene.size.height(), veil);
        verticalLine(left, theme().accent);
        verticalLine(right, theme().accent);
    }

    void paintSelection() {
        const Selection& selection = m_context.selection();
        // What has scrolled beneath the pinned tracks is not drawn over them.
        const Band* band = selection.event ? m_scene.layout.find(selection.event->id.track) : nullptr;
        const auto place =
            band && band->top >= m_scene.fixedHeight() ? m_scene.box(*selection.event) : std::nullopt;
        if (place && place->top() < m_area.top() + m_scene.fixedHeight())
            m_painter.setClipRect(m_area.adjusted(0, m_scene.fixedHeight(), 0, 0));
        m_painter.setRenderHint(QPainter::Antialiasing);
        m_painter.setBrush(Qt::NoBrush);
        if (const auto box = selection.event ? m_scene.box(*selection.event) : std::nullopt) {
            m_painter.setPen(QPen(theme().text, 2));
            m_painter.drawRoundedRect(box->adjusted(-1, -1, 0, 1), 2, 2);
        }
        const bool isOperator = selection.event && selection.event->kind == EventKind::Operator;
        const std::optional<PlacedEvent>& cause = isOperator ? selection.event : selection.call;
        if (const auto box = cause ? m_scene.box(*cause) : std::nullopt) paintLinks(*box, selection.work);
        for (const FlowLink& link : selection.flows) {
            const auto own = selection.event ? m_scene.box(*selection.event) : std::nullopt;
            const auto other = m_scene.box(link.other);
            if (own && other) link.isOutgoing ? paintArrow(*own, *other) : paintArrow(*other, *own);
        }
        m_painter.setRenderHint(QPainter::Antialiasing, false);
        if (selection.queued) paintWait(selection);
    }

    /// Underlines all the work of a call, and leads an arrow to as much of it as there is room for.
    void paintLinks(const QRect& call, std::span<const PlacedEvent> works) {
        std::set<std::pair<int, int>> arrowEnds;
        QRect last;
        for (const PlacedEvent& work : works.first(std::min(works.size(), kMostLinksDrawn))) {
            const std::optional<QRect> box = m_scene.box(work);
            if (!box || std::exchange(last, *box) == *box) continue;
            if (works.size() > 1)
                m_painter.fillRect(box->left(), box->bottom() + 1, box->width(), 2, theme().text);
            if (arrowEnds.emplace(box->top(), box->left() / kArrowSpacing).second) paintArrow(call, *box);
        }
    }

    /// Leads up to a command: dotted while it was queued, and solid once it was submitted.
    void paintWait(const Selection& selection) {
        const std::optional<QRect> box = m_scene.box(*selection.event);
        if (!box) return;
        const int y = box->bottom() + 3;
        const int queued = m_scene.xOf(*selection.queued);
        const int submitted = m_scene.xOf(selection.submitted.value_or(selection.event->start));
        m_painter.setPen(QPen(theme().text, 1, Qt::DotLine));
        m_painter.drawLine(queued, y, submitted, y);
        m_painter.setPen(theme().text);
        m_painter.drawLine(submitted, y, box->left(), y);
        for (const int x : {queued, submitted, box->left()}) m_painter.drawLine(x, y - 4, x, y);
    }

    void paintArrow(const QRect& call, const QRect& work) {
        const double down = work.top() > call.top() ? 1 : -1;
        const QPointF from(call.left() + 0.5, call.center().y() + down * call.height() / 2);
        const QPointF tip(work.left() + 0.5, work.center().y() - down * (work.height() / 2.0 + 1));
        const QPointF neck = tip - QPointF(0, 7 * down);
        const QPointF bend(0, (neck.y() - from.y()) * 0.6);
        QPainterPath curve(from);
        curve.cubicTo(from + bend, neck - bend, neck);
        m_painter.strokePath(curve, QPen(theme().base, 3.5));
        m_painter.strokePath(curve, QPen(theme().text, 1.5));

        QPainterPath ends(tip);
        ends.lineTo(neck + QPointF(4.5, 0));
        ends.lineTo(neck - QPointF(4.5, 0));
        ends.addEllipse(from, 2.5, 2.5);
        m_painter.fillPath(ends, theme().text);
    }
};

}  // namespace

int preferredHeaderWidth(const Trace& trace, const QFontMetrics& metrics) {
    constexpr std::size_t kTracksMeasured = 100;
    constexpr int kMargins = 2 * kIndent + 28;
    int widest = 0;
    for (const Track& track : trace.tracks().first(std::min(trace.tracks().size(), kTracksMeasured))) {
        if (track.kind == TrackKind::Process || track.kind == TrackKind::Device) continue;
        widest = std::max(widest, metrics.horizontalAdvance(displayText(trackTitle(track))));
    }
    return std::clamp(widest + kMargins, metrics.height() * 9, metrics.height() * 16);
}

void paintTimeline(QPainter& painter, const TimelineScene& scene, const TraceContext& context) {
    TimelinePainter(painter, scene, context).paint();
}

}  // namespace lanescope
