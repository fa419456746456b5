#include "widgets/lanes/lane_pages.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QScopedValueRollback>
#include <QTabBar>
#include <QTableView>

#include "core/base/error.h"
#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/lanes/access_table.h"
#include "widgets/lanes/call_list.h"
#include "widgets/lanes/grid_map.h"
#include "widgets/lanes/lane_debugger.h"
#include "widgets/lanes/memory_model.h"
#include "widgets/lanes/variable_model.h"

namespace lanescope {
namespace {

constexpr int kCellPadding = 14;
constexpr qsizetype kWidestCell = 28;
/// Beyond these, a cell that is too narrow shows its value in its tooltip.
constexpr int kMostRowsMeasured = 64;
constexpr int kMostColumnsMeasured = 520;

SnapshotModel& modelOf(const QTableView* table) {
    return *static_cast<SnapshotModel*>(table->model());
}

bool hasLaneRows(const QTableView* table) {
    return dynamic_cast<LaneRowsModel*>(table->model()) != nullptr;
}

}  // namespace

LanePages::LanePages(LaneDebugger& debugger, const LaneStudies& studies)
    : m_debugger(debugger),
      m_tabs(new QTabBar),
      m_pages(new QStackedWidget),
      m_expression(new QLineEdit),
      m_format(new QComboBox),
      m_colors(new QCheckBox("Colour by value")),
      m_grid(new GridMap) {
    m_tabs->setObjectName("lanePages");
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    setRole(m_tabs, "compact");
    QHeaderView* titles = addTable("Variables", "variableTable", new VariableModel(this))->horizontalHeader();
    addTable("Vector", "laneTable", new LaneTableModel(this));
    addTable("Scalar", "scalarTable", new ScalarRegisterModel(this));
    addTable("LDS", "ldsTable", new LdsModel(this))->verticalHeader()->show();
    addTable("Private", "privateTable", new PrivateMemoryModel(this));
    QTableView* calls = addTable("Calls", "calls", new CallListModel(this));
    calls->horizontalHeader()->hide();
    calls->horizontalHeader()->setStretchLastSection(true);
    addPage("Accesses", new AccessTable(debugger, studies));
    addPage("Grid", m_grid);
    m_tabs->setTabToolTip(VectorRegisters, "Vector registers");
    m_tabs->setTabToolTip(ScalarRegisters, "Scalar and special registers");

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_tabs);
    column->addWidget(m_pages, 1);
    column->addWidget(m_tools = makeTools());

    titles->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(titles, &QWidget::customContextMenuRequested, this, &LanePages::askAboutColumn);
    connect(m_tabs, &QTabBar::currentChanged, this, &LanePages::showPage);
    connect(m_grid, &GridMap::waveClicked, &debugger, &LaneDebugger::selectWaveOf);
    connect(&debugger, &LaneDebugger::snapshotChanged, this, &LanePages::refresh);
    connect(&debugger, &LaneDebugger::opened, this, [this] {
        if (m_tabs->currentIndex() == Variables && !m_debugger.snapshot()->shape.hasLines)
            m_tabs->setCurrentIndex(VectorRegisters);
    });
    m_format->setCurrentIndex(static_cast<int>(NumberFormat::Signed));
}

void LanePages::addPage(const char* title, QWidget* page) {
    m_tabs->addTab(title);
    m_pages->addWidget(page);
}

QTableView* LanePages::addTable(const char* title, const char* name, SnapshotModel* model) {
    auto* table = new QTableView;
    table->setObjectName(name);
    table->setModel(model);
    styleTable(table);
    table->verticalHeader()->setVisible(hasLaneRows(table));
    table->verticalHeader()->setHighlightSections(false);
    table->setCornerButtonEnabled(false);
    connect(table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this, table](const QModelIndex& current) {
                if (m_isFollowing || !current.isValid()) return;
                if (hasLaneRows(table)) m_debugger.selectLane(current.row());
                if (table == m_tables[Calls]) m_debugger.selectFrame(current.row());
            });
    m_tables << table;
    addPage(title, table);
    return table;
}

QWidget* LanePages::makeTools() {
    m_expression->setObjectName("expression");
    m_expression->setPlaceholderText("Add a column: out[i], $v3, a * b");
    m_expression->setToolTip("Enter adds the expression, or removes its column if it has one.");
    m_format->setObjectName("format");
    m_format->addItems({"Hex", "Unsigned", "Signed", "Float"});
    m_colors->setObjectName("colorByValue");
    auto* tools = new QWidget;
    auto* row = new QHBoxLayout(tools);
    row->setContentsMargins(4, 2, 4, 2);
    row->addWidget(m_expression, 100);
    row->addWidget(m_format);
    row->addStretch(1);
    row->addWidget(m_colors);
    connect(m_expression, &QLineEdit::returnPressed, this, [this] {
        m_debugger.toggleExpression(m_expression->text().trimmed().toStdString());
        m_expression->clear();
    });
    connect(m_format, &QComboBox::currentIndexChanged, this, &LanePages::showPage);
    connect(m_colors, &QCheckBox::toggled, this, &LanePages::showPage);
    return tools;
}

void LanePages::choose(const QString& title) {
    for (int page = 0; page < m_tabs->count(); ++page) {
        if (m_tabs->tabText(page).toLower() == title) return m_tabs->setCurrentIndex(page);
    }
    if (title != "colour" && title != "color")
        throw Error(
            "The lanes have these pages: variables, vector, scalar, lds, private, calls, accesses and grid.");
    m_colors->setChecked(true);
}

void LanePages::showPage() {
    const int page = m_tabs->currentIndex();
    m_pages->setCurrentIndex(page);
    m_tools->setVisible(page < Calls);
    m_expression->setVisible(page == Variables);
    m_format->setVisible(page != Variables);
    for (const QTableView* table : std::as_const(m_tables))
        modelOf(table).setLook(static_cast<NumberFormat>(m_format->currentIndex()), m_colors->isChecked());
    fitColumns();
}

void LanePages::refresh() {
    const std::shared_ptr<const LaneSnapshot>& now = m_debugger.snapshot();
    const QScopedValueRollback following(m_isFollowing, true);
    for (const QTableView* table : std::as_const(m_tables)) modelOf(table).setSnapshot(now);
    m_grid->setSnapshot(now);
    if (!now) return;
    for (const Page page : {Lds, Private, Accesses}) m_tabs->setTabVisible(page, !now->shape.isLive);
    fitColumns();
    // While more commands wait, the tables are ahead of this snapshot.
    if (!m_debugger.isBusy()) followSelection();
}

void LanePages::followSelection() {
    for (QTableView* table : std::as_const(m_tables)) {
        if (!hasLaneRows(table) && table != m_tables[Calls]) continue;
        const auto row =
            static_cast<int>(hasLaneRows(table) ? m_debugger.snapshot()->lane : m_debugger.snapshot()->frame);
        if (table->currentIndex().row() == row) continue;
        table->selectRow(row);
        // Among its neighbours, and safe from the line of text that may appear below the table.
        table->scrollTo(table->currentIndex(), QAbstractItemView::PositionAtCenter);
    }
}

/// A column narrows only by much, since small changes from step to step would move values about.
void LanePages::fitColumns() {
    if (m_tabs->currentIndex() >= Calls) return;
    QTableView* table = m_tables[m_tabs->currentIndex()];
    const QAbstractItemModel& model = *table->model();
    const int digit = static_cast<int>(std::ceil(QFontMetricsF(monospaceFont()).horizontalAdvance('0')));
    for (int column = 0; column < std::min(model.columnCount(), kMostColumnsMeasured); ++column) {
        const bool isLabel = hasLaneRows(table) && column < LaneRowsModel::FirstValue;
        qsizetype longest = isLabel ? 7 : 4;
        for (int row = 0; row < std::min(model.rowCount(), kMostRowsMeasured); ++row)
            longest =
                std::max(longest, model.index(row, column).data().toString().size() - (isLabel ? 1 : 0));
        const int width = std::max(static_cast<int>(std::min(longest, kWidestCell)) * digit + kCellPadding,
                                   table->horizontalHeader()->sectionSizeHint(column) + kCellPadding / 2);
        const int spare = table->columnWidth(column) - width;
        if (spare < 0 || spare > (isLabel ? 0 : 4 * digit)) table->setColumnWidth(column, width);
    }
}

void LanePages::askAboutColumn(QPoint position) {
    const QHeaderView* titles = m_tables[Variables]->horizontalHeader();
    const int value = titles->logicalIndexAt(position) - LaneRowsModel::FirstValue;
    if (value < 0 || !m_debugger.snapshot()) return;
    const ValueColumn& column = m_debugger.snapshot()->columns.at(value);
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("&Watch it in the selected lane", this, [this, name = column.name] {
        m_debugger.execute(QString::fromStdString("watch " + name));
    });
    if (column.isExpression)
        menu->addAction("&Remove the column", this,
                        [this, name = column.name] { m_debugger.toggleExpression(name); });
    menu->popup(titles->mapToGlobal(position));
}

}  // namespace lanescope
