#include "widgets/lanes/lane_strip.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>
#include <array>

#include "widgets/common/theme.h"
#include "widgets/lanes/cell_look.h"

namespace lanescope {
namespace {

constexpr int kMargin = 8;
constexpr int kLabelEvery = 8;
constexpr std::array kLegend{LaneState::Active, LaneState::Inactive, LaneState::Unused};

void paintCell(QPainter& painter, const QRectF& cell, LaneState state) {
    painter.setPen(Qt::NoPen);
    if (state == LaneState::Unused) {
        painter.setBrush(blend(theme().dimText, theme().base, 0.5F));
        painter.drawEllipse(cell.center(), 1.6, 1.6);
    } else if (state == LaneState::Inactive) {
        painter.setPen(blend(theme().dimText, theme().base, 0.65F));
        painter.setBrush(theme().window);
        painter.drawRoundedRect(cell.adjusted(0.5, 0.5, -0.5, -0.5), 2, 2);
    } else {
        painter.setBrush(theme().accent);
        painter.drawRoundedRect(cell, 2, 2);
    }
}

}  // namespace

LaneStrip::LaneStrip() {
    setFixedHeight(fontMetrics().height() * 3 + kMargin);
    setAccessibleName("Lanes of the wave");
}

void LaneStrip::setLanes(std::vector<LaneInfo> lanes, std::uint32_t selected) {
    m_lanes = std::move(lanes);
    m_selected = selected;
    setAccessibleDescription(summary());
    update();
}

QRect LaneStrip::cellOf(std::size_t lane) const {
    // A whole number of pixels each keeps the cells even.
    const int room = width() - legendWidth() - 2 * kMargin;
    const int pitch = std::max(room / static_cast<int>(std::max<std::size_t>(m_lanes.size(), 1)), 3);
    return {kMargin + static_cast<int>(lane) * pitch, kMargin, pitch - (pitch > 6 ? 2 : 1),
            height() - fontMetrics().height() - 2 * kMargin + 2};
}

QString LaneStrip::summary() const {
    QStringList counts;
    for (const LaneState state : kLegend) counts << countOf(state);
    return counts.join(", ");
}

std::optional<std::uint32_t> LaneStrip::laneAt(QPoint position) const {
    for (std::uint32_t lane = 0; lane < m_lanes.size(); ++lane) {
        if (cellOf(lane).adjusted(-1, -kMargin, 1, kMargin).contains(position)) return lane;
    }
    return std::nullopt;
}

QString LaneStrip::countOf(LaneState state) const {
    if (state == LaneState::Active && !m_lanes.empty() && m_lanes[0].state == LaneState::Running)
        state = LaneState::Running;
    return QString::number(std::ranges::count(m_lanes, state, &LaneInfo::state)) + ' ' + laneStateName(state);
}

int LaneStrip::legendWidth() const {
    return fontMetrics().horizontalAdvance("00 inactive") + 3 * kMargin;
}

bool LaneStrip::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const std::optional<std::uint32_t> lane = laneAt(help->pos());
    if (!lane) return false;
    QString tip = QString("Lane %1: %2").arg(*lane).arg(laneStateName(m_lanes[*lane].state));
    if (m_lanes[*lane].workItem) tip += ", work-item " + workItemText(m_lanes[*lane]);
    QToolTip::showText(help->globalPos(), tip, this, cellOf(*lane));
    return true;
}

void LaneStrip::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().base);
    painter.setRenderHint(QPainter::Antialiasing);
    const int line = fontMetrics().height();
    for (std::uint32_t lane = 0; lane < m_lanes.size(); ++lane) {
        const QRect cell = cellOf(lane);
        paintCell(painter, cell, m_lanes[lane].state);
        if (lane == m_selected) painter.fillRect(cell.left(), cell.top() - 4, cell.width(), 2, theme().text);
        if (lane % kLabelEvery != 0) continue;
        painter.setPen(theme().dimText);
        painter.drawText(QRect(cell.left(), cell.bottom() + 3, 3 * line, line), 0, QString::number(lane));
    }
    QRect row(width() - legendWidth(), kMargin / 2, legendWidth(), line);
    for (const LaneState state : kLegend) {
        paintCell(painter, QRect(row.left(), row.center().y() - 4, 9, 10), state);
        painter.setPen(theme().text);
        painter.drawText(row.adjusted(2 * kMargin, 0, 0, 0), 0, countOf(state));
        row.translate(0, line);
    }
}

void LaneStrip::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<std::uint32_t> lane = laneAt(event->pos())) emit laneClicked(*lane);
}

}  // namespace lanescope

#include "moc_lane_strip.cpp"
