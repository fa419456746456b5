#include "widgets/statistics/statistics_model.h"

#include <array>
#include <cmath>
#include <map>

#include "core/base/text.h"
#include "widgets/common/copying.h"
#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {

StatisticsModel::StatisticsModel(const TraceContext& context, QObject* parent)
    : QAbstractTableModel(parent), m_context(context) {}

void StatisticsModel::setRows(std::vector<NameStatistics> rows) {
    beginResetModel();
    m_rows = std::move(rows);
    sumUp();
    endResetModel();
}

void StatisticsModel::updateTotals(const std::vector<NameStatistics>& rows) {
    update(rows, [](NameStatistics& shown, const NameStatistics& later) {
        static_cast<NameTotals&>(shown) = static_cast<const NameTotals&>(later);
    });
}

void StatisticsModel::updatePercentiles(const std::vector<NameStatistics>& rows) {
    update(rows, [](NameStatistics& shown, const NameStatistics& later) {
        // Reading the events takes a while, in which the totals may have moved on.
        const NameTotals totals = shown.count > later.count ? shown : later;
        shown = later;
        static_cast<NameTotals&>(shown) = totals;
    });
}

void StatisticsModel::update(const std::vector<NameStatistics>& rows,
                             void (*merge)(NameStatistics& shown, const NameStatistics& later)) {
    std::map<std::pair<EventKind, StringId>, NameStatistics*> shown;
    for (NameStatistics& row : m_rows) shown[{row.kind, row.name}] = &row;
    std::vector<NameStatistics> added;
    for (const NameStatistics& row : rows) {
        const auto found = shown.find({row.kind, row.name});
        found == shown.end() ? added.push_back(row) : merge(*found->second, row);
    }
    sumUp();
    if (!m_rows.empty()) emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
    if (added.empty()) return;
    beginInsertRows({}, rowCount(), rowCount() + static_cast<int>(added.size()) - 1);
    m_rows.insert(m_rows.end(), added.begin(), added.end());
    sumUp();
    endInsertRows();
}

void StatisticsModel::sumUp() {
    m_total = 0;
    for (const NameStatistics& row : m_rows) m_total += static_cast<double>(row.total);
}

QString StatisticsModel::describeSpread(const NameStatistics& row) const {
    if (row.untimed == row.count) return {};
    QStringList parts;
    for (const Column column : {Min, Median, P90, P99, Max})
        parts << headerData(column, Qt::Horizontal, Qt::DisplayRole).toString() + ' ' + text(row, column);
    return parts.join(" · ");
}

int StatisticsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int StatisticsModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant StatisticsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || !m_context.trace()) return {};
    const NameStatistics& row = m_rows[index.row()];
    const int column = index.column();
    switch (role) {
    case Qt::DisplayRole: return text(row, column);
    case SortRole: return column == Name ? QVariant(text(row, column)) : number(row, column);
    case Qt::TextAlignmentRole: return cellAlignment(column != Name);
    case Qt::DecorationRole: return column == Name ? data(index, ColorRole) : QVariant();
    case ColorRole: return m_context.colorOf(row.kind, row.name);
    case kFullNameRole: return displayText(m_context.trace()->text(row.name));
    case kMangledNameRole: return mangledName(*m_context.trace(), row.kind, row.name);
    case Qt::ToolTipRole: {
        QString tip = displayText(m_context.trace()->text(row.name));
        if (row.untimed > 0)
            tip += displayText(" (" + formatCount(row.untimed) + " untimed, and in no time here)");
        if (row.failed > 0) tip += displayText(" (" + formatCount(row.failed) + " failed)");
        return plainToolTip((tip + '\n' + describeSpread(row)).trimmed());
    }
    default: return {};
    }
}

QVariant StatisticsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    constexpr std::array<const char*, ColumnCount> kTitles{"Name",   "Count", "Total", "Share", "Mean",
                                                           "Median", "Min",   "Max",   "P90",   "P99"};
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount) return {};
    if (role == Qt::TextAlignmentRole) return cellAlignment(section != Name);
    return role == Qt::DisplayRole ? kTitles[section] : QVariant();
}

double StatisticsModel::number(const NameStatistics& row, int column) const {
    const auto total = static_cast<double>(row.total);
    switch (column) {
    case Count: return static_cast<double>(row.count);
    case Total: return total;
    case Share: return m_total > 0 ? total / m_total : 0;
    case Mean: return row.count > row.untimed ? total / static_cast<double>(row.count - row.untimed) : 0;
    case Median: return static_cast<double>(row.median);
    case Min: return static_cast<double>(row.min);
    case Max: return static_cast<double>(row.max);
    case P90: return static_cast<double>(row.p90);
    default: return static_cast<double>(row.p99);
    }
}

QString StatisticsModel::text(const NameStatistics& row, int column) const {
    if (column == Name) return shortEventName(*m_context.trace(), row.kind, row.name);
    if (column == Count) return displayText(formatCount(row.count));
    if (row.untimed == row.count) return column == Total ? "untimed" : "";
    if (column == Share) return QString::number(number(row, column) * 100, 'f', 1) + '%';
    const bool percentile = column == Median || column == P90 || column == P99;
    if (percentile && row.histogram.counts.empty()) return "…";
    const Time time = std::llround(std::min(number(row, column), static_cast<double>(kMaxTime)));
    return (percentile && !row.exact ? "≈ " : "") + displayText(formatDuration(time));
}

}  // namespace lanescope
