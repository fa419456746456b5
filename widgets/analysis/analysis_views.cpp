#include "widgets/analysis/analysis_views.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QToolBar>

#include "core/base/error.h"
#include "core/base/text.h"
#include "widgets/analysis/analysis_source.h"
#include "widgets/analysis/section_view.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {

AnalysisPanel::AnalysisPanel(AnalysisSource& source) : m_source(source), m_sections(new SectionView) {
    content()->addWidget(m_sections);
    connect(&source, &AnalysisSource::changed, this, [this] {
        m_isCurrent = false;
        refresh();
    });
}

void AnalysisPanel::showEvent(QShowEvent*) {
    // It has its place among the tabs only after this.
    QMetaObject::invokeMethod(this, &AnalysisPanel::refresh, Qt::QueuedConnection);
}

void AnalysisPanel::refresh() {
    using State = AnalysisSource::State;
    const Button start{"Analyse", [this] { m_source.start(); }};
    switch (m_source.state()) {
    case State::NoTrace: return showMessage("No analysis", "Open a capture.");
    case State::Live: return showMessage("No analysis yet", "It follows when the recording has ended.");
    case State::Stale:
        if (isInSight(*this)) return m_source.request();
        return showMessage("Analysing…", {});
    case State::Held:
        return showOffer("Not analysed yet",
                         displayText("This reads about " + formatCount(m_source.size(), "event") +
                                     ". A selected range is quicker."),
                         start);
    case State::Running: return showWaiting("Analysing…", {"Cancel", [this] { m_source.cancel(); }});
    case State::Failed: return showOffer("The analysis failed", m_source.failure(), start);
    case State::Ready:
        if (!std::exchange(m_isCurrent, true)) showResult();
        return showContent();
    }
}

FindingsView::FindingsView(AnalysisSource& source) : AnalysisPanel(source) {}

void FindingsView::showResult() {
    sections().setSections(source().result().findings, source().context().trace()->span().begin);
}

AnalysisView::AnalysisView(AnalysisSource& source)
    : AnalysisPanel(source), m_subjects(new QComboBox), m_scope(new ElidedLabel("dim")) {
    m_subjects->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_scope->setContentsMargins(8, 0, 0, 0);
    m_scope->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    QToolBar* tools = makeToolRow();
    tools->addWidget(m_subjects);
    tools->addWidget(m_scope);
    content()->insertWidget(0, tools);
    connect(m_subjects, &QComboBox::currentIndexChanged, this, &AnalysisView::showResult);
}

void AnalysisView::chooseSubject(const QString& words) {
    const int index = m_subjects->findText(words, Qt::MatchContains);
    if (index >= 0) return m_subjects->setCurrentIndex(index);
    QStringList titles;
    for (int i = 0; i < m_subjects->count(); ++i) titles << m_subjects->itemText(i).toLower();
    throw Error(
        QString("The analysis has no subject '%1'; it has: %2.").arg(words, titles.join("; ")).toStdString());
}

void AnalysisView::showResult() {
    const std::vector<report::Section>& details = source().result().details;
    if (details.empty()) return;
    if (m_subjects->count() == 0) {
        const QSignalBlocker blocker(m_subjects);
        for (const report::Section& section : details) m_subjects->addItem(displayText(section.title));
    }
    const TraceContext& context = source().context();
    m_scope->setText(displayText(context.range()
                                     ? "In the selected " + formatDuration(context.range()->length())
                                     : "In the whole capture") +
                     describeCaveats(*context.trace()));
    sections().setSections({&details.at(m_subjects->currentIndex()), 1}, context.trace()->span().begin);
}

}  // namespace lanescope
