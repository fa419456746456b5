#include "widgets/collectives/grid_view.h"

#include <QApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>
#include <cmath>
#include <utility>

#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

using collectives::Grid;
using collectives::GridWindow;
using collectives::Stretch;

/// A single pixel would be too easy to miss.
constexpr int kSmallestCell = 3;
constexpr std::uint32_t kFewestShown = 8;
constexpr double kZoomStep = 1.4;

Stretch placed(double first, std::uint32_t count, std::uint32_t total) {
    return {static_cast<std::uint32_t>(std::clamp<double>(std::round(first), 0, total - count)), count};
}

/// The place at `anchor`, from 0 to 1, stays where it is.
Stretch zoomed(Stretch stretch, double factor, double anchor, std::uint32_t total) {
    const double wanted = factor < 1 ? std::floor(stretch.count * factor) : std::ceil(stretch.count * factor);
    const auto count =
        static_cast<std::uint32_t>(std::clamp<double>(wanted, std::min(total, kFewestShown), total));
    return placed(stretch.first + std::clamp(anchor, 0.0, 1.0) * (static_cast<double>(stretch.count) - count),
                  count, total);
}

Stretch showing(Stretch stretch, std::uint32_t place, std::uint32_t total) {
    return place - stretch.first < stretch.count ? stretch
                                                 : placed(place - stretch.count / 2.0, stretch.count, total);
}

std::vector<GridSource::Bar> barsOf(const GridSource& source, const GridWindow& window) {
    std::vector<GridSource::Bar> bars(source.barOf ? window.width : 0);
    for (std::uint64_t step = 0; !bars.empty() && step < window.columns.count; ++step) {
        const GridSource::Bar bar = source.barOf(static_cast<std::uint32_t>(window.columns.first + step));
        GridSource::Bar& known = bars[step * window.width / window.columns.count];
        if (bar.waiting + bar.transfer > known.waiting + known.transfer) known = bar;
    }
    return bars;
}

}  // namespace

GridView::GridView() : m_job(new BackgroundJob(this)) {
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(160, 90);
}

void GridView::setSource(GridSource source) {
    const bool isAlike = source.rows == m_source.rows && source.columns == m_source.columns;
    m_source = std::move(source);
    // Its places may mean others now.
    m_picture = {};
    m_chosen.reset();
    update();
    isAlike ? refresh() : showAll();
}

void GridView::setChosen(std::optional<GridPlace> place) {
    m_chosen = place;
    update();
    if (!place) return;
    const GridWindow before = m_window;
    m_window.rows = showing(m_window.rows, place->row, m_source.rows);
    m_window.columns = showing(m_window.columns, place->column, m_source.columns);
    if (m_window.rows != before.rows || m_window.columns != before.columns) refresh();
}

void GridView::showAll() {
    m_window = {{0, m_source.rows}, {0, m_source.columns}};
    refresh();
}

void GridView::refresh() {
    if (m_source.rows == 0 || m_source.columns == 0) return m_job->cancel();
    const QRect area = GridLayout(m_source, m_window, size(), fontMetrics()).cells;
    m_window.width = static_cast<std::uint32_t>(std::max(area.width() / kSmallestCell, 1));
    m_window.height = static_cast<std::uint32_t>(std::max(area.height() / kSmallestCell, 1));
    m_job->start([this, source = m_source, window = m_window](const std::stop_token& stop) {
        auto picture = std::make_shared<GridPicture>(GridPicture{source.makeGrid(window, stop)});
        picture->bars = barsOf(source, picture->grid.window);
        return [this, picture] {
            m_picture = std::move(*picture);
            update();
        };
    });
}

const Grid::Cell* GridView::cellAt(QPoint point) const {
    const QRect area = layout().cells;
    if (grid().cells.empty() || !area.contains(point)) return nullptr;
    const auto indexOf = [](int offset, int length, std::uint32_t cells) {
        return static_cast<std::uint32_t>(((static_cast<std::uint64_t>(offset) + 1) * cells - 1) /
                                          static_cast<std::uint64_t>(length));
    };
    const Grid::Cell& cell = grid().at(indexOf(point.y() - area.top(), area.height(), grid().window.height),
                                       indexOf(point.x() - area.left(), area.width(), grid().window.width));
    return cell.state != Grid::Cell::State::Empty ? &cell : nullptr;
}

void GridView::zoom(double factor, QPoint around, Qt::Orientations axes) {
    const QRect area = layout().cells;
    // An axis whose cells are large already is left alone, unless it is the only one that is asked for.
    const auto isWanted = [&](Qt::Orientation axis, Stretch stretch, int length) {
        return axes == axis || (axes.testFlag(axis) &&
                                (factor > 1 || std::cmp_greater(std::uint64_t{stretch.count} * 20, length)));
    };
    if (isWanted(Qt::Horizontal, m_window.columns, area.width()))
        m_window.columns =
            zoomed(m_window.columns, factor, static_cast<double>(around.x() - area.left()) / area.width(),
                   m_source.columns);
    if (isWanted(Qt::Vertical, m_window.rows, area.height()))
        m_window.rows = zoomed(m_window.rows, factor,
                               static_cast<double>(around.y() - area.top()) / area.height(), m_source.rows);
    refresh();
}

bool GridView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const Grid::Cell* cell = cellAt(help->pos());
    QToolTip::showText(help->globalPos(),
                       plainToolTip(cell ? m_source.describe(*cell)
                                         : "The wheel zooms, with Ctrl across and with Shift down. Drag to "
                                           "move, and double-click to see all."),
                       this, QRect(help->pos(), QSize(1, 1)));
    return true;
}

void GridView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().base);
    if (!grid().cells.empty()) paintGrid(painter, m_source, m_picture, layout(), m_chosen);
}

void GridView::resizeEvent(QResizeEvent*) {
    refresh();
}

void GridView::wheelEvent(QWheelEvent* event) {
    constexpr double kNotch = 120;
    const int turn = event->angleDelta().y() != 0 ? event->angleDelta().y() : event->angleDelta().x();
    const Qt::KeyboardModifiers keys = event->modifiers();
    if (turn == 0) return;
    zoom(std::pow(kZoomStep, -turn / kNotch), event->position().toPoint(),
         keys.testFlag(Qt::ControlModifier) ? Qt::Horizontal
         : keys.testFlag(Qt::ShiftModifier) ? Qt::Orientations(Qt::Vertical)
                                            : Qt::Horizontal | Qt::Vertical);
}

void GridView::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) m_drag = Drag{event->pos(), m_window};
}

void GridView::mouseMoveEvent(QMouseEvent* event) {
    if (!m_drag) return;
    const QPoint moved = event->pos() - m_drag->from;
    m_drag->hasMoved = m_drag->hasMoved || moved.manhattanLength() >= QApplication::startDragDistance();
    if (!m_drag->hasMoved) return;
    const QRect area = layout().cells;
    const auto shifted = [](Stretch stretch, int pixels, int length, std::uint32_t total) {
        return placed(stretch.first - static_cast<double>(pixels) * stretch.count / length, stretch.count,
                      total);
    };
    m_window.columns = shifted(m_drag->window.columns, moved.x(), area.width(), m_source.columns);
    m_window.rows = shifted(m_drag->window.rows, moved.y(), area.height(), m_source.rows);
    refresh();
}

void GridView::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<Drag> drag = std::exchange(m_drag, std::nullopt);
    const Grid::Cell* cell = drag && !drag->hasMoved ? cellAt(event->pos()) : nullptr;
    if (!cell) return;
    const GridPlace place{cell->row, cell->column};
    setChosen(place);
    emit placeChosen(place);
}

void GridView::mouseDoubleClickEvent(QMouseEvent*) {
    showAll();
}

void GridView::keyPressEvent(QKeyEvent* event) {
    if (grid().cells.empty()) return QWidget::keyPressEvent(event);
    GridPlace place = m_chosen.value_or(GridPlace{m_window.rows.first, m_window.columns.first});
    const QPoint middle = boxOf(place).value_or(layout().cells).center();
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoom(1 / kZoomStep, middle, Qt::Horizontal | Qt::Vertical);
    case Qt::Key_Minus: return zoom(kZoomStep, middle, Qt::Horizontal | Qt::Vertical);
    case Qt::Key_Home: return showAll();
    case Qt::Key_Left: place.column -= place.column > 0 ? 1 : 0; break;
    case Qt::Key_Right: place.column = std::min(place.column + 1, m_source.columns - 1); break;
    case Qt::Key_Up: place.row -= place.row > 0 ? 1 : 0; break;
    case Qt::Key_Down: place.row = std::min(place.row + 1, m_source.rows - 1); break;
    default: return QWidget::keyPressEvent(event);
    }
    setChosen(place);
    emit placeChosen(place);
}

}  // namespace lanescope

#include "moc_grid_view.cpp"
