#include "widgets/source/source_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QToolBar>

#include "widgets/code/code_view.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {

SourceView::SourceView(TraceContext& context)
    : m_context(context),
      m_finder(new BackgroundJob(this)),
      m_reader(new BackgroundJob(this)),
      m_programs(new QComboBox),
      m_partChoice(new QComboBox),
      m_build(new ElidedLabel("dim")),
      m_options(new ElidedLabel("dim")),
      m_note(plainLabel({}, "warning")),
      m_code(new CodeView(CodeView::Breakpoints::No)) {
    m_programs->setObjectName("programChoice");
    m_partChoice->setObjectName("partChoice");
    m_build->setObjectName("build");
    m_options->setObjectName("buildOptions");
    m_note->setObjectName("programNote");
    m_code->setObjectName("programText");
    m_build->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_note->setWordWrap(true);
    for (QLabel* label : {m_build, m_options, m_note}) label->setContentsMargins(8, 2, 8, 4);
    QToolBar* tools = makeToolRow();
    for (QComboBox* choice : {m_programs, m_partChoice}) {
        choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        choice->setMaximumWidth(fontMetrics().averageCharWidth() * 36);
        tools->addWidget(choice);
    }
    tools->addWidget(m_build);
    for (QWidget* part : std::initializer_list<QWidget*>{tools, m_options, m_note})
        content()->addWidget(part);
    content()->addWidget(m_code, 1);

    connect(m_programs, &QComboBox::activated, this, [this](int index) {
        m_programIsChosen = true;
        showProgram(static_cast<ProgramId>(index + 1), std::nullopt);
    });
    connect(m_partChoice, &QComboBox::activated, this, &SourceView::showPart);
    connect(&context, &TraceContext::traceChanged, this, &SourceView::openTrace);
    connect(&context, &TraceContext::traceGrew, this, &SourceView::listPrograms);
    connect(&context, &TraceContext::selectionChanged, this, &SourceView::followSelection);
    for (const BackgroundJob* job : {m_finder, m_reader}) {
        connect(job, &BackgroundJob::failed, this, [this](const QString& message) {
            m_note->setText(message);
            m_note->show();
        });
    }
    openTrace();
}

void SourceView::openTrace() {
    m_finder->cancel();
    m_reader->cancel();
    m_programs->clear();
    m_program = ProgramId::None;
    m_shown = {};
    m_programIsChosen = false;
    m_foundKernel = false;
    m_code->setListing({});
    showMessage(
        "No OpenCL programs",
        "The source, headers and build log of each program that OpenCL builds show here. The source of "
        "a HIP kernel is in Lanes.");
    if (m_context.trace()) listPrograms();
}

void SourceView::listPrograms() {
    const Trace& trace = *m_context.trace();
    for (int index = 0; std::cmp_less(index, trace.programs().size()); ++index) {
        const QString title = programTitle(trace, static_cast<ProgramId>(index + 1));
        if (index == m_programs->count()) m_programs->addItem(title);
        if (m_programs->itemText(index) != title) m_programs->setItemText(index, title);
    }
    if (m_programs->count() == 0) return;
    ProgramId wanted = m_program;
    if (!m_programIsChosen) {
        // A program that failed to build has no kernel to be reached by.
        const auto failed = std::ranges::find_if(trace.programs(), &Program::status);
        wanted = static_cast<ProgramId>(
            failed == trace.programs().end() ? 1 : failed - trace.programs().begin() + 1);
    }
    const auto text = &ProgramPart::text;
    if (wanted != m_program || !std::ranges::equal(partsOf(trace, wanted), m_parts, {}, text, text))
        return showProgram(wanted, std::nullopt);
    showBuild();
}

void SourceView::followSelection() {
    const std::optional<std::uint64_t> launch = m_context.selection().launch;
    if (!launch || m_programs->count() == 0) return;
    m_finder->start([this, trace = m_context.trace(), number = *launch](const std::stop_token&) {
        const Kernel& kernel = trace->kernel(trace->launch(number).kernel);
        const auto place = findKernel(*trace, partsOf(*trace, kernel.program), kernel.name);
        return [this, program = kernel.program, place] {
            m_programIsChosen = m_programIsChosen || program != ProgramId::None;
            showProgram(program, place);
            if (place && !std::exchange(m_foundKernel, true)) emit firstKernelFound();
        };
    });
}

void SourceView::showProgram(ProgramId id, std::optional<KernelPlace> kernel) {
    const Program* program = m_context.trace()->program(id);
    if (!program) return;
    m_program = id;
    m_kernel = kernel;
    m_parts = partsOf(*m_context.trace(), id);
    m_programs->setCurrentIndex(static_cast<int>(toNumber(id)) - 1);
    m_partChoice->clear();
    for (const ProgramPart& part : m_parts) m_partChoice->addItem(part.title);
    m_partChoice->setEnabled(!m_parts.empty());
    const auto log = std::ranges::find(m_parts, false, &ProgramPart::isCode);
    if (kernel) m_partChoice->setCurrentIndex(static_cast<int>(kernel->part));
    if (program->status != 0 && log != m_parts.end())
        m_partChoice->setCurrentIndex(static_cast<int>(log - m_parts.begin()));
    showBuild();
    showContent();
    showPart();
}

void SourceView::showBuild() {
    const Program* program = m_context.trace()->program(m_program);
    if (!program) return;
    m_build->setText(describeBuild(*program));
    m_options->setText("Options: " + displayText(program->options).trimmed());
    m_options->setVisible(!program->options.empty());
    // What a program lacks may still come while its process runs.
    QString note = m_context.isLive() ? QString() : displayText(program->problem);
    if (note.isEmpty() && std::ranges::none_of(m_parts, &ProgramPart::isCode))
        note = "This program was not made from source, so there is none to show.";
    m_note->setText(note);
    m_note->setVisible(!note.isEmpty());
}

void SourceView::showPart() {
    const auto index = static_cast<std::size_t>(m_partChoice->currentIndex());
    const ProgramPart part = index < m_parts.size() ? m_parts[index] : ProgramPart();
    const std::optional<int> line =
        m_kernel && m_kernel->part == index ? std::optional(m_kernel->line) : std::nullopt;
    m_reader->cancel();
    if (part.text == m_shown) return m_code->setMarks(line, {});
    m_reader->start([this, trace = m_context.trace(), part, line](const std::stop_token&) {
        auto listing =
            listingOfLines(std::make_shared<const std::vector<std::string>>(readLines(*trace, part.text)));
        listing.isCode = part.isCode;
        return [this, listing, text = part.text, line] {
            m_shown = text;
            m_code->setListing(listing);
            m_code->setMarks(line, {});
        };
    });
}

}  // namespace lanescope

#include "moc_source_view.cpp"
