#include "widgets/checks/faults_view.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QScrollArea>

#include "core/base/text.h"
#include "widgets/common/background_job.h"
#include "widgets/common/card.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

constexpr std::uint64_t kMostEventsUnasked = 1'000'000;
constexpr std::uint64_t kMostDumpsUnasked = 1000;
constexpr std::size_t kMostCards = 200;

QString titleOf(checks::Kind kind) {
    static const QStringList kTitles{
        "NaN or infinity", "Out of bounds",    "Race",           "Uninitialised read", "Barrier divergence",
        "Failure",         "Memory not freed", "Use after free", "Ranks disagree",     "A rank is missing"};
    return kTitles.value(toNumber(kind));
}

}  // namespace

FaultsView::FaultsView(TraceContext& context)
    : m_context(context), m_job(new BackgroundJob(this)), m_area(new QScrollArea) {
    m_area->setFrameShape(QFrame::NoFrame);
    m_area->setWidgetResizable(true);
    m_area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    content()->addWidget(m_area);
    for (const auto signal : {&TraceContext::traceChanged, &TraceContext::traceGrew})
        connect(&context, signal, this, &FaultsView::followTrace);
    connect(m_job, &BackgroundJob::failed, this,
            [this](const QString& message) { showMessage("The check failed", message); });
    followTrace();
}

void FaultsView::followTrace() {
    m_job->cancel();
    // Its links hold their trace.
    delete m_area->takeWidget();
    emit errorsCounted(0);
    const std::shared_ptr<const Trace>& trace = m_context.trace();
    if (!trace) return showMessage("Nothing to check", "Open a capture.");
    if (m_context.isLive())
        return showMessage("Not checked yet", "That follows when the recording has ended.");
    trace->eventCount() <= kMostEventsUnasked && trace->dumpCount() <= kMostDumpsUnasked ? check(false)
                                                                                         : offer();
}

void FaultsView::offer() {
    m_job->cancel();
    showOffer("Not checked yet", "This looks for NaNs, failed calls, leaks and use after free.",
              {"Check", [this] { check(false); }});
}

void FaultsView::check(bool interprets) {
    showWaiting(interprets ? "Running the launches on the interpreter…" : "Checking…",
                {"Cancel", [this] { offer(); }});
    m_job->start([this, trace = m_context.trace(), interprets](const std::stop_token& stop) {
        return [this, trace, interprets,
                result = checks::checkCapture(trace, {.interprets = interprets}, {stop, {}})] {
            showResult(result, trace, interprets);
        };
    });
}

void FaultsView::showResult(const checks::CheckResult& result, const std::shared_ptr<const Trace>& trace,
                            bool wasInterpreted) {
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(0, 6, 0, 6);
    column->setSpacing(8);
    column->addWidget(wrappedLabel(summaryOf(result, *trace)));
    if (!wasInterpreted && trace->dumpCount() > 0) {
        auto* button = new QPushButton("Check on the interpreter");
        button->setObjectName("interpret");
        button->setToolTip(
            "Finds races, bad accesses, and the instruction that made a NaN. Nothing runs on a real device.");
        connect(button, &QPushButton::clicked, this, [this] { check(true); });
        column->addWidget(button, 0, Qt::AlignHCenter);
    }
    const std::size_t count = std::min(result.findings.size(), kMostCards);
    for (const checks::Finding& finding : std::span(result.findings).first(count))
        column->addWidget(cardOf(finding, trace));
    if (count < result.findings.size())
        column->addWidget(wrappedLabel(
            formatCount(result.findings.size() - count) + " more; 'lanescope check' lists them all.", "dim"));
    if (!result.unchecked.empty()) {
        QLabel* title = wrappedLabel("Not checked");
        title->setFont(headingFont(font(), 1.1));
        column->addWidget(title);
    }
    for (const std::string& sentence :
         std::span(result.unchecked).first(std::min(result.unchecked.size(), kMostCards)))
        column->addWidget(wrappedLabel("• " + sentence, "dim"));
    column->addStretch(1);
    m_area->setWidget(page);
    page->setBackgroundRole(QPalette::Base);
    showContent();
    emit errorsCounted(static_cast<int>(result.errorCount()));
}

QWidget* FaultsView::cardOf(const checks::Finding& finding, const std::shared_ptr<const Trace>& trace) {
    auto* card = new Card(finding.isNote ? &Theme::dimText : &Theme::error);
    card->setObjectName("fault");
    auto* column = new QVBoxLayout(card);
    column->setContentsMargins(Card::kInsets);
    column->setSpacing(3);
    QLabel* title = wrappedLabel((finding.isNote ? "Note: " : "") + titleOf(finding.kind).toStdString());
    title->setFont(headingFont(font()));
    column->addWidget(title);
    column->addWidget(wrappedLabel(fullMessage(finding)));

    auto* links = new QHBoxLayout;
    links->setContentsMargins(8, 2, 0, 0);
    const auto addLink = [&](const char* name, const QString& text, const std::string& tip,
                             const std::function<void()>& action) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        button->setToolTip(plainToolTip(displayText(tip)));
        connect(button, &QPushButton::clicked, this, action);
        links->addWidget(button);
    };
    if (const auto launch = finding.launch)
        addLink("showLaunch", QString("Launch %1").arg(*launch), finding.kernel,
                [this, launch] { m_context.selectLaunch(*launch); });
    if (const auto call = finding.call)
        addLink("showCall", "Call", "Show it on the timeline",
                [this, trace, call] { m_context.selectEvent(trace, *call, TraceContext::Reveal::Yes); });
    if (finding.element)
        addLink("showElement", "Element", finding.element->name,
                [this, finding] { emit elementWanted(finding); });
    if (finding.lane) {
        addLink("showLane",
                finding.location ? QString("Lane at line %1").arg(finding.location->line) : "Lane",
                toText(*finding.lane), [this, finding] { emit laneWanted(finding); });
    }
    links->addStretch();
    column->addLayout(links);
    return card;
}

}  // namespace lanescope

#include "moc_faults_view.cpp"
