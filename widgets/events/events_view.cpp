#include "widgets/events/events_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QToolBar>
#include <QToolButton>

#include "core/base/text.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/refresher.h"
#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"
#include "widgets/events/event_table.h"

namespace lanescope {
namespace {

struct KindChoice {
    const char* title;
    std::vector<EventKind> kinds;
};

const std::vector<KindChoice> kKindChoices{{"All kinds", {}},
                                           {"Kernels", {EventKind::Kernel}},
                                           {"Copies and fills", {EventKind::Copy, EventKind::Fill}},
                                           {"Other commands", {EventKind::Command}},
                                           {"Markers", {EventKind::Marker}},
                                           {"Pauses", {EventKind::Pause}},
                                           {"Calls", {EventKind::Call}},
                                           {"Operators", {EventKind::Operator}},
                                           {"Counter samples", {EventKind::Sample}},
                                           {"Other events", {EventKind::Other}}};

QString describeCount(std::uint64_t shown, const Trace& trace, const TraceContext& context) {
    const std::uint64_t all = trace.eventCount();
    std::string text = formatCount(all, "event");
    if (shown != all) text = formatCount(shown) + " of " + text;
    if (context.range()) text += ", in the selected " + formatDuration(context.range()->length());
    if (shown == 0 && all > 0)
        text += context.range() ? " · change the filter or the range" : " · change the filter";
    return displayText(text) + describeCaveats(trace);
}

}  // namespace

EventsView::EventsView(TraceContext& context)
    : m_context(context),
      m_job(new BackgroundJob(this)),
      m_filter(new QLineEdit),
      m_kinds(new QComboBox),
      m_count(new ElidedLabel("dim")),
      m_cancel(new QToolButton),
      m_table(new EventTable(context)) {
    m_filter->setPlaceholderText("Filter by name");
    m_filter->setClearButtonEnabled(true);
    m_filter->addAction(themedIcon("search", &Theme::dimText), QLineEdit::LeadingPosition);
    for (const KindChoice& choice : kKindChoices) m_kinds->addItem(choice.title);
    m_count->setObjectName("count");
    m_count->setContentsMargins(8, 3, 8, 3);

    QToolBar* tools = makeToolRow();
    tools->addWidget(m_filter);
    tools->addWidget(m_kinds);
    content()->addWidget(tools);
    content()->addLayout(m_table->withPositionBar());
    m_cancel->setObjectName("cancelQuery");
    m_cancel->setText("Cancel");
    m_cancel->setStyleSheet("padding: 0 6px");
    m_cancel->hide();
    auto* footer = new QHBoxLayout;
    footer->addWidget(m_count, 1);
    footer->addWidget(m_cancel);
    content()->addLayout(footer);

    connect(m_cancel, &QToolButton::clicked, this, &EventsView::cancelQuery);
    connect(m_job, &BackgroundJob::busyChanged, this,
            [this](bool isBusy) { m_cancel->setVisible(isBusy && m_queryIsNew); });
    connect(m_filter, &QLineEdit::textChanged, this, &EventsView::runQuery);
    connect(m_kinds, &QComboBox::currentIndexChanged, this, &EventsView::runQuery);
    connect(m_table->horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, &EventsView::runQuery);
    connect(&context, &TraceContext::rangeChanged, this, &EventsView::runQuery);
    connect(&context, &TraceContext::traceChanged, this, &EventsView::openTrace);
    connect(m_job, &BackgroundJob::failed, this, [this](const QString& message) {
        m_table->setList({});
        m_queryIsNew = true;
        m_count->setText(message);
    });
    new Refresher(context, this, *m_job, [this] { refresh(); });
    openTrace();
}

void EventsView::filterByName(const QString& text) {
    m_kinds->setCurrentIndex(0);
    m_filter->setText(text);
}

void EventsView::focusFilter() {
    m_filter->setFocus();
    m_filter->selectAll();
}

void EventsView::openTrace() {
    m_table->resetColumns();
    filterByName({});
    m_shown = {};
    runQuery();
}

void EventsView::showEmptiness() {
    m_job->cancel();
    if (m_context.isLive()) return showMessage("No events yet", "They are listed here as the program runs.");
    showMessage("No events", "Record a program that calls HIP, OpenCL or CUDA, or open another capture.");
}

void EventsView::runQuery() {
    m_queryIsNew = true;
    m_count->setText("Sorting and filtering… The rows above are those of the last query.");
    refresh();
}

void EventsView::cancelQuery() {
    // Each of these starts a query, which the last step drops.
    m_filter->setText(m_shown.text);
    m_kinds->setCurrentIndex(m_shown.kinds);
    m_table->horizontalHeader()->setSortIndicator(m_shown.column, m_shown.order);
    m_job->cancel();
    m_count->setText("Cancelled. The rows above are those of the last query.");
}

void EventsView::refresh() {
    if (!m_context.trace() || m_context.trace()->eventCount() == 0) return showEmptiness();
    showContent();
    const QHeaderView* header = m_table->horizontalHeader();
    const Choices choices{m_filter->text(), m_kinds->currentIndex(), header->sortIndicatorSection(),
                          header->sortIndicatorOrder()};
    EventQuery query{.text = choices.text.trimmed().toStdString(),
                     .kinds = kKindChoices[choices.kinds].kinds,
                     .range = m_context.range().value_or(TimeRange())};
    m_table->readOrder(query);
    m_job->start([this, trace = m_context.trace(), query, choices](const std::stop_token& stop) {
        return [this, trace, choices, list = std::make_shared<const EventList>(trace, query, stop)] {
            m_shown = choices;
            m_count->setText(describeCount(list->size(), *trace, m_context));
            std::exchange(m_queryIsNew, false) ? m_table->setList({trace, list})
                                               : m_table->growList({trace, list});
        };
    });
}

}  // namespace lanescope
