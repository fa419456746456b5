#include "widgets/arguments/arguments_view.h"

#include <QBoxLayout>

#include "core/arguments/arguments.h"
#include "widgets/arguments/selection_details.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {

ArgumentsView::ArgumentsView(TraceContext& context)
    : m_context(context),
      m_job(new BackgroundJob(this)),
      m_title(new ElidedLabel),
      m_subtitle(new ElidedLabel("dim")),
      m_notes(plainLabel({}, "warning")),
      m_tree(new DetailTree) {
    m_title->setObjectName("title");
    m_subtitle->setObjectName("subtitle");
    m_title->setFont(headingFont(font(), 1.15));
    m_notes->setWordWrap(true);
    auto* heading = new QVBoxLayout;
    heading->setContentsMargins(8, 6, 8, 6);
    heading->setSpacing(2);
    for (QLabel* label : {m_title, m_subtitle, m_notes}) heading->addWidget(label);

    content()->addLayout(heading);
    content()->addWidget(m_tree, 1);

    for (const auto signal : {&TraceContext::traceChanged, &TraceContext::traceGrew}) {
        connect(&context, signal, this, [this] {
            m_reader =
                m_context.trace() ? std::make_shared<const ArgumentReader>(*m_context.trace()) : nullptr;
        });
    }
    connect(m_tree, &DetailTree::linkClicked, this,
            [this](const PlacedEvent& event) { m_context.selectEvent(event, TraceContext::Reveal::Yes); });
    connect(&context, &TraceContext::selectionGrew, this, &ArgumentsView::readSelection);
    connect(&context, &TraceContext::selectionChanged, this, &ArgumentsView::followSelection);
    connect(m_job, &BackgroundJob::failed, this,
            [this](const QString& message) { showMessage("This event cannot be read", message); });
}

void ArgumentsView::followSelection() {
    m_selectionIsNew = true;
    readSelection();
}

void ArgumentsView::readSelection() {
    const Selection& selection = m_context.selection();
    if (!selection.event && !selection.launch) {
        m_job->cancel();
        return showMessage("Nothing is selected", "Click a kernel, a call or a copy to see its arguments.");
    }
    if (m_selectionIsNew) showWaiting("Reading the arguments…");
    m_job->start([this, trace = m_context.trace(), reader = m_reader, selection](const std::stop_token&) {
        return [this, details = readDetails(*trace, *reader, selection)] { showDetails(details); };
    });
}

void ArgumentsView::showDetails(const SelectionDetails& details) {
    m_title->setText(details.title);
    m_subtitle->setText(details.subtitle);
    m_notes->setText(details.notes.join(' '));
    m_notes->setVisible(!details.notes.isEmpty());
    std::exchange(m_selectionIsNew, false) ? m_tree->setSections(details.sections)
                                           : m_tree->updateSections(details.sections);
    showContent();
}

}  // namespace lanescope
