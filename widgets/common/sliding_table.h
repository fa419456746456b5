#pragma once

// A table over any number of rows. Qt's views keep state for every row and count rows in an int, so the model
// holds only the rows in sight, and the table slides that window with its own 64-bit position and scroll bar.

#include <QTableView>
#include <optional>
#include <vector>

namespace lanescope {

/// The rows in sight.
template <typename Row>
class PageModel : public QAbstractTableModel {
public:
    PageModel(int columns, QObject* parent) : QAbstractTableModel(parent), m_columns(columns) {}

    const std::vector<Row>& rows() const { return m_rows; }

    void setRows(std::vector<Row> rows) {
        // A reset would end a click that has begun, and hide a tooltip.
        const bool resets = rows.size() != m_rows.size() || rows.empty();
        if (resets) beginResetModel();
        m_rows = std::move(rows);
        if (resets) return endResetModel();
        emit dataChanged(index(0, 0), index(static_cast<int>(m_rows.size()) - 1, m_columns - 1));
    }

    /// It has no rows then.
    void setColumnCount(int columns) {
        beginResetModel();
        m_rows.clear();
        m_columns = columns;
        endResetModel();
    }

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
    }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : m_columns;
    }

private:
    int m_columns;
    std::vector<Row> m_rows;
};

class SlidingTable : public QTableView {
public:
    SlidingTable();

    /// The table beside the bar that moves through all of its rows.
    QLayout* withPositionBar();

protected:
    virtual std::uint64_t rowTotal() const = 0;
    /// Reads the page from `first` on in the background, puts it in the model, and calls pageShown().
    virtual void requestPage(std::uint64_t first, std::optional<std::uint64_t> rowToSelect) = 0;

    void slideTo(std::uint64_t first, std::optional<std::uint64_t> rowToSelect = {});
    void pageShown(std::uint64_t first, std::optional<std::uint64_t> rowToSelect = {});
    /// The rows that fit whole. One more fills what is left at the bottom.
    std::uint64_t pageSize() const;
    std::uint64_t lastFirstRow() const;
    /// The row at the top: the one asked for last, and the one in the model.
    std::uint64_t firstRow() const { return m_first; }
    std::uint64_t firstShownRow() const { return m_firstShown; }
    /// The row that the arrow keys move from.
    std::optional<std::uint64_t> cursorRow() const { return m_cursor; }
    void setCursorRow(std::optional<std::uint64_t> row) { m_cursor = row; }

    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void moveCursorTo(std::uint64_t row);

    QScrollBar* m_bar;
    std::uint64_t m_first = 0;
    std::uint64_t m_firstShown = 0;
    std::optional<std::uint64_t> m_cursor;
    int m_wheelRemainder = 0;
};

}  // namespace lanescope
