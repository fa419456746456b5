#include "widgets/events/event_table.h"

#include <QHeaderView>
#include <QScopedValueRollback>
#include <array>

#include "core/analysis/hardware_counters.h"
#include "core/base/text.h"
#include "widgets/common/background_job.h"
#include "widgets/common/copying.h"
#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

struct ColumnInfo {
    const char* title;
    EventColumn sortKey;
    bool numeric;
    /// As wide as the column starts.
    const char* sample;
};

constexpr std::array<ColumnInfo, EventPageModel::ColumnCount> kColumns{{
    {"Start", EventColumn::Start, true, "00.000 000 000 s"},
    {"Duration", EventColumn::Duration, true, "Duration    "},
    {"Name", EventColumn::Name, false, "a_long_kernel_name<with, arguments>"},
    {"Kind", EventColumn::Kind, false, "command"},
    {"Track", EventColumn::Track, false, "a_name (thread 0000000)00"},
    {"Size", EventColumn::Size, true, "0000 MiB"},
    {"Result", EventColumn::Result, false, "hipErrorInvalidValue"},
}};

bool isNumeric(int column) {
    return column >= EventPageModel::ColumnCount || kColumns[column].numeric;
}

EventRow readRow(const Trace& trace, const PlacedEvent& event, const std::vector<std::string>& counters) {
    EventRow row{event};
    if (event.kind == EventKind::Call || event.has(EventFlags::Failed))
        row.result = displayText(trace.resultText(event));
    if (event.kind == EventKind::Sample)
        row.result = formatSample(trace.track(event.id.track), event.sampleValue());
    if (event.kind != EventKind::Kernel || counters.empty()) return row;
    const EventDetails details = trace.details(event.id);
    for (const std::string& name : counters) {
        const std::optional<double> value = counterValue(details, name);
        row.counters << (value ? formatMeasure(*value) : QString());
    }
    return row;
}

}  // namespace

EventPageModel::EventPageModel(const TraceContext& context, QObject* parent)
    : PageModel(ColumnCount, parent), m_context(context) {}

EventColumn EventPageModel::sortKeyOf(int column) {
    return column >= ColumnCount ? EventColumn::Counter : kColumns.at(column).sortKey;
}

void EventPageModel::setCounters(std::vector<std::string> names) {
    m_counters = std::move(names);
    setColumnCount(ColumnCount + static_cast<int>(m_counters.size()));
}

QVariant EventPageModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || !m_context.trace()) return {};
    const EventRow& row = rows()[index.row()];
    switch (role) {
    case Qt::DisplayRole: return text(row, index.column());
    case Qt::TextAlignmentRole: return cellAlignment(isNumeric(index.column()));
    case Qt::DecorationRole:
        return index.column() == Name ? m_context.colorOf(row.event.kind, row.event.name) : QVariant();
    case Qt::ForegroundRole:
        if (row.event.has(EventFlags::Failed)) return theme().error;
        if (row.event.has(EventFlags::NeverReturned)) return theme().warning;
        return row.event.kind == EventKind::Pause ? theme().dimText : QVariant();
    case kFullNameRole: return displayText(m_context.trace()->text(row.event.name));
    case kMangledNameRole: return mangledName(*m_context.trace(), row.event.kind, row.event.name);
    case Qt::ToolTipRole: {
        const QString whole = index.column() == Name ? displayText(m_context.trace()->text(row.event.name))
                                                     : text(row, index.column());
        return plainToolTip(
            (QStringList(whole) + describeFlags(row.event.flags, row.event.kind)).join('\n').trimmed());
    }
    default: return {};
    }
}

QVariant EventPageModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
    if (role == Qt::TextAlignmentRole) return cellAlignment(isNumeric(section));
    if (role == Qt::DisplayRole && section >= ColumnCount)
        return displayText(m_counters[section - ColumnCount]);
    return role == Qt::DisplayRole ? kColumns[section].title : QVariant();
}

QString EventPageModel::text(const EventRow& row, int column) const {
    const Trace& trace = *m_context.trace();
    const PlacedEvent& event = row.event;
    if (column >= ColumnCount) return row.counters.value(column - ColumnCount);
    switch (column) {
    case Start: return formatMoment(trace, event.start);
    case Duration:
        return event.has(EventFlags::Untimed) ? "untimed" : displayText(formatDuration(event.duration()));
    case Name: return shortEventName(trace, event.kind, event.name);
    case Kind: return displayText(toText(event.kind));
    case Track: return displayText(trackTitle(trace.track(event.id.track)));
    case Size: return event.bytesMoved() > 0 ? displayText(formatBytes(event.bytes)) : QString();
    default:
        if (!event.has(EventFlags::NeverReturned)) return row.result;
        return event.kind == EventKind::Call ? "never returned" : "unfinished";
    }
}

EventTable::EventTable(TraceContext& context)
    : m_context(context), m_model(new EventPageModel(context, this)), m_job(new BackgroundJob(this)) {
    setModel(m_model);
    horizontalHeader()->setSortIndicator(EventPageModel::Start, Qt::AscendingOrder);
    for (int column = 0; column < EventPageModel::ColumnCount; ++column) {
        setColumnWidth(column, fontMetrics().horizontalAdvance(kColumns[column].sample) + 16);
    }
    connect(m_job, &BackgroundJob::failed, &context, &TraceContext::failed);
    connect(&context, &TraceContext::selectionChanged, this, &EventTable::followSelection);
}

void EventTable::resetColumns() {
    setList({});
    QHeaderView* header = horizontalHeader();
    header->setSortIndicator(EventPageModel::Start, Qt::AscendingOrder);
    std::vector<std::string> counters =
        m_context.trace() ? counterNames(*m_context.trace()) : std::vector<std::string>();
    if (counters == m_model->counters()) return;
    for (int column = 0; column < header->count(); ++column)
        header->moveSection(header->visualIndex(column), column);
    m_model->setCounters(std::move(counters));
    for (int column = 0; column < m_model->columnCount(); ++column) {
        const int counter = column - EventPageModel::ColumnCount;
        const QString sample =
            counter < 0 ? kColumns[column].sample : displayText(m_model->counters()[counter]).left(40) + "  ";
        const int least = counter < 0 ? 0 : fontMetrics().horizontalAdvance("000,000,000");
        setColumnWidth(column, std::max(fontMetrics().horizontalAdvance(sample), least) + 16);
        // They are what such a file was made for, so they stand next to the name.
        if (counter >= 0) header->moveSection(column, EventPageModel::Name + 1 + counter);
    }
}

void EventTable::readOrder(EventQuery& query) const {
    const int column = horizontalHeader()->sortIndicatorSection();
    query.sortBy = EventPageModel::sortKeyOf(column);
    query.descending = horizontalHeader()->sortIndicatorOrder() == Qt::DescendingOrder;
    if (query.sortBy == EventColumn::Counter)
        query.counter = m_model->counters().at(column - EventPageModel::ColumnCount);
}

void EventTable::setList(Source source) {
    m_source = std::move(source);
    setCursorRow(std::nullopt);
    m_job->cancel();
    m_source.list ? centreOnSelection(0) : m_model->setRows({});
}

void EventTable::growList(Source source) {
    m_source = std::move(source);
    if (m_job->isBusy()) return readPage(m_request);
    // The top of the list stays its top, whatever now sorts there.
    const bool anchored = firstRow() > 0 && !m_model->rows().empty();
    readPage({.first = firstRow(),
              .anchor = anchored ? std::optional(m_model->rows().front().event) : std::nullopt});
}

void EventTable::requestPage(std::uint64_t first, std::optional<std::uint64_t> rowToSelect) {
    readPage({first, rowToSelect});
}

void EventTable::centreOnSelection(std::uint64_t otherwise) {
    readPage({.first = otherwise, .anchor = m_context.selection().event, .rowsAbove = pageSize() / 2});
}

void EventTable::readPage(const PageRequest& request) {
    if (!m_source.list) return;
    m_request = request;
    m_job->start([this, source = m_source, last = lastFirstRow(), count = pageSize(),
                  counters = m_model->counters(), request](const std::stop_token&) {
        const auto anchor = request.anchor ? findAgain(*source.trace, *request.anchor) : std::nullopt;
        const auto row = anchor ? source.list->find(anchor->id) : std::nullopt;
        const std::uint64_t top =
            std::min(row ? *row - std::min(*row, request.rowsAbove) : request.first, last);
        std::vector<EventRow> rows;
        for (const PlacedEvent& event : source.list->rows(top, count + 1))
            rows.push_back(readRow(*source.trace, event, counters));
        return [this, top, rows, request] {
            m_model->setRows(rows);
            pageShown(top);
            markSelection();
            if (request.rowToSelect) pageShown(top, request.rowToSelect);
        };
    });
}

void EventTable::followSelection() {
    if (markSelection() || !m_context.selection().event) return;
    setCursorRow(std::nullopt);
    centreOnSelection(firstRow());
}

/// Returns whether the selected event is on this page.
bool EventTable::markSelection() {
    const QScopedValueRollback marking(m_marking, true);
    const std::optional<PlacedEvent>& selected = m_context.selection().event;
    const bool samePlaces = m_source.trace == m_context.trace() && !m_context.isLive();
    for (int row = 0; selected && row < m_model->rowCount(); ++row) {
        const PlacedEvent& event = m_model->rows()[row].event;
        if (samePlaces ? event.id != selected->id
                       : event.id.track != selected->id.track || event != *selected)
            continue;
        selectionModel()->setCurrentIndex(m_model->index(row, 0),
                                          QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
        if (!m_job->isBusy()) setCursorRow(firstShownRow() + row);
        return true;
    }
    selectionModel()->clear();
    return false;
}

void EventTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    if (m_marking || !current.isValid()) return;
    setCursorRow(firstShownRow() + current.row());
    m_context.selectEvent(m_model->rows()[current.row()].event, TraceContext::Reveal::Yes);
}

void EventTable::focusInEvent(QFocusEvent* event) {
    // Qt makes the first row current when a view gains the focus, which is no choice of the user's.
    const QScopedValueRollback marking(m_marking, true);
    QTableView::focusInEvent(event);
    markSelection();
}

void EventTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    centreOnSelection(firstRow());
}

}  // namespace lanescope
