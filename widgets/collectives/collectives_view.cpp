#include "widgets/collectives/collectives_view.h"

#include <QComboBox>
#include <QLabel>
#include <QSplitter>
#include <QToolBar>
#include <QVBoxLayout>
#include <algorithm>
#include <map>

#include "core/base/progress.h"
#include "core/collectives/call_reader.h"
#include "core/collectives/wording.h"
#include "core/report/collectives.h"
#include "widgets/analysis/section_view.h"
#include "widgets/collectives/grid_view.h"
#include "widgets/collectives/operation_pane.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

using namespace collectives;

/// In the order of their list.
enum class Subject : std::uint8_t {
    Lateness,
    Findings,
    Ranks,
    Operations,
    Bandwidth,
    Traffic,
    Communicators
};

constexpr int kMostCommunicatorsListed = 2000;

QComboBox* makeChoice(const char* name, const QString& tip, const QStringList& items = {}) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setToolTip(tip);
    box->addItems(items);
    box->setSizeAdjustPolicy(items.isEmpty() ? QComboBox::AdjustToMinimumContentsLengthWithIcon
                                             : QComboBox::AdjustToContents);
    box->setMinimumContentsLength(items.isEmpty() ? 14 : 0);
    return box;
}

/// The one sentence that matters most, and its look.
std::pair<std::string, const char*> verdictOn(const JobReport& report) {
    if (!report.faults.list.empty() && !report.faults.list.front().isNote)
        return {report.faults.list.front().message, "error"};
    if (const auto stragglers = report::describeStragglers(report); !stragglers.empty())
        return {stragglers.front(), "warning"};
    const std::string basis = report::describeBasis(report.study);
    const std::string caveat = report.job.caveats.empty() ? "" : ' ' + report.job.caveats.front();
    return {report::describeJob(report) + (basis.empty() ? "" : ' ' + basis) + caveat, "dim"};
}

/// The call that is this event, or whose kernel is.
std::optional<CallRef> callAt(const Trace& trace, const Job& job, const PlacedEvent& event) {
    const std::optional<TrackId> process = trace.ancestor(event.id.track, TrackKind::Process);
    for (std::uint32_t rank = 0; rank < job.ranks.size(); ++rank) {
        const Rank& it = job.ranks[rank];
        if (it.process != process) continue;
        const Time start = event.start + job.clocks[it.clock].fit.offsetAt(event.start);
        const auto found = std::ranges::find_if(it.calls, [&](const Call& call) {
            return call.operation != kNone &&
                   (event.kind == EventKind::Kernel ? call.start == start : call.event() == event.id);
        });
        if (found != it.calls.end())
            return CallRef{rank, static_cast<std::uint32_t>(found - it.calls.begin())};
    }
    return std::nullopt;
}

}  // namespace

struct CollectivesView::Result {
    std::shared_ptr<const Trace> trace;
    SharedJob report;
    /// By Subject, where it has one.
    std::map<Subject, report::Section> sections;
};

CollectivesView::CollectivesView(TraceContext& context)
    : m_context(context),
      m_job(new BackgroundJob(this)),
      m_subjects(makeChoice("subject", "What to show",
                            {"Ranks against operations", "Findings", "Ranks", "Operations", "Bandwidth",
                             "Traffic", "Communicators"})),
      m_communicators(makeChoice("communicator", "Show the operations of one communicator")),
      m_measures(makeChoice("measure",
                            "What the colours show. Lateness counts from the arrival of the median rank.",
                            {"Lateness", "Waiting", "Transfer"})),
      m_orders(makeChoice("order", "The order of the rows", {"By rank", "Latest first"})),
      m_verdict(wrappedLabel("")),
      m_pages(new QStackedWidget),
      m_operations(new GridView),
      m_pane(new OperationPane),
      m_traffic(new GridView),
      m_sections(new SectionView) {
    m_verdict->setObjectName("jobVerdict");
    m_verdict->setContentsMargins(8, 3, 8, 5);
    m_operations->setObjectName("operations");
    m_traffic->setObjectName("traffic");
    m_pane->setObjectName("operation");
    auto* halves = new QSplitter;
    halves->addWidget(m_operations);
    halves->addWidget(m_pane);
    halves->setStretchFactor(0, 1);
    halves->setSizes({640, 290});
    for (QWidget* page : std::initializer_list<QWidget*>{halves, m_traffic, m_sections})
        m_pages->addWidget(page);
    content()->addWidget(makeTools());
    content()->addWidget(m_verdict);
    content()->addWidget(m_pages, 1);

    for (const auto signal :
         {&TraceContext::traceChanged, &TraceContext::traceGrew, &TraceContext::rangeChanged})
        connect(&context, signal, this, &CollectivesView::forget);
    connect(&context, &TraceContext::traceChanged, this, [this] {
        if (m_context.trace() && !m_context.isLive() && mayHoldCollectives(*m_context.trace()))
            emit jobOpened();
    });
    connect(&context, &TraceContext::selectionChanged, this, &CollectivesView::followSelection);
    connect(m_operations, &GridView::placeChosen, this, &CollectivesView::choosePlace);
    connect(m_sections, &SectionView::linkActivated, this, &CollectivesView::linkActivated);
    connect(m_job, &BackgroundJob::failed, this,
            [this](const QString& message) { showMessage("The ranks could not be lined up", message); });
    forget();
}

QToolBar* CollectivesView::makeTools() {
    QToolBar* tools = makeToolRow();
    tools->addWidget(m_subjects);
    connect(m_subjects, &QComboBox::currentIndexChanged, this, &CollectivesView::showSubject);
    for (QComboBox* box : {m_communicators, m_measures, m_orders}) {
        m_gridTools << tools->addWidget(box);
        connect(box, &QComboBox::currentIndexChanged, this, &CollectivesView::showOperations);
    }
    return tools;
}

void CollectivesView::showEvent(QShowEvent*) {
    // It has its place among the tabs only after this.
    QMetaObject::invokeMethod(this, &CollectivesView::refresh, Qt::QueuedConnection);
}

void CollectivesView::forget() {
    m_job->cancel();
    // A large job's memory is wanted for the next.
    m_result.reset();
    m_operations->setSource({});
    m_traffic->setSource({});
    m_pane->clear();
    m_isStale = true;
    refresh();
}

void CollectivesView::refresh() {
    if (!m_isStale) return;
    if (!m_context.trace())
        return showMessage("No collectives", "Open the captures of a job, or their folder.");
    if (!mayHoldCollectives(*m_context.trace())) {
        return showMessage("No collectives",
                           "The capture has no call to NCCL or RCCL. Record each rank, as with 'mpirun "
                           "lanescope record -- PROGRAM', "
                           "and open the files together.");
    }
    if (m_context.isLive())
        return showMessage("Not lined up yet", "That follows when the recording has ended.");
    isInSight(*this) ? start() : showMessage("Lining up the ranks…", {});
}

void CollectivesView::start() {
    m_isStale = false;
    showWaiting("Lining up the ranks…", {"Cancel", [this] {
                                             m_job->cancel();
                                             showOffer("Not lined up yet",
                                                       "This reads every call of every rank.",
                                                       {"Line up", [this] { start(); }});
                                         }});
    m_job->start([this, trace = m_context.trace(),
                  range = m_context.range().value_or(TimeRange())](const std::stop_token& stop) {
        auto result = std::make_shared<Result>(
            Result{trace, std::make_shared<const JobReport>(examineJob(*trace, range, {stop, {}}))});
        const JobReport& job = *result->report;
        result->sections = {{Subject::Findings, report::jobSection(job)},
                            {Subject::Ranks, report::rankSection(*trace, job)},
                            {Subject::Operations, report::operationSection(*trace, job)},
                            {Subject::Bandwidth, report::bandwidthSection(*trace, job)},
                            {Subject::Communicators, report::communicatorSection(job)}};
        return [this, result] { showResult(result); };
    });
}

void CollectivesView::showResult(const std::shared_ptr<const Result>& result) {
    const Job& job = result->report->job;
    if (job.ranks.empty())
        return showMessage("No collectives to line up", job.caveats.empty()
                                                            ? "No communicator was used."
                                                            : displayText(job.caveats.front()));
    m_result = result;
    const auto [verdict, role] = verdictOn(*result->report);
    m_verdict->setText(displayText(verdict) + describeCaveats(*result->trace));
    setRole(m_verdict, role);
    {
        const QSignalBlocker blocker(m_communicators);
        m_communicators->clear();
        m_communicators->addItem("All communicators");
        for (std::uint32_t index = 0;
             index < std::min<std::size_t>(job.communicators.size(), kMostCommunicatorsListed); ++index)
            m_communicators->addItem(
                displayText(capitalised(titleOf(job, index)) + ": " + membersOf(job, index)));
    }
    m_traffic->setSource(trafficSource(result->report));
    showOperations();
    showSubject();
    showContent();
}

void CollectivesView::showSubject() {
    if (!m_result) return;
    const auto subject = static_cast<Subject>(m_subjects->currentIndex());
    for (QAction* tool : m_gridTools) tool->setVisible(subject == Subject::Lateness);
    m_verdict->setVisible(subject == Subject::Lateness);
    m_pages->setCurrentIndex(subject == Subject::Lateness ? 0 : subject == Subject::Traffic ? 1 : 2);
    if (const auto section = m_result->sections.find(subject); section != m_result->sections.end())
        m_sections->setSections({&section->second, 1}, m_result->trace->span().begin);
}

void CollectivesView::showOperations() {
    if (!m_result) return;
    const JobReport& report = *m_result->report;
    const int chosen = m_communicators->currentIndex() - 1;
    m_axes = std::make_shared<const Axes>(
        axesOf(report, chosen >= 0 ? std::optional(static_cast<std::uint32_t>(chosen)) : std::nullopt,
               m_orders->currentIndex() == 1));
    m_operations->setSource(
        operationSource(m_result->report, m_axes, static_cast<Measure>(m_measures->currentIndex())));
    m_pane->clear();
    // Until something is chosen, the worst speaks for the job.
    if (const auto fault = std::ranges::find(report.faults.list, false, &Fault::isNote);
        fault != report.faults.list.end() && fault->operation) {
        showCall(fault->operation.value_or(0), fault->rank);
    } else if (const std::optional<CallRef> worst =
                   report.study.lateRanks.empty()
                       ? std::nullopt
                       : report.study.ranks[report.study.lateRanks.front()].worst) {
        showCall(report.job.call(*worst).operation, worst->rank);
    }
    followSelection();
}

void CollectivesView::showCall(std::uint32_t operation, std::uint32_t rank) {
    const auto column = std::ranges::lower_bound(m_axes->operations, operation);
    const auto row = std::ranges::find(m_axes->ranks, rank);
    if (column == m_axes->operations.end() || *column != operation || row == m_axes->ranks.end()) return;
    m_operations->setChosen(GridPlace{static_cast<std::uint32_t>(row - m_axes->ranks.begin()),
                                      static_cast<std::uint32_t>(column - m_axes->operations.begin())});
    m_pane->setOperation(m_result->report, operation, rank);
}

void CollectivesView::choosePlace(GridPlace place) {
    const JobReport& report = *m_result->report;
    const std::uint32_t operation = m_axes->operations[place.column];
    const std::uint32_t rank = m_axes->ranks[place.row];
    m_pane->setOperation(m_result->report, operation, rank);
    if (const std::optional<CallRef> call = callIn(report.job, operation, rank))
        return emit linkActivated(report::linkTo(*m_result->trace, report.job, *call));
    // A rank that never came has only its last call to show.
    const auto fault = std::ranges::find_if(
        report.faults.list, [&](const Fault& it) { return it.operation == operation && it.rank == rank; });
    const std::optional<PlacedEvent> last = fault != report.faults.list.end() && fault->call
                                                ? m_result->trace->event(fault->call.value_or(EventId()))
                                                : std::nullopt;
    if (last) emit linkActivated({{last->start, last->end}, last->id});
}

void CollectivesView::followSelection() {
    const std::optional<PlacedEvent>& event = m_context.selection().event;
    if (!m_result || !event) return;
    const JobReport& report = *m_result->report;
    // One call of a graph stands for many operations, and a rank that never came for none, so a choice that
    // led here stays.
    if (const std::optional<GridPlace> place = m_operations->chosen()) {
        const std::uint32_t operation = m_axes->operations[place->column];
        const std::optional<CallRef> own = callIn(report.job, operation, m_axes->ranks[place->row]);
        const auto leadsHere = [&](const Fault& it) {
            return it.operation == operation && it.call == event->id;
        };
        if (own ? report.job.call(*own).event() == event->id
                : std::ranges::any_of(report.faults.list, leadsHere))
            return;
    }
    if (const std::optional<CallRef> call = callAt(*m_result->trace, report.job, *event))
        showCall(report.job.call(*call).operation, call->rank);
}

void CollectivesView::choose(const QString& words) {
    QStringList titles;
    for (QComboBox* box : {m_subjects, m_measures, m_orders}) {
        for (const Qt::MatchFlag match : {Qt::MatchFixedString, Qt::MatchContains}) {
            if (const int index = box->findText(words, match); index >= 0) return box->setCurrentIndex(index);
        }
        for (int i = 0; i < box->count(); ++i) titles << box->itemText(i).toLower();
    }
    throw Error(QString("The collectives have no subject '%1'; they have: %2.")
                    .arg(words, titles.join("; "))
                    .toStdString());
}

}  // namespace lanescope

#include "moc_collectives_view.cpp"
