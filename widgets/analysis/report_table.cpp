#include "widgets/analysis/report_table.h"

#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>
#include <QSortFilterProxyModel>
#include <QStyledItemDelegate>

#include "widgets/common/copying.h"
#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

using Kind = report::Table::Column::Kind;

constexpr int kSortRole = Qt::UserRole;
constexpr int kBarsRole = Qt::UserRole + 1;
constexpr int kRowsInSight = 8;
constexpr int kRowsMeasured = 50;

class BarsDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        const auto bars = index.data(kBarsRole).value<QList<double>>();
        paintBars(*painter, option.rect.adjusted(6, 3, -6, -3), {bars.begin(), bars.end()}, seriesColor(0));
    }
};

}  // namespace

class ReportTable::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    const report::Table& table() const { return m_table; }
    void setTable(report::Table table) {
        beginResetModel();
        m_table = std::move(table);
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_table.rows.size());
    }
    int columnCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_table.columns.size());
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid()) return {};
        const report::Table::Row& row = m_table.rows[index.row()];
        const report::Cell& cell = row.cells[index.column()];
        const bool isText = m_table.columns[index.column()].kind == Kind::Text;
        const auto forms = [&cell] {
            QStringList texts;
            for (const auto& [what, text] : cell.forms) texts << displayText(text);
            return texts;
        };
        switch (role) {
        case Qt::DisplayRole: return displayText(cell.text);
        case Qt::TextAlignmentRole: return cellAlignment(!isText);
        case kSortRole:
            return isText ? QVariant(displayText(cell.text)) : QVariant(cell.value.value_or(-HUGE_VAL));
        case kBarsRole: return QVariant::fromValue(QList<double>(cell.bars.begin(), cell.bars.end()));
        case kFullNameRole: return cell.forms.empty() ? QVariant() : forms().first();
        case kMangledNameRole:
            return cell.forms.empty() || cell.forms.back().first != "Mangled name" ? QVariant()
                                                                                   : forms().last();
        case Qt::ToolTipRole: {
            QStringList lines = cell.forms.empty() && isText ? QStringList(displayText(cell.text)) : forms();
            if (row.link)
                lines << (row.link->element ? "Double-click to show it in its buffer."
                                            : "Double-click to show it on the timeline.");
            return plainToolTip(lines.join('\n'));
        }
        default: return {};
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || section < 0 || section >= columnCount({})) return {};
        if (role == Qt::TextAlignmentRole)
            return cellAlignment(m_table.columns[section].kind == Kind::Number);
        return role == Qt::DisplayRole ? displayText(m_table.columns[section].title) : QVariant();
    }

private:
    report::Table m_table;
};

ReportTable::ReportTable() : m_model(new Model(this)), m_sorted(new QSortFilterProxyModel(this)) {
    m_sorted->setSourceModel(m_model);
    m_sorted->setSortRole(kSortRole);
    setModel(m_sorted);
    styleTable(this);
    setItemDelegate(new BarsDelegate(this));
    // The rows come in the order that matters most.
    horizontalHeader()->setSortIndicator(-1, Qt::DescendingOrder);
    setSortingEnabled(true);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    connect(this, &QTableView::activated, this, [this](const QModelIndex& index) {
        if (const auto& link = m_model->table().rows[m_sorted->mapToSource(index).row()].link)
            emit linkActivated(*link);
    });
}

void ReportTable::setContents(report::Table contents) {
    constexpr int kPadding = 18;
    m_model->setTable(std::move(contents));
    const report::Table& table = m_model->table();
    m_widths.clear();
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        setColumnHidden(static_cast<int>(column), false);
        int widest = horizontalHeader()->sectionSizeHint(static_cast<int>(column)) - kPadding;
        for (std::size_t row = 0; row < std::min<std::size_t>(table.rows.size(), kRowsMeasured); ++row)
            widest = std::max(
                widest, fontMetrics().horizontalAdvance(displayText(table.rows[row].cells[column].text)));
        m_widths.push_back(report::isBlank(table, column) ? 0 : widest + kPadding);
    }
    fitColumns();
}

/// Texts give way first, then the minor columns. What is left over goes to the first.
void ReportTable::fitColumns() {
    const std::vector<report::Table::Column>& columns = m_model->table().columns;
    if (columns.empty()) return;
    const int room = viewport()->width();
    std::vector<int> widths = m_widths;
    const auto total = [&] { return std::accumulate(widths.begin(), widths.end(), 0); };
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (columns[i].kind == Kind::Text)
            widths[i] = std::min(widths[i], std::max(room / 3, fontMetrics().averageCharWidth() * 22));
    }
    for (std::size_t i = 0; i < columns.size() && total() > room; ++i) {
        if (columns[i].isMinor) widths[i] = 0;
    }
    widths.front() += std::max(room - total(), 0);
    for (int i = 0; const int width : widths) {
        setColumnHidden(i, width == 0);
        setColumnWidth(i++, width);
    }
    setMinimumHeight(heightOf(kRowsInSight));
    setMaximumHeight(heightOf(m_sorted->rowCount()));
}

void ReportTable::resizeEvent(QResizeEvent* event) {
    fitColumns();
    QTableView::resizeEvent(event);
}

int ReportTable::heightOf(int rows) const {
    const bool hasBar = horizontalHeader()->length() > viewport()->width();
    return horizontalHeader()->sizeHint().height() +
           std::min(m_sorted->rowCount(), rows) * verticalHeader()->defaultSectionSize() +
           (hasBar ? horizontalScrollBar()->sizeHint().height() : 0);
}

void paintBars(QPainter& painter, const QRectF& area, const std::vector<double>& bars, const QColor& color) {
    const double highest = bars.empty() ? 0 : std::ranges::max(bars);
    const double width = area.width() / static_cast<double>(std::max(bars.size(), report::kLeastBars));
    for (std::size_t i = 0; i < bars.size(); ++i) {
        if (bars[i] <= 0) continue;
        const double height = std::max(bars[i] / highest * area.height(), 1.0);
        painter.fillRect(QRectF(area.left() + static_cast<double>(i) * width, area.bottom() - height,
                                std::max(width, 1.0), height),
                         color);
    }
}

}  // namespace lanescope

#include "moc_report_table.cpp"
