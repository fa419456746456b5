#include "widgets/lanes/grid_map.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include "core/base/grid_order.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

constexpr double kMargin = 8;
constexpr double kLargestCell = 28;
constexpr double kSmallestCell = 5;

double real(std::uint64_t number) {
    return static_cast<double>(number);
}

QString nameOf(Dim3 group) {
    return QString("work-group (%1,%2,%3)").arg(group.x).arg(group.y).arg(group.z);
}

}  // namespace

GridMap::GridMap() {
    setAccessibleName("Map of the grid");
    setMinimumHeight(4 * fontMetrics().height());
}

void GridMap::setSnapshot(std::shared_ptr<const LaneSnapshot> snapshot) {
    m_snapshot = std::move(snapshot);
    update();
}

QRectF GridMap::area() const {
    return {kMargin, kMargin, std::max(width() - 2 * kMargin, 1.0),
            std::max(height() - 2 * fontMetrics().height() - 4 * kMargin, 1.0)};
}

GridMap::Layout GridMap::layOut() const {
    const Dim3 grid = m_snapshot->shape.grid;
    Layout layout{grid.x, std::uint64_t{grid.y} * grid.z};
    if (layout.rows == 1) {
        const double even = std::max(std::ceil(std::sqrt(grid.x * area().width() / area().height())),
                                     std::floor(area().width() / kLargestCell));
        layout.columns = std::clamp<std::uint64_t>(static_cast<std::uint64_t>(even), 1, grid.x);
        layout.rows = (grid.x - 1) / layout.columns + 1;
    }
    layout.pitch = {std::min(area().width() / real(layout.columns), kLargestCell),
                    std::min(area().height() / real(layout.rows), kLargestCell)};
    return layout;
}

std::uint32_t GridMap::waveCount() const {
    return static_cast<std::uint32_t>(
        std::min<std::uint64_t>((m_snapshot->shape.block.volume() - 1) / m_snapshot->shape.waveSize + 1, 64));
}

QRectF GridMap::cellOf(Dim3 group) const {
    const Dim3 grid = m_snapshot->shape.grid;
    const Layout layout = layOut();
    const std::uint64_t number = (std::uint64_t{group.z} * grid.y + group.y) * grid.x + group.x;
    return {area().topLeft() + QPointF(real(number % layout.columns) * layout.pitch.width(),
                                       real(number / layout.columns) * layout.pitch.height()),
            layout.pitch};
}

QRectF GridMap::cellOfWave(std::uint32_t index) const {
    const double pitch = std::min(area().width() / waveCount(), kLargestCell);
    const double high = fontMetrics().height() + 4;
    return {kMargin + index * pitch, height() - kMargin - high, pitch - 2, high};
}

std::optional<Dim3> GridMap::groupAt(QPointF point) const {
    if (!hasGrid() || !area().contains(point)) return std::nullopt;
    const Dim3 grid = m_snapshot->shape.grid;
    const Layout layout = layOut();
    point -= area().topLeft();
    const auto column = static_cast<std::uint64_t>(point.x() / layout.pitch.width());
    const std::uint64_t number =
        static_cast<std::uint64_t>(point.y() / layout.pitch.height()) * layout.columns + column;
    if (column >= layout.columns || number >= grid.volume()) return std::nullopt;
    return positionInGrid(number, grid);
}

void GridMap::paintGroups(QPainter& painter) const {
    const Layout layout = layOut();
    const auto across = static_cast<std::uint64_t>(std::ceil(kSmallestCell / layout.pitch.width()));
    const auto down = static_cast<std::uint64_t>(std::ceil(kSmallestCell / layout.pitch.height()));
    const auto& ended = m_snapshot->endedGroups;
    for (std::uint64_t row = 0; row < layout.rows; row += down) {
        for (std::uint64_t column = 0;
             column < layout.columns && row * layout.columns + column < m_snapshot->shape.grid.volume();
             column += across) {
            const auto after = ended.upper_bound(row * layout.columns + column);
            const bool hasEnded =
                after != ended.begin() && std::prev(after)->second > row * layout.columns + column;
            const QRectF cell(area().left() + real(column) * layout.pitch.width(),
                              area().top() + real(row) * layout.pitch.height(),
                              real(std::min(across, layout.columns - column)) * layout.pitch.width(),
                              real(std::min(down, layout.rows - row)) * layout.pitch.height());
            painter.fillRect(cell.adjusted(0, 0, -1, -1), hasEnded
                                                              ? blend(theme().dimText, theme().base, 0.18F)
                                                              : blend(theme().accent, theme().base, 0.45F));
        }
    }
    QRectF chosen = cellOf(m_snapshot->wave.group);
    chosen.setSize(chosen.size().expandedTo({kSmallestCell, kSmallestCell}));
    painter.fillRect(chosen.adjusted(0, 0, -1, -1), theme().warning);
}

void GridMap::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().base);
    painter.setPen(theme().dimText);
    if (!hasGrid()) return painter.drawText(rect(), Qt::AlignCenter, "No wave is selected.");
    paintGroups(painter);
    painter.drawText(QPointF(kMargin, cellOfWave(0).top() - kMargin),
                     "Waves of " + nameOf(m_snapshot->wave.group) +
                         (m_snapshot->endedGroups.empty() ? "" : " · grey groups have ended"));
    for (std::uint32_t index = 0; index < waveCount(); ++index) {
        const bool isChosen = index == m_snapshot->wave.indexInGroup;
        painter.fillRect(cellOfWave(index),
                         isChosen ? theme().warning : blend(theme().accent, theme().base, 0.45F));
        painter.setPen(isChosen ? theme().base : theme().text);
        painter.drawText(cellOfWave(index), Qt::AlignCenter, QString::number(index));
    }
}

bool GridMap::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const std::optional<Dim3> group = groupAt(help->pos());
    QToolTip::showText(help->globalPos(), group ? nameOf(*group) : QString(), this);
    return true;
}

void GridMap::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<Dim3> group = groupAt(event->position())) return emit waveClicked(*group, 0);
    for (std::uint32_t index = 0; hasGrid() && index < waveCount(); ++index) {
        if (cellOfWave(index).contains(event->position()))
            return emit waveClicked(m_snapshot->wave.group, index);
    }
}

}  // namespace lanescope

#include "moc_grid_map.cpp"
