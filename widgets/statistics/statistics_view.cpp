#include "widgets/statistics/statistics_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QEvent>
#include <QHeaderView>
#include <QLineEdit>
#include <QPainter>
#include <QSortFilterProxyModel>
#include <QSplitter>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QToolBar>

#include "core/base/text.h"
#include "widgets/common/background_job.h"
#include "widgets/common/copying.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/refresher.h"
#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"
#include "widgets/plots/histogram_plot.h"
#include "widgets/plots/series_plot.h"
#include "widgets/statistics/statistics_model.h"

namespace lanescope {
namespace {

constexpr int kRowsMeasured = 50;
constexpr int kCellPadding = 16;
/// A heading has room for its sort arrow too.
constexpr int kHeadingPadding = 10;

struct Subject {
    const char* title;
    const char* things;
    std::vector<EventKind> kinds;
};

const std::vector<Subject> kSubjects{
    {"Kernels", "launches", {EventKind::Kernel}},
    {"Copies and fills", "copies and fills", {EventKind::Copy, EventKind::Fill}},
    {"Other commands", "other commands", {EventKind::Command}},
    {"Markers", "markers", {EventKind::Marker}},
    {"Calls", "calls", {EventKind::Call}},
    {"Operators", "operators", {EventKind::Operator}},
    {"Other events", "other events", {EventKind::Other}}};

/// Underlines a share with a bar of that length.
class ShareDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        QRectF bar = option.rect.adjusted(8, option.rect.height() - 3, -3, -1);
        bar.setLeft(bar.right() - bar.width() * index.data(StatisticsModel::SortRole).toDouble());
        painter->fillRect(bar, index.data(StatisticsModel::ColorRole).value<QColor>());
    }
};

/// What the trace knows without reading an event, to show while the rest is worked out.
std::vector<NameStatistics> storedTotals(const Trace& trace, const std::vector<EventKind>& kinds) {
    std::vector<NameStatistics> rows;
    for (const NameTotals& totals : trace.totals().byName) {
        if (std::ranges::find(kinds, totals.kind) != kinds.end()) rows.push_back({totals});
    }
    return rows;
}

report::Plot plotOverRun(const NameStatistics& row, const TraceContext& context) {
    using report::Plot;
    Plot::Curve curve{.color = context.colorOf(row.kind, row.name).rgb()};
    for (std::size_t i = 0; i < row.countOverRun.values().size(); ++i) {
        const double count = row.countOverRun.values()[i];
        if (count == 0) continue;
        curve.x.push_back(static_cast<double>(row.countOverRun.bin(i).begin - context.trace()->span().begin));
        curve.y.push_back(row.timeOverRun.values()[i] / count);
    }
    if (curve.x.empty()) return {};
    return {context.isEmulated() ? "Mean emulated duration" : "Mean duration",
            Plot::Style::Points,
            Plot::Unit::Time,
            Plot::Unit::Time,
            {curve}};
}

QString describeScope(const std::vector<NameStatistics>& rows, const Subject& subject,
                      const TraceContext& context) {
    std::uint64_t untimed = 0;
    for (const NameStatistics& row : rows) untimed += row.untimed;
    std::string text = context.isLive() ? "the capture so far" : "the whole capture";
    if (context.range()) text = "the selected " + formatDuration(context.range()->length());
    text = rows.empty() ? std::string("No ") + subject.things + " in " + text : "In " + text;
    if (untimed > 0) text += " · " + formatCount(untimed) + " untimed";
    return displayText(text) + describeCaveats(*context.trace());
}

}  // namespace

StatisticsView::StatisticsView(TraceContext& context)
    : m_context(context),
      m_job(new BackgroundJob(this)),
      m_model(new StatisticsModel(context, this)),
      m_sorted(new QSortFilterProxyModel(this)),
      m_kinds(new QComboBox),
      m_scope(new ElidedLabel("dim")),
      m_table(new QTableView),
      m_spread(new ElidedLabel("dim")),
      m_histogram(new HistogramPlot),
      m_overRun(new SeriesPlot) {
    for (const Subject& subject : kSubjects) m_kinds->addItem(subject.title);
    m_histogram->setObjectName("histogram");
    m_scope->setObjectName("scope");
    m_scope->setContentsMargins(8, 3, 8, 3);
    auto* filter = new QLineEdit;
    filter->setObjectName("statisticsFilter");
    filter->setPlaceholderText("Filter by name");
    filter->setClearButtonEnabled(true);
    filter->addAction(themedIcon("search", &Theme::dimText), QLineEdit::LeadingPosition);
    QToolBar* tools = makeToolRow();
    tools->addWidget(m_kinds);
    tools->addWidget(filter);

    m_sorted->setSourceModel(m_model);
    m_sorted->setSortRole(StatisticsModel::SortRole);
    m_sorted->setFilterRole(kFullNameRole);
    m_sorted->setFilterCaseSensitivity(Qt::CaseInsensitive);
    m_table->setModel(m_sorted);
    styleTable(m_table);
    m_table->setItemDelegateForColumn(StatisticsModel::Share, new ShareDelegate(this));
    m_table->setSortingEnabled(true);
    m_table->sortByColumn(StatisticsModel::Total, Qt::DescendingOrder);

    m_table->viewport()->installEventFilter(this);
    m_spread->setObjectName("spread");
    m_spread->setContentsMargins(8, 3, 8, 3);
    auto* plot = new QWidget;
    auto* column = new QVBoxLayout(plot);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_spread);
    auto* plots = new QStackedWidget;
    plots->addWidget(m_histogram);
    plots->addWidget(m_overRun);
    column->addWidget(plots, 1);
    QAction* overRun = tools->addAction("Over the run");
    overRun->setCheckable(true);
    overRun->setToolTip("Plot the current row's durations over time, in place of their histogram");
    tools->widgetForAction(overRun)->setObjectName("overRun");
    connect(overRun, &QAction::toggled, plots, &QStackedWidget::setCurrentIndex);

    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(m_table);
    splitter->addWidget(plot);
    splitter->setSizes({1000, 1200});
    content()->addWidget(tools);
    content()->addWidget(splitter, 1);
    content()->addWidget(m_scope);

    connect(filter, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_sorted->setFilterFixedString(text.trimmed());
        rowsChanged();
    });
    connect(m_kinds, &QComboBox::currentIndexChanged, this, [this] {
        m_subjectChosen = true;
        startOver();
    });
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &StatisticsView::plotCurrentRow);
    connect(m_table, &QTableView::activated, this, [this](const QModelIndex& index) {
        // The name on show is shortened, and so need not be a part of the whole one.
        const NameStatistics& row = m_model->rows()[m_sorted->mapToSource(index).row()];
        emit nameActivated(QString::fromStdString(std::string(m_context.trace()->text(row.name))));
    });
    connect(&context, &TraceContext::traceChanged, this, &StatisticsView::openTrace);
    connect(&context, &TraceContext::traceChanged, filter, &QLineEdit::clear);
    connect(&context, &TraceContext::rangeChanged, this, &StatisticsView::startOver);
    connect(&context, &TraceContext::traceGrew, this, &StatisticsView::growTrace);
    connect(&context, &TraceContext::selectionChanged, this, &StatisticsView::followSelection);
    connect(m_job, &BackgroundJob::failed, m_scope, &QLabel::setText);
    new Refresher(context, this, *m_job, [this] { compute(m_coming); });
    openTrace();
}

bool StatisticsView::eventFilter(QObject* watched, QEvent* event) {
    if (watched != m_table->viewport()) return Panel::eventFilter(watched, event);
    if (event->type() == QEvent::Resize) fitColumns();
    return false;
}

void StatisticsView::openTrace() {
    m_job->cancel();
    m_model->setRows({});
    m_subjectChosen = false;
    if (m_context.trace()) chooseSubject();
    startOver();
}

void StatisticsView::growTrace() {
    if (chooseSubject() || !message().isEmpty()) return startOver();
    if (m_context.range()) return;
    m_model->updateTotals(storedTotals(*m_context.trace(), kSubjects[m_kinds->currentIndex()].kinds));
    rowsChanged();
}

bool StatisticsView::chooseSubject() {
    if (m_subjectChosen) return false;
    const auto withEvents = std::ranges::find_if(kSubjects, [this](const Subject& subject) {
        return !storedTotals(*m_context.trace(), subject.kinds).empty();
    });
    const int before = m_kinds->currentIndex();
    const QSignalBlocker blocker(m_kinds);
    m_kinds->setCurrentIndex(
        withEvents == kSubjects.end() ? 0 : static_cast<int>(withEvents - kSubjects.begin()));
    return m_kinds->currentIndex() != before;
}

void StatisticsView::startOver() {
    if (!m_context.trace() || m_context.trace()->totals().byName.empty()) {
        if (m_context.isLive())
            return showMessage("No statistics yet", "They show here as the program runs.");
        return showMessage("No statistics",
                           "Record a program that launches kernels, or open another capture.");
    }
    showContent();
    if (!m_context.range())
        showRows(storedTotals(*m_context.trace(), kSubjects[m_kinds->currentIndex()].kinds));
    m_scope->setText("Reading the events…");
    compute(m_context.range() ? Rows::New : Rows::Grown);
}

void StatisticsView::compute(Rows rows) {
    const StatisticsQuery query{.kinds = kSubjects[m_kinds->currentIndex()].kinds,
                                .range = m_context.range().value_or(TimeRange()),
                                .plotted = m_context.range().value_or(m_context.trace()->span())};
    m_coming = rows;
    m_job->start([this, trace = m_context.trace(), query](const std::stop_token& stop) {
        return [this, computed = computeStatistics(*trace, query, stop)] {
            m_scope->setText(describeScope(computed, kSubjects[m_kinds->currentIndex()], m_context));
            if (std::exchange(m_coming, Rows::Grown) == Rows::New) return showRows(computed);
            m_model->updatePercentiles(computed);
            rowsChanged();
        };
    });
}

void StatisticsView::showRows(std::vector<NameStatistics> rows) {
    const StringId previous = currentRow() ? currentRow()->name : StringId::Empty;
    m_model->setRows(std::move(rows));
    m_widths.clear();
    selectName(previous);
    rowsChanged();
}

void StatisticsView::rowsChanged() {
    m_widths.resize(StatisticsModel::ColumnCount);
    for (int column = 0; column < StatisticsModel::ColumnCount; ++column) {
        int widest = fontMetrics().horizontalAdvance(
                         m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString()) +
                     kHeadingPadding;
        for (int row = 0; row < std::min(m_sorted->rowCount(), kRowsMeasured); ++row)
            widest = std::max(
                widest, fontMetrics().horizontalAdvance(m_sorted->index(row, column).data().toString()));
        m_widths[column] = std::max(m_widths[column], widest + kCellPadding);
    }
    fitColumns();
    if (!currentRow()) m_table->selectRow(0);
    plotCurrentRow();
}

/// The last columns are left out of a narrow dock, since the line below it and the tooltips have them too.
void StatisticsView::fitColumns() {
    if (m_widths.empty()) return;
    const int room = m_table->viewport()->width();
    const int name = std::min(m_widths[StatisticsModel::Name] + kCellPadding,
                              std::max(fontMetrics().averageCharWidth() * 20, room * 2 / 5));
    int used = 0;
    bool fits = true;
    for (int column = StatisticsModel::Count; column < StatisticsModel::ColumnCount; ++column) {
        fits = fits && (column <= StatisticsModel::Mean || name + used + m_widths[column] <= room);
        m_table->setColumnHidden(column, !fits);
        if (!fits) continue;
        m_table->setColumnWidth(column, m_widths[column]);
        used += m_widths[column];
    }
    m_table->setColumnWidth(StatisticsModel::Name,
                            std::max(room - used, fontMetrics().averageCharWidth() * 8));
}

void StatisticsView::selectName(StringId name) {
    const std::vector<NameStatistics>& rows = m_model->rows();
    const auto found = std::ranges::find(rows, name, &NameStatistics::name);
    if (found == rows.end()) return;
    const QModelIndex shown =
        m_sorted->mapFromSource(m_model->index(static_cast<int>(found - rows.begin()), 0));
    if (shown.isValid()) m_table->setCurrentIndex(shown);
}

void StatisticsView::followSelection() {
    const Selection& selection = m_context.selection();
    if (!selection.work.empty()) selectName(selection.work.front().name);
    if (selection.event) selectName(selection.event->name);
    plotCurrentRow();
}

const NameStatistics* StatisticsView::currentRow() const {
    const QModelIndex index = m_sorted->mapToSource(m_table->currentIndex());
    return index.isValid() ? &m_model->rows()[index.row()] : nullptr;
}

void StatisticsView::plotCurrentRow() {
    const NameStatistics* row = currentRow();
    m_spread->setText(row ? m_model->describeSpread(*row) : QString());
    m_overRun->setContents(row ? plotOverRun(*row, m_context) : report::Plot());
    if (!row) return m_histogram->setContents({});
    const std::optional<PlacedEvent>& selected = m_context.selection().event;
    const bool marked = selected && selected->name == row->name && !selected->has(EventFlags::Untimed);
    const QString name = fontMetrics().elidedText(shortEventName(*m_context.trace(), row->kind, row->name),
                                                  Qt::ElideRight, fontMetrics().averageCharWidth() * 36);
    m_histogram->setContents(
        {.histogram = row->histogram,
         .color = m_context.colorOf(row->kind, row->name),
         .durationTitle = (m_context.isEmulated() ? "Emulated duration of " : "Duration of ") + name,
         .whyEmpty = row->untimed == row->count ? "These have no times to plot."
                                                : "The histogram follows once the events are read.",
         .marked = marked ? std::optional(selected->duration()) : std::nullopt});
}

}  // namespace lanescope

#include "moc_statistics_view.cpp"
