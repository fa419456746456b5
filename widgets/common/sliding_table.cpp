#include "widgets/common/sliding_table.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QScrollBar>

#include "widgets/common/panel.h"

namespace lanescope {
namespace {

/// Longer lists share scroll bar positions between rows.
constexpr std::uint64_t kMostBarPositions = 1 << 30;
constexpr int kWheelUnitsPerRow = 40;

std::uint64_t rowsPerBarPosition(std::uint64_t lastFirstRow) {
    return lastFirstRow / kMostBarPositions + 1;
}

std::uint64_t offsetRow(std::uint64_t row, std::int64_t offset) {
    return offset < 0 ? row - std::min(row, static_cast<std::uint64_t>(-offset)) : row + offset;
}

}  // namespace

SlidingTable::SlidingTable() : m_bar(new QScrollBar(Qt::Vertical, this)) {
    styleTable(this, "Copy the rows in &sight");
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setAutoScroll(false);
    horizontalHeader()->setStretchLastSection(true);
    horizontalHeader()->setSortIndicatorShown(true);
    connect(m_bar, &QScrollBar::valueChanged, this, [this](int position) {
        const bool atEnd = position == m_bar->maximum();
        slideTo(atEnd ? lastFirstRow() : position * rowsPerBarPosition(lastFirstRow()));
    });
}

QLayout* SlidingTable::withPositionBar() {
    auto* row = new QHBoxLayout;
    row->addWidget(this);
    row->addWidget(m_bar);
    return row;
}

std::uint64_t SlidingTable::pageSize() const {
    return std::max(viewport()->height() / verticalHeader()->defaultSectionSize(), 1);
}

std::uint64_t SlidingTable::lastFirstRow() const {
    return rowTotal() - std::min(rowTotal(), pageSize());
}

void SlidingTable::slideTo(std::uint64_t first, std::optional<std::uint64_t> rowToSelect) {
    m_first = std::min(first, lastFirstRow());
    requestPage(m_first, rowToSelect);
}

void SlidingTable::moveCursorTo(std::uint64_t row) {
    if (rowTotal() == 0) return;
    m_cursor = row = std::min(row, rowTotal() - 1);
    slideTo(std::clamp(m_first, row - std::min(row, pageSize() - 1), row), row);
}

void SlidingTable::pageShown(std::uint64_t first, std::optional<std::uint64_t> rowToSelect) {
    m_first = m_firstShown = first;
    if (rowToSelect && *rowToSelect - first < static_cast<std::uint64_t>(model()->rowCount()))
        setCurrentIndex(model()->index(static_cast<int>(*rowToSelect - first), 0));

    const QSignalBlocker blocker(m_bar);
    const std::uint64_t stride = rowsPerBarPosition(lastFirstRow());
    m_bar->setRange(0, static_cast<int>(lastFirstRow() / stride));
    m_bar->setPageStep(static_cast<int>(pageSize()));
    m_bar->setEnabled(m_bar->maximum() > 0);
    if (!m_bar->isSliderDown()) m_bar->setValue(static_cast<int>(first / stride));
}

void SlidingTable::wheelEvent(QWheelEvent* event) {
    if (std::abs(event->angleDelta().x()) > std::abs(event->angleDelta().y()))
        return QTableView::wheelEvent(event);
    m_wheelRemainder -= event->angleDelta().y();
    slideTo(offsetRow(m_first, m_wheelRemainder / kWheelUnitsPerRow));
    m_wheelRemainder %= kWheelUnitsPerRow;
}

void SlidingTable::keyPressEvent(QKeyEvent* event) {
    const auto moveBy = [this](std::int64_t rows) {
        moveCursorTo(m_cursor ? offsetRow(*m_cursor, rows) : m_first);
    };
    const auto page = static_cast<std::int64_t>(pageSize());
    switch (event->key()) {
    case Qt::Key_Up: return moveBy(-1);
    case Qt::Key_Down: return moveBy(1);
    case Qt::Key_PageUp: return moveBy(-page);
    case Qt::Key_PageDown: return moveBy(page);
    case Qt::Key_Home: return moveCursorTo(0);
    case Qt::Key_End: return moveCursorTo(UINT64_MAX);
    case Qt::Key_Left: return horizontalScrollBar()->triggerAction(QScrollBar::SliderSingleStepSub);
    case Qt::Key_Right: return horizontalScrollBar()->triggerAction(QScrollBar::SliderSingleStepAdd);
    default: QTableView::keyPressEvent(event);
    }
}

}  // namespace lanescope
