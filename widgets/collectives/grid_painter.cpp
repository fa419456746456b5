#include "widgets/collectives/grid_painter.h"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "core/base/heat_colors.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

using collectives::Grid;
using collectives::GridWindow;
using collectives::Stretch;
using State = Grid::Cell::State;

constexpr int kMargin = 8;
constexpr int kWidestCell = 56;
constexpr int kTallestCell = 34;
constexpr int kTallestBars = 44;

int edgeOf(std::uint64_t cell, std::uint32_t cells, int from, int length) {
    return from + static_cast<int>(cell * static_cast<std::uint64_t>(length) / std::max(cells, 1U));
}

QColor heatColor(double share) {
    return QColor::fromRgb(heatRgb(theme().border.rgb() & 0xffffff, share));
}

/// A round step at which labels of this size do not touch.
std::uint64_t stepFor(Stretch stretch, int length, int room) {
    for (std::uint64_t power = 1;; power *= 10) {
        for (const std::uint64_t step : {power, 2 * power, 5 * power}) {
            if (step * static_cast<std::uint64_t>(std::max(length, 1)) >=
                std::uint64_t{stretch.count} * static_cast<std::uint64_t>(room))
                return step;
        }
    }
}

class GridPainter {
public:
    GridPainter(QPainter& painter, const GridSource& source, const GridPicture& picture,
                const GridLayout& layout)
        : m_painter(painter),
          m_source(source),
          m_picture(picture),
          m_window(picture.grid.window),
          m_layout(layout),
          m_metrics(painter.fontMetrics()) {}

    void paintCells() const {
        const QRect& area = m_layout.cells;
        const bool hasGaps = area.width() >= 7 * static_cast<int>(m_window.width);
        const int gapBelow = area.height() >= 7 * static_cast<int>(m_window.height) ? 1 : 0;
        for (std::uint32_t y = 0; y < m_window.height; ++y) {
            for (std::uint32_t x = 0; x < m_window.width; ++x) {
                const Grid::Cell& cell = m_picture.grid.at(y, x);
                if (cell.state == State::Empty) continue;
                m_painter.fillRect(m_layout.boxOf(m_window, y, x).adjusted(0, 0, hasGaps ? -1 : 0, -gapBelow),
                                   heatColor(heatShare(cell.value, m_picture.grid.greatest)));
            }
        }
    }

    /// They are drawn large enough to be seen in any job.
    void paintFaults() const {
        constexpr int kLeastSide = 11;
        for (const Grid::Cell& cell : m_picture.grid.cells) {
            const std::optional<QRect> box = cell.state == State::Faulty
                                                 ? m_layout.boxOf(m_window, {cell.row, cell.column})
                                                 : std::nullopt;
            if (!box) continue;
            QRect mark(QPoint(), (box->size() - QSize(1, 1)).expandedTo({kLeastSide, kLeastSide}));
            mark.moveCenter(box->adjusted(0, 0, -1, -1).center());
            paintFaultMark(mark);
        }
    }

    void paintChosen(GridPlace place) const {
        const std::optional<QRect> box = m_layout.boxOf(m_window, place);
        if (!box) return;
        m_painter.setPen(QPen(theme().text, 1));
        m_painter.setBrush(Qt::NoBrush);
        const int top = m_layout.bars.isEmpty() ? m_layout.cells.top() : m_layout.bars.top();
        if (m_source.barOf)
            m_painter.fillRect(QRect(QPoint(box->left(), top), QPoint(box->right(), m_layout.cells.bottom())),
                               QColor(128, 128, 128, 50));
        m_painter.drawRect(box->adjusted(-1, -1, box->width() < 7 ? 0 : -1, box->height() < 7 ? 0 : -1));
    }

    void paintBars() const {
        const QRect& area = m_layout.bars;
        double greatest = 0;
        for (const GridSource::Bar& bar : m_picture.bars)
            greatest = std::max(greatest, bar.waiting + bar.transfer);
        if (greatest <= 0 || area.isEmpty()) return;
        for (std::uint32_t x = 0; const GridSource::Bar& bar : m_picture.bars) {
            const QRect box = m_layout.boxOf(m_window, 0, x++);
            const int width = box.width() - (box.width() >= 7 ? 1 : 0);
            const auto heightOf = [&](double value) {
                return static_cast<int>(std::ceil(value / greatest * area.height()));
            };
            m_painter.fillRect(box.left(), area.bottom() + 1, width, -heightOf(bar.waiting + bar.transfer),
                               QColor(kWaitingRgb));
            m_painter.fillRect(box.left(), area.bottom() + 1, width, -heightOf(bar.transfer),
                               QColor(kTransferRgb));
        }
        m_painter.setPen(theme().dimText);
        m_painter.drawText(QRect(0, area.top(), area.left() - 6, area.height()),
                           Qt::AlignRight | Qt::AlignTop, m_source.formatValue(greatest));
    }

    void paintAxes() const {
        const QRect& area = m_layout.cells;
        const auto middleOf = [](std::uint64_t place, Stretch all, int from, int length) {
            return from +
                   static_cast<int>((2 * (place - all.first) + 1) * static_cast<std::uint64_t>(length) /
                                    (2 * std::uint64_t{all.count}));
        };
        const auto forEachTick = [](Stretch all, std::uint64_t step, auto visit) {
            for (std::uint64_t place = (all.first + step - 1) / step * step;
                 place < std::uint64_t{all.first} + all.count; place += step)
                visit(static_cast<std::uint32_t>(place));
        };
        const int line = m_metrics.height();
        m_painter.setPen(theme().dimText);
        forEachTick(m_window.rows, stepFor(m_window.rows, area.height(), line), [&](std::uint32_t row) {
            const int y = middleOf(row, m_window.rows, area.top(), area.height());
            m_painter.drawText(QRect(0, y - line / 2, area.left() - 6, line),
                               Qt::AlignRight | Qt::AlignVCenter,
                               m_source.rowTitle + ' ' + m_source.nameRow(row));
        });
        const int room = m_metrics.horizontalAdvance(m_source.nameColumn(m_source.columns - 1)) + 14;
        forEachTick(m_window.columns, stepFor(m_window.columns, area.width(), room),
                    [&](std::uint32_t column) {
                        const int x = middleOf(column, m_window.columns, area.left(), area.width());
                        if (x - room / 2 + 7 >= area.left() - 4)
                            m_painter.drawText(QRect(x - room / 2, area.bottom() + 3, room, line),
                                               Qt::AlignCenter, m_source.nameColumn(column));
                    });
        m_painter.drawText(QRect(0, area.bottom() + 3, area.left() - 6, line),
                           Qt::AlignRight | Qt::AlignVCenter, m_source.columnTitle);
    }

    void paintLegend() const {
        constexpr int kRampWidth = 96;
        constexpr int kSwatch = 10;
        QRect rest = m_layout.legend;
        const int top = rest.center().y() - kSwatch / 2 + 1;
        const auto write = [&](const QString& text, int gap) {
            m_painter.setPen(theme().dimText);
            if (m_metrics.horizontalAdvance(text) <= rest.width())
                m_painter.drawText(rest, Qt::AlignVCenter, text);
            rest.setLeft(rest.left() + m_metrics.horizontalAdvance(text) + gap);
        };
        const auto addKey = [&](const QString& text, const std::function<void(const QRect&)>& paint) {
            if (rest.width() < kSwatch + 4 + m_metrics.horizontalAdvance(text)) return;
            paint({rest.left(), top, kSwatch, kSwatch});
            rest.setLeft(rest.left() + kSwatch + 4);
            write(text, 14);
        };
        if (m_picture.grid.greatest > 0) {
            write(m_source.valueTitle + "  0", 4);
            for (int x = 0; x < kRampWidth; ++x)
                m_painter.fillRect(rest.left() + x, top, 1, kSwatch, heatColor(heatShare(x, kRampWidth - 1)));
            rest.setLeft(rest.left() + kRampWidth + 4);
            write(m_source.formatValue(m_picture.grid.greatest), 18);
        }
        if (std::ranges::count(m_picture.grid.cells, State::Faulty, &Grid::Cell::state) > 0)
            addKey("At fault", [&](const QRect& box) { paintFaultMark(box); });
        if (!m_layout.bars.isEmpty()) {
            addKey("Waiting", [&](const QRect& box) { m_painter.fillRect(box, QColor(kWaitingRgb)); });
            addKey("Transfer", [&](const QRect& box) { m_painter.fillRect(box, QColor(kTransferRgb)); });
        }
        if (m_window.width < m_window.columns.count || m_window.height < m_window.rows.count)
            write("Each cell shows the greatest that it covers", 0);
    }

private:
    void paintFaultMark(const QRect& box) const {
        m_painter.fillRect(box, QColor(kFaultRgb));
        const QPointF middle = QRectF(box).center();
        const double arm = std::min({box.width(), box.height(), 20}) * 0.27;
        m_painter.save();
        m_painter.setRenderHint(QPainter::Antialiasing);
        m_painter.setPen(QPen(Qt::white, 1.5));
        for (const QPointF reach : {QPointF(arm, arm), QPointF(arm, -arm)})
            m_painter.drawLine(middle - reach, middle + reach);
        m_painter.restore();
    }

    QPainter& m_painter;
    const GridSource& m_source;
    const GridPicture& m_picture;
    const GridWindow& m_window;
    const GridLayout& m_layout;
    QFontMetrics m_metrics;
};

}  // namespace

GridLayout::GridLayout(const GridSource& source, const GridWindow& window, QSize size,
                       const QFontMetrics& metrics) {
    const int line = metrics.height();
    const int left =
        kMargin + 6 +
        std::max(metrics.horizontalAdvance(source.columnTitle),
                 metrics.horizontalAdvance(source.rowTitle + ' ' +
                                           QString(QString::number(source.rows).size() + 1, '0')));
    const auto fit = [](int room, std::uint32_t count, int most) {
        return static_cast<int>(std::clamp<std::int64_t>(room, 1, std::int64_t{std::max(count, 1U)} * most));
    };
    legend = QRect(kMargin, 2, size.width() - 2 * kMargin, line + 6);
    const int width = fit(size.width() - left - kMargin - line / 2, window.columns.count, kWidestCell);
    bars =
        QRect(left, legend.bottom() + 4, width, source.barOf ? std::min(size.height() / 6, kTallestBars) : 0);
    const int top = bars.bottom() + 5;
    cells = QRect(left, top, width, fit(size.height() - top - line - 8, window.rows.count, kTallestCell));
}

QRect GridLayout::boxOf(const GridWindow& window, std::uint32_t y, std::uint32_t x) const {
    return {QPoint(edgeOf(x, window.width, cells.left(), cells.width()),
                   edgeOf(y, window.height, cells.top(), cells.height())),
            QPoint(edgeOf(x + 1, window.width, cells.left(), cells.width()) - 1,
                   edgeOf(y + 1, window.height, cells.top(), cells.height()) - 1)};
}

std::optional<QRect> GridLayout::boxOf(const GridWindow& window, GridPlace place) const {
    const std::uint64_t row = place.row - window.rows.first;
    const std::uint64_t column = place.column - window.columns.first;
    if (row >= window.rows.count || column >= window.columns.count) return std::nullopt;
    return boxOf(window, static_cast<std::uint32_t>(row * window.height / window.rows.count),
                 static_cast<std::uint32_t>(column * window.width / window.columns.count));
}

void paintGrid(QPainter& painter, const GridSource& source, const GridPicture& picture,
               const GridLayout& layout, std::optional<GridPlace> chosen) {
    const GridPainter parts(painter, source, picture, layout);
    parts.paintCells();
    parts.paintBars();
    parts.paintFaults();
    if (chosen) parts.paintChosen(*chosen);
    parts.paintAxes();
    parts.paintLegend();
}

}  // namespace lanescope
