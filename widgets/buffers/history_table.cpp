#include "widgets/buffers/history_table.h"

#include <QHeaderView>

#include "core/base/text.h"
#include "core/debuginfo/names.h"
#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/sliding_table.h"

namespace lanescope {

class HistoryTable::Model : public PageModel<BufferChange> {
public:
    enum Column { When, Launch, Size, Name, ColumnCount };

    explicit Model(QObject* parent) : PageModel(ColumnCount, parent) {}

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (role == Qt::TextAlignmentRole) return cellAlignment(section != Name);
        if (role != Qt::DisplayRole || orientation != Qt::Horizontal) return {};
        return QStringList{"Time", "Launch", "Changed", "By"}.value(section);
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (role == Qt::TextAlignmentRole) return cellAlignment(index.column() != Name);
        if (role != Qt::DisplayRole) return {};
        const BufferChange& change = rows()[index.row()];
        switch (index.column()) {
        case When: return displayText(formatDuration(change.time - origin));
        case Launch: return change.launch ? QString::number(*change.launch) : QString();
        case Size: return change.bytes ? displayText(formatBytes(*change.bytes)) : "perhaps";
        default: return displayText(change.launch ? shortKernelName(change.name) : change.name);
        }
    }

    Time origin = 0;
};

HistoryTable::HistoryTable() : m_model(new Model(this)) {
    styleTable(this);
    setModel(m_model);
    horizontalHeader()->setStretchLastSection(true);
    for (const auto signal : {&QTableView::clicked, &QTableView::activated})
        connect(this, signal, this, [this](const QModelIndex& index) {
            emit changeClicked(BufferChange(m_model->rows().at(index.row())));
        });
}

void HistoryTable::setChanges(std::vector<BufferChange> changes, Time origin, std::uint64_t currentLaunch) {
    m_model->origin = origin;
    m_model->setRows(std::move(changes));
    const auto current = std::ranges::find(m_model->rows(), currentLaunch, &BufferChange::launch);
    setCurrentIndex(m_model->index(static_cast<int>(current - m_model->rows().begin()), 0));
}

}  // namespace lanescope

#include "moc_history_table.cpp"
