#pragma once

// A table over any number of events. Qt's views keep state for every row and count rows in an int, so the
// model holds only the rows in sight, and the table slides that window with its own 64-bit position and
// scroll bar.

#include <QAbstractTableModel>
#include <QTableView>
#include <memory>
#include <optional>
#include <vector>

#include "core/analysis/event_list.h"

namespace lanescope {

class BackgroundJob;
class TraceContext;

class EventPageModel : public QAbstractTableModel {
public:
    enum Column { Start, Duration, Name, Kind, Track, Size, Result, ColumnCount };

    struct Row {
        PlacedEvent event;
        QString result;
    };

    EventPageModel(const TraceContext& context, QObject* parent);

    static EventColumn sortKeyOf(int column);

    const std::vector<Row>& rows() const { return m_rows; }
    void setRows(std::vector<Row> rows);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QString text(const Row& row, int column) const;

    const TraceContext& m_context;
    std::vector<Row> m_rows;
};

class EventTable : public QTableView {
public:
    explicit EventTable(TraceContext& context);

    /// Starts at the selected event if the list has it, or else at the top. Null empties the table.
    void setList(std::shared_ptr<const EventList> list);

    /// Moves through the whole list. The owner places it beside the table.
    QScrollBar* positionBar() const { return m_bar; }

protected:
    void focusInEvent(QFocusEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    /// What to do besides reading a page.
    struct PageRequest {
        /// Moves the page to this event, if the list has it.
        std::optional<EventId> centreOn;
        /// Selects the event on this row of the list.
        std::optional<std::uint64_t> selectRow;
    };

    std::uint64_t pageSize() const;
    std::uint64_t lastFirstRow() const;
    void slideTo(std::uint64_t first, const PageRequest& request);
    void moveCursorTo(std::uint64_t row);
    void showPage(std::uint64_t first, std::vector<EventPageModel::Row> rows);
    void followSelection();
    bool markSelection();

    TraceContext& m_context;
    EventPageModel* m_model;
    QScrollBar* m_bar;
    BackgroundJob* m_job;
    std::shared_ptr<const EventList> m_list;
    /// The list's row at the top: the one asked for last, and the one in the model.
    std::uint64_t m_first = 0;
    std::uint64_t m_firstShown = 0;
    /// The list's row that the arrow keys move from.
    std::optional<std::uint64_t> m_cursor;
    int m_wheelRemainder = 0;
    bool m_marking = false;
};

}  // namespace lanescope
