#include "widgets/lanes/access_table.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QStandardItemModel>
#include <QTableView>

#include "core/base/text.h"
#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/lanes/lane_debugger.h"
#include "widgets/lanes/lane_studies.h"

namespace lanescope {
namespace {

constexpr int kFirstNumber = 3;
constexpr int kTitleRoom = 8;

QList<QStandardItem*> rowOf(const AccessSummary& access) {
    QList<QStandardItem*> row;
    for (const std::string& text :
         {access.where(), std::string(access.kind()), access.verdict(), formatCount(access.requests),
          formatCount(access.cost), formatCount(access.idealCost)}) {
        auto* item = new QStandardItem(displayText(text));
        item->setEditable(false);
        item->setData(cellAlignment(row.size() >= kFirstNumber), Qt::TextAlignmentRole);
        row << item;
    }
    row[kFirstNumber - 1]->setForeground(theme().warning);
    return row;
}

}  // namespace

AccessTable::AccessTable(LaneDebugger& debugger, const LaneStudies& studies) {
    auto* model = new QStandardItemModel(this);
    model->setHorizontalHeaderLabels({"Where", "Access", "Verdict", "Requests", "Cost", "Ideal"});
    for (int column = 0; column < model->columnCount(); ++column)
        model->setHeaderData(column, Qt::Horizontal, cellAlignment(column >= kFirstNumber),
                             Qt::TextAlignmentRole);
    auto* table = new QTableView;
    table->setObjectName("accesses");
    table->setModel(model);
    styleTable(table);
    auto* caption = new ElidedLabel("dim");
    caption->setContentsMargins(8, 2, 8, 2);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(table);
    column->addWidget(caption);

    connect(&studies, &LaneStudies::profileChanged, this, [&studies, model, table, caption] {
        model->setRowCount(0);
        caption->setText(studies.profile() ? displayText(studies.profile()->caption())
                                           : "Running the whole launch…");
        if (!studies.profile()) return;
        for (const AccessSummary& access : studies.profile()->accesses) model->appendRow(rowOf(access));
        table->resizeColumnsToContents();
        for (int section = 0; section < model->columnCount(); ++section)
            table->setColumnWidth(section, table->columnWidth(section) + kTitleRoom);
    });
    connect(table, &QTableView::activated, this, [&](const QModelIndex& index) {
        debugger.runToAddress(studies.profile()->accesses.at(index.row()).place.pc);
    });
}

}  // namespace lanescope
