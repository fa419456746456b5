#include "widgets/analysis/compare_view.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QToolBar>

#include "core/base/text.h"
#include "core/import/open_files.h"
#include "core/report/sections.h"
#include "widgets/analysis/data_section.h"
#include "widgets/analysis/section_view.h"
#include "widgets/common/background_job.h"
#include "widgets/common/file_set.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"

namespace lanescope {

CompareView::CompareView(const TraceContext& context)
    : m_context(context),
      m_job(new BackgroundJob(this)),
      m_scope(new ElidedLabel("dim")),
      m_sections(new SectionView) {
    m_scope->setContentsMargins(8, 0, 0, 0);
    m_scope->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    QToolBar* tools = makeToolRow();
    tools->addWidget(m_scope);
    tools->addAction(themedIcon("open"), "Choose another earlier run", this, &CompareView::askForBaseline);
    tools->addAction(themedIcon("close"), "End the comparison", this, [this] { openBaseline({}); });
    content()->addWidget(tools);
    content()->addWidget(m_sections);
    for (const auto signal :
         {&TraceContext::traceChanged, &TraceContext::traceGrew, &TraceContext::rangeChanged})
        connect(&context, signal, this, &CompareView::compare);
    connect(m_job, &BackgroundJob::failed, this, [this](const QString& message) {
        if (!m_baseline) m_paths.clear();
        showOffer("These runs cannot be compared", message, chooser());
    });
    compare();
}

Panel::Button CompareView::chooser() {
    return {"Choose an earlier run…", [this] { askForBaseline(); }};
}

void CompareView::askForBaseline() {
    auto* dialog = new QFileDialog(window(), "Choose the earlier run", QFileInfo(m_paths.value(0)).path());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, &CompareView::openBaseline);
    dialog->open();
}

void CompareView::openBaseline(const QStringList& paths) {
    m_paths = paths;
    m_baseline.reset();
    compare();
}

void CompareView::compare() {
    m_job->cancel();
    if (m_paths.isEmpty() || !m_context.trace())
        return showOffer(
            "Nothing to compare with",
            "See which kernels got slower or faster since another run, and where their data first differs.",
            chooser());
    if (m_context.isLive())
        return showMessage("No comparison yet", "It follows when the recording has ended.");
    showWaiting("Comparing…", {"Cancel", [this] { openBaseline({}); }});
    std::vector<std::filesystem::path> files;
    for (const QString& path : m_paths) files.emplace_back(path.toStdString());
    m_job->start([this, files, known = m_baseline, trace = m_context.trace(),
                  range = m_context.range()](const std::stop_token& stop) {
        const std::shared_ptr<const Trace> baseline = known ? known : openFiles(files, {.stop = stop});
        const Comparison comparison = compareRuns(*baseline, *trace, range.value_or(TimeRange()), stop);
        std::vector sections{report::comparisonSection(comparison, *trace)};
        if (const DataComparison found = compareData(*baseline, *trace, {}, {stop, {}});
            found.first || found.compared > 0)
            sections.insert(sections.begin(), dataSection(found, *trace));
        return [this, baseline, trace, range, sections] {
            m_baseline = baseline;
            m_scope->setText(
                "Before: " + describeFiles(m_paths) + " · After: the open trace" +
                (range ? displayText(" · the selected " + formatDuration(range->length()) + " of both")
                       : QString()));
            m_sections->setSections(sections, trace->span().begin);
            showContent();
        };
    });
}

}  // namespace lanescope
