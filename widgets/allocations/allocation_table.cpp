#include "widgets/allocations/allocation_table.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

#include "core/arguments/arguments.h"
#include "core/arguments/image_text.h"
#include "core/base/text.h"
#include "widgets/common/background_job.h"
#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

constexpr Time kShownResolution = 1000;

struct ColumnInfo {
    const char* title;
    AllocationColumn sortKey;
    bool numeric;
    /// As wide as the column starts.
    const char* sample;
};

constexpr std::array<ColumnInfo, AllocationTable::ColumnCount> kColumns{{
    {"Memory", AllocationColumn::Kind, false, "managed allocation 0000000"},
    {"Size", AllocationColumn::Size, true, "0000 MiB"},
    {"Address or handle", AllocationColumn::Address, true, "Address or handle  "},
    {"Allocated", AllocationColumn::Allocated, true, "000.000 000 s"},
    {"Freed", AllocationColumn::Freed, true, "000.000 000 s"},
    {"Lifetime", AllocationColumn::Lifetime, true, "≥ 0000 ms"},
    {"In the capture", AllocationColumn::Allocated, false, "In the capture"},
}};

QColor colorOf(const AllocationLifetime& lifetime) {
    return seriesColor(toNumber(lifetime.allocation.kind) - 1U);
}

/// Draws a life against the whole capture.
class LifeDelegate : public QStyledItemDelegate {
public:
    LifeDelegate(AllocationTable* table, const TraceContext& context)
        : QStyledItemDelegate(table), m_table(*table), m_context(context) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        if (!m_context.trace()) return;
        const TimeRange span = m_context.trace()->span();
        const QRect whole = option.rect.adjusted(6, 6, -6, -6);
        const auto xOf = [&](Time time) {
            const auto since = static_cast<double>(std::clamp(time, span.begin, span.end) - span.begin);
            return whole.left() +
                   static_cast<int>(since / static_cast<double>(span.length() + 1) * whole.width());
        };
        const auto color =
            index.siblingAtColumn(AllocationTable::Name).data(Qt::DecorationRole).value<QColor>();
        const TimeRange life = m_table.lifeOf(index.row());
        painter->fillRect(whole.left(), whole.center().y(), whole.width(), 1, theme().border);
        painter->fillRect(xOf(life.begin), whole.top(), std::max(xOf(life.end) - xOf(life.begin), 2),
                          whole.height(), blend(color, theme().base, 0.7F));
    }

private:
    const AllocationTable& m_table;
    const TraceContext& m_context;
};

}  // namespace

class AllocationTable::Model : public PageModel<AllocationLifetime> {
public:
    Model(const TraceContext& context, QObject* parent)
        : PageModel(ColumnCount, parent), m_context(context) {}

    TimeRange lifeOf(const AllocationLifetime& row) const {
        return {row.allocated, std::max(row.freed.value_or(m_context.trace()->span().end), row.allocated)};
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid() || !m_context.trace()) return {};
        const AllocationLifetime& row = rows()[index.row()];
        switch (role) {
        case Qt::DisplayRole: return text(row, index.column());
        case Qt::TextAlignmentRole: return cellAlignment(kColumns[index.column()].numeric);
        case Qt::DecorationRole: return index.column() == Name ? colorOf(row) : QVariant();
        case Qt::ForegroundRole: return index.column() == Freed && !row.freed ? theme().warning : QVariant();
        case Qt::ToolTipRole: return plainToolTip(describe(row));
        default: return {};
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount) return {};
        if (role == Qt::TextAlignmentRole) return cellAlignment(kColumns[section].numeric);
        return role == Qt::DisplayRole ? kColumns[section].title : QVariant();
    }

private:
    QString text(const AllocationLifetime& row, int column) const {
        const Time origin = m_context.trace()->span().begin;
        switch (column) {
        case Name: return displayText(describeAllocation(row.allocation));
        case Size: return displayText(formatBytes(row.allocation.size));
        case Address: return hexText(row.allocation.address);
        case Allocated: return formatTimestamp(row.allocated - origin, kShownResolution);
        case Freed: return row.freed ? formatTimestamp(*row.freed - origin, kShownResolution) : "never";
        case Lifetime: return (row.freed ? "" : "≥ ") + displayText(formatDuration(lifeOf(row).length()));
        default: return {};
        }
    }

    QString describe(const AllocationLifetime& row) const {
        const Allocation& memory = row.allocation;
        QStringList lines(displayText(describeAllocation(memory) + ", " + formatCount(memory.size, "byte")));
        if (memory.image.width > 0) lines << displayText(describeImage(memory.image));
        if (memory.parent != 0)
            lines << QString("A view of %1, from byte %2").arg(hexText(memory.parent)).arg(memory.offset);
        if (memory.device >= 0) lines << QString("On device %1").arg(memory.device);
        lines << displayText(trackTitle(m_context.trace()->track(row.process)));
        return lines.join('\n');
    }

    const TraceContext& m_context;
};

AllocationTable::AllocationTable(const TraceContext& context)
    : m_model(new Model(context, this)), m_job(new BackgroundJob(this)) {
    setModel(m_model);
    setItemDelegateForColumn(Life, new LifeDelegate(this, context));
    horizontalHeader()->setSortIndicator(Allocated, Qt::AscendingOrder);
    for (int column = 0; column < ColumnCount; ++column)
        setColumnWidth(column, fontMetrics().horizontalAdvance(kColumns[column].sample) + 16);
    connect(m_job, &BackgroundJob::failed, &context, &TraceContext::failed);
}

AllocationColumn AllocationTable::sortKey() const {
    return kColumns.at(horizontalHeader()->sortIndicatorSection()).sortKey;
}

void AllocationTable::setList(std::shared_ptr<const AllocationList> list, bool fromTop) {
    m_list = std::move(list);
    m_job->cancel();
    if (fromTop) setCursorRow(std::nullopt);
    m_list ? slideTo(fromTop ? 0 : firstRow()) : m_model->setRows({});
}

TimeRange AllocationTable::lifeOf(int row) const {
    return m_model->lifeOf(m_model->rows().at(row));
}

void AllocationTable::requestPage(std::uint64_t first, std::optional<std::uint64_t>) {
    if (!m_list) return;
    m_job->start([this, list = m_list, first, count = pageSize() + 1](const std::stop_token&) {
        return [this, first, rows = list->rows(first, count)] {
            m_model->setRows(rows);
            selectionModel()->clear();
            pageShown(first, cursorRow());
        };
    });
}

void AllocationTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    slideTo(firstRow());
}

void AllocationTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    if (current.isValid()) setCursorRow(firstShownRow() + current.row());
}

}  // namespace lanescope
