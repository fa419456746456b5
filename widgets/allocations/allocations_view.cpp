#include "widgets/allocations/allocations_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QToolBar>

#include "core/base/text.h"
#include "widgets/allocations/allocation_table.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/refresher.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

enum Which { All, NeverFreed };

QString describeTotals(const AllocationList& list, const TraceContext& context) {
    const MemoryUse& totals = list.use();
    std::string text = formatCount(list.size(), "allocation");
    if (context.range()) text += " in the selected " + formatDuration(context.range()->length());
    if (context.isLive()) return displayText(text + " · the others are listed once they are freed");
    text += " · at most " + formatBytes(totals.peakBytes) + " at once";
    if (totals.held > 0)
        text += " · " + formatCount(totals.held) + " never freed, with " + formatBytes(totals.heldBytes);
    return displayText(text);
}

}  // namespace

AllocationsView::AllocationsView(TraceContext& context)
    : m_context(context),
      m_job(new BackgroundJob(this)),
      m_which(new QComboBox),
      m_totals(new ElidedLabel("dim")),
      m_table(new AllocationTable(context)) {
    m_which->addItems({"All", "Never freed"});
    m_totals->setObjectName("allocationTotals");
    m_totals->setContentsMargins(8, 0, 0, 0);
    m_totals->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    QToolBar* tools = makeToolRow();
    tools->addWidget(m_which);
    tools->addWidget(m_totals);
    content()->addWidget(tools);
    content()->addLayout(m_table->withPositionBar());

    connect(m_which, &QComboBox::currentIndexChanged, this, &AllocationsView::runQuery);
    connect(m_table->horizontalHeader(), &QHeaderView::sortIndicatorChanged, this,
            &AllocationsView::runQuery);
    connect(m_table, &QTableView::activated, this,
            [this](const QModelIndex& index) { emit lifeActivated(m_table->lifeOf(index.row())); });
    connect(&context, &TraceContext::rangeChanged, this, &AllocationsView::runQuery);
    connect(&context, &TraceContext::traceChanged, this, [this] {
        m_table->setList(nullptr, true);
        runQuery();
    });
    connect(m_job, &BackgroundJob::failed, m_totals, &QLabel::setText);
    new Refresher(context, this, *m_job, [this] { refresh(); });
    runQuery();
}

void AllocationsView::runQuery() {
    m_queryIsNew = true;
    m_totals->setText("Reading the allocations…");
    refresh();
}

void AllocationsView::refresh() {
    if (!m_context.trace() || m_context.trace()->allocationCount() == 0) {
        m_job->cancel();
        if (m_context.isLive())
            return showMessage("No allocations yet",
                               "Each is listed once it is freed, or the program has ended.");
        return showMessage("No allocations",
                           "Memory that a program takes through HIP, OpenCL or CUDA is listed here.");
    }
    showContent();
    const AllocationQuery query{
        .onlyNeverFreed = m_which->currentIndex() == NeverFreed,
        .range = m_context.range().value_or(TimeRange()),
        .sortBy = m_table->sortKey(),
        .descending = m_table->horizontalHeader()->sortIndicatorOrder() == Qt::DescendingOrder};
    m_job->start([this, trace = m_context.trace(), query](const std::stop_token& stop) {
        return [this, list = std::make_shared<const AllocationList>(trace, query, stop)] {
            m_totals->setText(describeTotals(*list, m_context));
            m_table->setList(list, std::exchange(m_queryIsNew, false));
        };
    });
}

}  // namespace lanescope

#include "moc_allocations_view.cpp"
