#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/analysis/event_list.h"
#include "widgets/common/sliding_table.h"

namespace lanescope {

class BackgroundJob;
class TraceContext;

struct EventRow {
    PlacedEvent event;
    QString result;
    /// Of a kernel, one for each column of hardware counters.
    QStringList counters;
};

class EventPageModel : public PageModel<EventRow> {
public:
    enum Column { Start, Duration, Name, Kind, Track, Size, Result, ColumnCount };

    EventPageModel(const TraceContext& context, QObject* parent);

    static EventColumn sortKeyOf(int column);
    /// Each has a column, from ColumnCount on.
    const std::vector<std::string>& counters() const { return m_counters; }
    void setCounters(std::vector<std::string> names);

    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QString text(const EventRow& row, int column) const;

    const TraceContext& m_context;
    std::vector<std::string> m_counters;
};

class EventTable : public SlidingTable {
public:
    /// A list, with the snapshot that it is of.
    struct Source {
        std::shared_ptr<const Trace> trace;
        std::shared_ptr<const EventList> list;
    };

    explicit EventTable(TraceContext& context);

    /// Empties the table, and gives it the columns of the context's trace.
    void resetColumns();
    /// Sets the query's order to that which the header shows.
    void readOrder(EventQuery& query) const;

    /// Starts at the selected event if the list has it, or else at the top. No list empties the table.
    void setList(Source source);
    /// Takes the same query's list of a later snapshot. The rows in sight stay there.
    void growList(Source source);

protected:
    std::uint64_t rowTotal() const override { return m_source.list ? m_source.list->size() : 0; }
    void requestPage(std::uint64_t first, std::optional<std::uint64_t> rowToSelect) override;
    void focusInEvent(QFocusEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    struct PageRequest {
        std::uint64_t first = 0;
        std::optional<std::uint64_t> rowToSelect;
        /// If the list has this event, the page starts `rowsAbove` before it instead.
        std::optional<PlacedEvent> anchor;
        std::uint64_t rowsAbove = 0;
    };

    void readPage(const PageRequest& request);
    void centreOnSelection(std::uint64_t otherwise);
    void followSelection();
    bool markSelection();

    TraceContext& m_context;
    EventPageModel* m_model;
    BackgroundJob* m_job;
    Source m_source;
    /// What the job is reading, to ask again of a list that grows meanwhile.
    PageRequest m_request;
    bool m_marking = false;
};

}  // namespace lanescope
