#include "widgets/events/event_table.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <array>

#include "core/base/text.h"
#include "widgets/common/background_job.h"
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
    {"Start", EventColumn::Start, true, "0.000 000 000 ms"},
    {"Duration", EventColumn::Duration, true, "Duration    "},
    {"Name", EventColumn::Name, false, "__hipPushCallConfiguration00"},
    {"Kind", EventColumn::Kind, false, "marker "},
    {"Track", EventColumn::Track, false, "a_long_name (thread 000000)"},
    {"Size", EventColumn::Size, true, "0000 MiB"},
    {"Result", EventColumn::Result, false, "hipErrorInvalidValue"},
}};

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

EventPageModel::EventPageModel(const TraceContext& context, QObject* parent)
    : QAbstractTableModel(parent), m_context(context) {}

EventColumn EventPageModel::sortKeyOf(int column) {
    return kColumns.at(column).sortKey;
}

void EventPageModel::setRows(std::vector<Row> rows) {
    beginResetModel();
    m_rows = std::move(rows);
    endResetModel();
}

int EventPageModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int EventPageModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant EventPageModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || !m_context.trace()) return {};
    const Row& row = m_rows[index.row()];
    switch (role) {
    case Qt::DisplayRole: return text(row, index.column());
    case Qt::TextAlignmentRole: return cellAlignment(kColumns[index.column()].numeric);
    case Qt::DecorationRole:
        return index.column() == Name ? m_context.colorOf(row.event.kind, row.event.name) : QVariant();
    case Qt::ForegroundRole: return row.event.has(EventFlags::Failed) ? theme().error : QVariant();
    case Qt::ToolTipRole: {
        const QString whole = index.column() == Name ? displayText(m_context.trace()->text(row.event.name))
                                                     : text(row, index.column());
        return plainToolTip((QStringList(whole) + describeFlags(row.event.flags)).join('\n').trimmed());
    }
    default: return {};
    }
}

QVariant EventPageModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount) return {};
    if (role == Qt::TextAlignmentRole) return cellAlignment(kColumns[section].numeric);
    return role == Qt::DisplayRole ? kColumns[section].title : QVariant();
}

QString EventPageModel::text(const Row& row, int column) const {
    const Trace& trace = *m_context.trace();
    const PlacedEvent& event = row.event;
    switch (column) {
    case Start: return formatTimestamp(event.start - trace.span().begin);
    case Duration:
        return event.has(EventFlags::Untimed) ? "untimed" : displayText(formatDuration(event.duration()));
    case Name: return shortEventName(trace, event.kind, event.name);
    case Kind: return displayText(toText(event.kind));
    case Track: return displayText(trackTitle(trace.track(event.id.track)));
    case Size: return event.bytes > 0 ? displayText(formatBytes(event.bytes)) : QString();
    default: return event.has(EventFlags::NeverReturned) ? "never returned" : row.result;
    }
}

EventTable::EventTable(TraceContext& context)
    : m_context(context),
      m_model(new EventPageModel(context, this)),
      m_bar(new QScrollBar(Qt::Vertical, this)),
      m_job(new BackgroundJob(this)) {
    setModel(m_model);
    styleTable(this);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setAutoScroll(false);
    horizontalHeader()->setStretchLastSection(true);
    horizontalHeader()->setSortIndicatorShown(true);
    horizontalHeader()->setSortIndicator(EventPageModel::Start, Qt::AscendingOrder);
    for (int column = 0; column < EventPageModel::ColumnCount; ++column) {
        setColumnWidth(column, fontMetrics().horizontalAdvance(kColumns[column].sample) + 16);
    }
    connect(m_bar, &QScrollBar::valueChanged, this, [this](int position) {
        const bool atEnd = position == m_bar->maximum();
        slideTo(atEnd ? lastFirstRow() : position * rowsPerBarPosition(lastFirstRow()), {});
    });
    connect(m_job, &BackgroundJob::failed, &context, &TraceContext::failed);
    connect(&context, &TraceContext::selectionChanged, this, &EventTable::followSelection);
}

void EventTable::setList(std::shared_ptr<const EventList> list) {
    m_list = std::move(list);
    m_cursor.reset();
    m_job->cancel();
    if (!m_list) return m_model->setRows({});
    const std::optional<PlacedEvent>& selected = m_context.selection().event;
    slideTo(0, {.centreOn = selected ? std::optional(selected->id) : std::nullopt});
}

std::uint64_t EventTable::pageSize() const {
    return std::max(viewport()->height() / verticalHeader()->defaultSectionSize(), 1);
}

std::uint64_t EventTable::lastFirstRow() const {
    return m_list ? m_list->size() - std::min(m_list->size(), pageSize()) : 0;
}

void EventTable::slideTo(std::uint64_t first, const PageRequest& request) {
    if (!m_list) return;
    m_first = std::min(first, lastFirstRow());
    m_job->start([this, trace = m_context.trace(), list = m_list, wanted = m_first, last = lastFirstRow(),
                  count = pageSize(), request](const std::stop_token&) {
        const std::optional<std::uint64_t> centre =
            request.centreOn ? list->find(*request.centreOn) : std::nullopt;
        const std::uint64_t top = centre ? std::min(*centre - std::min(*centre, count / 2), last) : wanted;
        std::vector<EventPageModel::Row> rows;
        // One more fills the part of a row that is left at the bottom.
        for (const PlacedEvent& event : list->rows(top, count + 1)) {
            rows.push_back(
                {event, event.kind == EventKind::Call ? displayText(trace->resultText(event)) : ""});
        }
        return [this, top, rows, request] {
            showPage(top, rows);
            if (request.selectRow && *request.selectRow - top < rows.size()) {
                setCurrentIndex(m_model->index(static_cast<int>(*request.selectRow - top), 0));
            }
        };
    });
}

void EventTable::moveCursorTo(std::uint64_t row) {
    if (!m_list || m_list->size() == 0) return;
    m_cursor = row = std::min(row, m_list->size() - 1);
    slideTo(std::clamp(m_first, row - std::min(row, pageSize() - 1), row), {.selectRow = row});
}

void EventTable::showPage(std::uint64_t first, std::vector<EventPageModel::Row> rows) {
    m_first = m_firstShown = first;
    m_model->setRows(std::move(rows));
    markSelection();

    const QSignalBlocker blocker(m_bar);
    const std::uint64_t stride = rowsPerBarPosition(lastFirstRow());
    m_bar->setRange(0, static_cast<int>(lastFirstRow() / stride));
    m_bar->setPageStep(static_cast<int>(pageSize()));
    m_bar->setEnabled(m_bar->maximum() > 0);
    if (!m_bar->isSliderDown()) m_bar->setValue(static_cast<int>(first / stride));
}

void EventTable::followSelection() {
    const std::optional<PlacedEvent>& selected = m_context.selection().event;
    if (markSelection() || !selected) return;
    m_cursor.reset();
    slideTo(m_first, {.centreOn = selected->id});
}

/// Returns whether the selected event is on this page.
bool EventTable::markSelection() {
    const QScopedValueRollback marking(m_marking, true);
    const std::optional<PlacedEvent>& selected = m_context.selection().event;
    for (int row = 0; selected && row < m_model->rowCount(); ++row) {
        if (m_model->rows()[row].event.id != selected->id) continue;
        selectionModel()->setCurrentIndex(m_model->index(row, 0),
                                          QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
        if (!m_job->isBusy()) m_cursor = m_firstShown + row;
        return true;
    }
    selectionModel()->clear();
    return false;
}

void EventTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    if (m_marking || !current.isValid()) return;
    m_cursor = m_firstShown + current.row();
    m_context.selectEvent(m_model->rows()[current.row()].event.id, TraceContext::Reveal::Yes);
}

void EventTable::focusInEvent(QFocusEvent* event) {
    // Qt makes the first row current when a view gains the focus, which is no choice of the user's.
    const QScopedValueRollback marking(m_marking, true);
    QTableView::focusInEvent(event);
    markSelection();
}

void EventTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    const std::optional<PlacedEvent>& selected = m_context.selection().event;
    slideTo(m_first, {.centreOn = selected ? std::optional(selected->id) : std::nullopt});
}

void EventTable::wheelEvent(QWheelEvent* event) {
    if (std::abs(event->angleDelta().x()) > std::abs(event->angleDelta().y()))
        return QTableView::wheelEvent(event);
    m_wheelRemainder -= event->angleDelta().y();
    slideTo(offsetRow(m_first, m_wheelRemainder / kWheelUnitsPerRow), {});
    m_wheelRemainder %= kWheelUnitsPerRow;
}

void EventTable::keyPressEvent(QKeyEvent* event) {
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
