#include "widgets/buffers/heat_map.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "widgets/common/plain_text.h"

namespace lanescope {
namespace {

constexpr int kMargin = 8;
constexpr std::size_t kMostMarks = 500;

/// From dark blue to yellow, ever lighter, and with no red or purple, which mark what is not finite.
QColor heatOf(double share) {
    static const std::array<QColor, 5> kStops{QColor(16, 24, 64), QColor(38, 84, 140), QColor(33, 145, 140),
                                              QColor(110, 200, 96), QColor(250, 232, 60)};
    const double place = std::clamp(share, 0.0, 1.0) * (kStops.size() - 1);
    const auto below = std::min(static_cast<std::size_t>(place), kStops.size() - 2);
    return blend(kStops[below + 1], kStops[below], static_cast<float>(place - static_cast<double>(below)));
}

}  // namespace

HeatMap::HeatMap() {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
}

void HeatMap::setGrid(ValueGrid grid, std::uint64_t count) {
    m_grid = std::move(grid);
    m_count = count;
    render();
    update();
}

std::uint64_t HeatMap::firstElementOf(QPoint cell) const {
    return cell.y() * m_grid.cellHeight * m_grid.columns + cell.x() * m_grid.cellWidth;
}

QRgb HeatMap::colorOf(std::span<const double> values) const {
    const auto isNan = [](double value) { return std::isnan(value); };
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
        return colorOfNonFinite(std::ranges::any_of(values, isNan)).rgb();
    // Halves, since the distance between two doubles may be no double.
    const double length = m_range.greatest / 2 - m_range.least / 2;
    const auto shareOf = [&](double value) {
        return length > 0 ? (value / 2 - m_range.least / 2) / length : 0.5;
    };
    if (values.size() == 1) return heatOf(shareOf(values[0])).rgb();
    const auto level = [&](std::size_t channel) {
        return static_cast<int>(std::lround(shareOf(values[channel]) * 255));
    };
    return qRgb(level(0), level(1), level(2));
}

void HeatMap::render() {
    m_image = QImage(static_cast<int>(m_grid.width), static_cast<int>(m_grid.height), QImage::Format_ARGB32);
    m_image.fill(Qt::transparent);
    m_marks.clear();
    m_range = {};
    const auto forEachCell = [&](auto visit) {
        for (int y = 0; y < m_image.height(); ++y) {
            for (int x = 0; x < m_image.width() && firstElementOf({x, y}) < m_count; ++x)
                visit(QPoint(x, y), std::span<const double>(m_grid.means)
                                        .subspan((y * m_grid.width + x) * m_grid.channels, m_grid.channels));
        }
    };
    forEachCell([&](QPoint cell, std::span<const double> values) {
        const std::uint64_t before = m_range.nans + m_range.infinities;
        m_range.add(values);
        if (m_range.nans + m_range.infinities > before && m_marks.size() <= kMostMarks)
            m_marks.push_back(cell);
    });
    if (m_marks.size() > kMostMarks) m_marks.clear();
    forEachCell(
        [&](QPoint cell, std::span<const double> values) { m_image.setPixel(cell, colorOf(values)); });
}

QRectF HeatMap::imageRect() const {
    const QRectF room =
        QRectF(rect()).adjusted(kMargin, kMargin, -kMargin, -2 * kMargin - fontMetrics().height());
    const QSizeF whole(static_cast<double>(m_grid.width * m_grid.cellWidth),
                       static_cast<double>(m_grid.height * m_grid.cellHeight));
    // A very long or flat array would be a hair.
    QRectF place({}, whole.scaled(room.size(), Qt::KeepAspectRatio).expandedTo(room.size() / 8));
    place.moveCenter(room.center());
    return place;
}

void HeatMap::paintEvent(QPaintEvent*) {
    if (m_image.isNull()) return;
    QPainter painter(this);
    const QRectF place = imageRect();
    const QSizeF cell(place.width() / m_image.width(), place.height() / m_image.height());
    painter.setRenderHint(QPainter::SmoothPixmapTransform, cell.width() < 1 || cell.height() < 1);
    painter.drawImage(place, m_image);
    // A single one stays in sight however small the cells are.
    for (const QPoint mark : cell.width() < 4 || cell.height() < 4 ? m_marks : std::vector<QPoint>()) {
        const QPointF middle =
            place.topLeft() + QPointF((mark.x() + 0.5) * cell.width(), (mark.y() + 0.5) * cell.height());
        painter.fillRect(QRectF(middle - QPointF(2, 2), QSizeF(4, 4)), m_image.pixelColor(mark));
    }
    paintLegend(painter);
}

void HeatMap::paintLegend(QPainter& painter) const {
    const int line = fontMetrics().height();
    QPoint next(kMargin, height() - kMargin - line);
    painter.setPen(theme().dimText);
    const auto write = [&](const QString& text) {
        painter.drawText(next + QPoint(0, fontMetrics().ascent()), text);
        next.rx() += fontMetrics().horizontalAdvance(text) + kMargin;
    };
    const auto swatch = [&](int width, auto colorAt) {
        for (int x = 0; x < width; ++x)
            painter.fillRect(next.x() + x, next.y() + 3, 1, line - 6, colorAt(x / (width - 1.0)));
        next.rx() += width + kMargin / 2;
    };
    if (m_range.finite > 0) {
        write(QString::number(m_range.least, 'g', 5));
        swatch(6 * line, [&](double share) {
            return m_grid.channels == 1 ? heatOf(share)
                                        : blend(Qt::white, Qt::black, static_cast<float>(share));
        });
        write(QString::number(m_range.greatest, 'g', 5));
    }
    for (const bool isNan : {true, false}) {
        if ((isNan ? m_range.nans : m_range.infinities) == 0) continue;
        swatch(line - 6, [&](double) { return colorOfNonFinite(isNan); });
        write(isNan ? "NaN" : "infinity");
    }
    write(QString("Rows of %1").arg(m_grid.columns) +
          (m_grid.cellWidth * m_grid.cellHeight > 1
               ? QString("; a cell is the mean of %1 × %2").arg(m_grid.cellHeight).arg(m_grid.cellWidth)
               : ""));
}

std::optional<QPoint> HeatMap::cellAt(QPointF position) const {
    const QRectF place = imageRect();
    if (m_image.isNull() || !place.contains(position)) return std::nullopt;
    const QPoint cell(static_cast<int>((position.x() - place.left()) / place.width() * m_image.width()),
                      static_cast<int>((position.y() - place.top()) / place.height() * m_image.height()));
    return m_image.rect().contains(cell) && firstElementOf(cell) < m_count ? std::optional(cell)
                                                                           : std::nullopt;
}

bool HeatMap::event(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) render();
    const auto* help = event->type() == QEvent::ToolTip ? static_cast<QHelpEvent*>(event) : nullptr;
    const std::optional<QPoint> cell = help ? cellAt(help->pos()) : std::nullopt;
    if (!cell) return QWidget::event(event);
    QStringList values;
    for (std::size_t i = 0; i < m_grid.channels; ++i)
        values << QString::number(m_grid.means[(cell->y() * m_grid.width + cell->x()) * m_grid.channels + i],
                                  'g', 7);
    QToolTip::showText(help->globalPos(),
                       plainToolTip(QString("Row %1, column %2: %3")
                                        .arg(cell->y() * m_grid.cellHeight)
                                        .arg(cell->x() * m_grid.cellWidth)
                                        .arg(values.join(", "))),
                       this);
    return true;
}

void HeatMap::mouseReleaseEvent(QMouseEvent* event) {
    if (const std::optional<QPoint> cell = cellAt(event->position()))
        emit elementClicked(firstElementOf(*cell));
}

}  // namespace lanescope

#include "moc_heat_map.cpp"
