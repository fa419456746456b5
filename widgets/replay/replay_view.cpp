#include "widgets/replay/replay_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QSplitter>
#include <QTextBlock>

#include "core/base/files.h"
#include "core/base/temporary_folder.h"
#include "core/base/tool.h"
#include "core/extract/launch_folder.h"
#include "core/replay/kernel_sources.h"
#include "widgets/code/code_colors.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/shell_words.h"
#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"

namespace lanescope {

struct ReplayView::Subject {
    std::shared_ptr<const Trace> trace;
    std::uint64_t launch = 0;
    Api api = Api::Hip;
    /// The first is the one to compile.
    std::vector<Source> sources;
    int kernelFile = 0;
    int kernelLine = 0;
    /// Made by the first run. Only the runs' thread uses it.
    std::unique_ptr<TemporaryFolder> folder;
};

ReplayView::ReplayView(TraceContext& context, QString lanescopeProgram)
    : m_context(context),
      m_lanescopeProgram(std::move(lanescopeProgram)),
      m_launchJob(new BackgroundJob(this)),
      m_runJob(new BackgroundJob(this)),
      m_files(new QComboBox),
      m_where(new QComboBox),
      m_tolerance(new QLineEdit),
      m_options(new QLineEdit),
      m_runs(new QSpinBox),
      m_run(new QPushButton("Run")),
      m_revert(new QPushButton("Revert")),
      m_editor(new QPlainTextEdit),
      m_result(new QPlainTextEdit) {
    m_editor->setObjectName("editor");
    m_editor->setLineWrapMode(QPlainTextEdit::NoWrap);
    colorCodeIn(*m_editor);
    m_result->setObjectName("result");
    m_result->setReadOnly(true);
    m_result->setPlaceholderText(
        "Run compares the kernel's output with the recorded one. After an edit, it also compares their "
        "times.");
    auto* splitter = new QSplitter(Qt::Vertical);
    for (QPlainTextEdit* pane : {m_editor, m_result}) {
        pane->setFont(monospaceFont());
        pane->setFrameShape(QFrame::NoFrame);
        splitter->addWidget(pane);
    }
    splitter->setSizes({550, 450});
    content()->addLayout(makeControls());
    content()->addWidget(splitter, 1);

    const auto outdate = [this] {
        m_isCurrent = m_subject && m_subject->trace == m_context.trace() &&
                      m_subject->launch == m_context.selection().launch;
        refresh();
    };
    connect(&context, &TraceContext::selectionChanged, this, outdate);
    connect(&context, &TraceContext::selectionGrew, this, outdate);
    connect(m_editor, &QPlainTextEdit::textChanged, this, &ReplayView::keepEdit);
    connect(m_files, &QComboBox::activated, this, &ReplayView::showSource);
    connect(m_launchJob, &BackgroundJob::failed, this,
            [this](const QString& message) { showMessage("This launch cannot be run again", message); });
    connect(m_runJob, &BackgroundJob::failed, this, [this](const QString& message) {
        m_result->setPlainText(message);
        if (!isInSight(*m_result)) emit m_context.failed(message);
    });
    connect(m_runJob, &BackgroundJob::busyChanged, this, [this](bool isBusy) {
        m_run->setText(isBusy ? "Stop" : "Run");
        if (!isBusy) m_isExtracting = false;
    });
    refresh();
}

QLayout* ReplayView::makeControls() {
    m_files->setObjectName("files");
    m_files->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_where->setObjectName("where");
    m_where->addItem("On the emulator", "emulator");
    m_where->addItem("On a real device", "device");
    m_tolerance->setObjectName("tolerance");
    m_tolerance->setPlaceholderText("Tolerance");
    m_tolerance->setToolTip("How far floats may differ, such as 1e-5. Without it, every bit counts.");
    m_options->setPlaceholderText("Compiler options");
    m_runs->setRange(1, 1000);
    m_runs->setValue(3);
    m_runs->setPrefix("Runs: ");
    m_runs->setButtonSymbols(QSpinBox::NoButtons);
    m_run->setObjectName("run");
    setRole(m_run, "primary");
    m_revert->setObjectName("revert");
    auto* file = new QPushButton("Use a file…");
    auto* extract = new QPushButton("Extract…");
    extract->setObjectName("extract");
    extract->setToolTip("Write this launch to a folder that can be sent and replayed");
    connect(file, &QPushButton::clicked, this, &ReplayView::askForFile);
    connect(extract, &QPushButton::clicked, this, &ReplayView::askWhereToExtract);
    connect(m_run, &QPushButton::clicked, this, [this] {
        if (!m_runJob->isBusy()) return run();
        m_runJob->cancel();
        m_result->setPlainText("Stopped.");
    });
    connect(m_revert, &QPushButton::clicked, this, [this] {
        if (m_subject && m_codeFile.isEmpty()) m_edits.remove(editKey());
        useFile({});
    });

    auto* rows = new QVBoxLayout;
    rows->setContentsMargins(4, 4, 4, 4);
    rows->setSpacing(4);
    for (const auto& widgets : {QWidgetList{m_files, m_revert, file, extract},
                                QWidgetList{m_options, m_tolerance, m_runs, m_where, m_run}}) {
        auto* row = new QHBoxLayout;
        for (QWidget* widget : widgets) row->addWidget(widget, widget == widgets.front() ? 1 : 0);
        rows->addLayout(row);
    }
    return rows;
}

void ReplayView::showEvent(QShowEvent*) {
    // It has its place among the tabs only after this.
    QMetaObject::invokeMethod(this, &ReplayView::refresh, Qt::QueuedConnection);
}

void ReplayView::refresh() {
    if (m_isCurrent) return;
    m_launchJob->cancel();
    if (!m_isExtracting) m_runJob->cancel();
    m_subject.reset();
    const std::optional<std::uint64_t> number = m_context.selection().launch;
    if (!number)
        return showMessage("No kernel is selected",
                           "Click a dumped kernel to edit it, run it again and compare.");
    if (!isInSight(*this)) return;
    m_isCurrent = true;
    showWaiting("Reading the launch…");
    m_launchJob->start([this, trace = m_context.trace(), number = *number](const std::stop_token&) {
        const SavedLaunch saved = loadSavedLaunch(trace, number);
        const KernelSources found = sourcesOf(saved);
        auto subject = std::make_shared<Subject>(trace, number, saved.kernel.api);
        for (const auto& [path, text] : found.files)
            subject->sources.push_back({QString::fromStdString(path), QString::fromStdString(text)});
        if (found.files.empty())
            subject->sources.push_back({saved.kernel.api == Api::OpenCl ? "kernel.cl"
                                        : saved.kernel.api == Api::Hip  ? "kernel.hip"
                                                                        : "kernel.cu"});
        subject->kernelFile = static_cast<int>(found.kernelFile);
        subject->kernelLine = static_cast<int>(found.kernelLine);
        return [this, subject] { takeSubject(subject); };
    });
}

void ReplayView::takeSubject(std::shared_ptr<Subject> subject) {
    m_subject = std::move(subject);
    m_result->clear();
    // CUDA runs only on a device, which is no reason to give a device the next capture's code.
    const bool wasCuda = std::exchange(m_isCuda, m_subject->api == Api::Cuda);
    if (m_isCuda || wasCuda) m_where->setCurrentIndex(m_isCuda ? 1 : 0);
    useFile({});
    showContent();
    m_editor->setTextCursor(QTextCursor(m_editor->document()->findBlockByNumber(m_subject->kernelLine)));
    m_editor->centerCursor();
}

void ReplayView::useFile(const QString& path) {
    if (!m_subject) return;
    m_codeFile = path;
    m_files->clear();
    if (!path.isEmpty()) m_files->addItem(path);
    for (const Source& source : path.isEmpty() ? m_subject->sources : std::vector<Source>())
        m_files->addItem(QFileInfo(source.path).fileName());
    m_files->setCurrentIndex(path.isEmpty() ? m_subject->kernelFile : 0);
    showSource();
}

QString ReplayView::editKey() const {
    const Source& source = m_subject->sources.at(m_files->currentIndex());
    return source.path + '\n' + source.text;
}

void ReplayView::showSource() {
    if (!m_subject) return;
    const QSignalBlocker blocker(m_editor);
    const bool edits = m_codeFile.isEmpty();
    m_editor->setReadOnly(!edits);
    m_editor->setPlaceholderText(edits ? "The capture holds no source of this kernel. Run it as it was "
                                         "recorded, or paste its source here."
                                       : "That file is read again at each run.");
    m_editor->setPlainText(
        edits ? m_edits.value(editKey(), m_subject->sources.at(m_files->currentIndex()).text) : QString());
    m_revert->setEnabled(!edits || m_edits.contains(editKey()));
}

void ReplayView::keepEdit() {
    if (!m_subject || !m_codeFile.isEmpty()) return;
    m_edits[editKey()] = m_editor->toPlainText();
    m_revert->setEnabled(true);
}

void ReplayView::run() {
    if (!m_subject) return;
    const std::optional<QStringList> options = splitShellWords(m_options->text());
    if (!options) return m_result->setPlainText("The compiler options end inside a quote; close it.");
    QStringList words{"--on", m_where->currentData().toString(), "--repeat", m_runs->cleanText()};
    if (!m_tolerance->text().trimmed().isEmpty()) words << "--tolerance=" + m_tolerance->text().trimmed();
    for (const QString& option : *options) words << "--compile-option=" + option;
    if (!m_codeFile.isEmpty()) words << "--code=" + m_codeFile;
    std::vector<Source> sources = m_subject->sources;
    bool isEdited = !options->isEmpty() && !sources.front().text.isEmpty();
    for (Source& source : sources) {
        const QString key = source.path + '\n' + source.text;
        isEdited |= m_edits.contains(key);
        source.text = m_edits.value(key, source.text);
    }
    if (!isEdited || !m_codeFile.isEmpty()) sources.clear();

    m_result->setPlainText("Running…");
    m_runJob->start([this, subject = m_subject, program = m_lanescopeProgram, words,
                     sources](const std::stop_token& stop) {
        if (!subject->folder) {
            auto folder = std::make_unique<TemporaryFolder>("lanescope-replay");
            extractLaunch(*subject->trace, subject->launch, folder->path() / "launch", {stop, {}});
            subject->folder = std::move(folder);
        }
        std::vector<std::string> command{program.toStdString(), "replay", "launch"};
        for (const QString& word : words) command.push_back(word.toStdString());
        for (const Source& source : sources) {
            const std::filesystem::path place = "edited" / confined(source.path.toStdString());
            writeFile(subject->folder->path() / place,
                      std::as_bytes(std::span<const char>(source.text.toStdString())));
            if (&source == sources.data()) command.push_back("--code=" + place.string());
        }
        return [this, output = runTool(command, subject->folder->path(), stop).output] {
            m_result->setPlainText(QString::fromStdString(output).trimmed());
        };
    });
}

void ReplayView::extractTo(const QString& folder) {
    if (!m_subject) return;
    m_isExtracting = true;
    m_runJob->start([this, subject = m_subject, folder](const std::stop_token& stop) {
        extractLaunch(*subject->trace, subject->launch, folder.toStdString(), {stop, {}});
        return [this, folder] { m_result->setPlainText("Wrote the launch to " + folder + '.'); };
    });
}

void ReplayView::askForFile() {
    auto* dialog = new QFileDialog(window(), "Choose the kernel's source or binary");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, &ReplayView::useFile);
    dialog->open();
}

void ReplayView::askWhereToExtract() {
    if (!m_subject) return;
    auto* dialog = new QFileDialog(window(), "Name a new folder for the launch");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->selectFile(QString("launch-%1").arg(m_subject->launch));
    connect(dialog, &QFileDialog::fileSelected, this, &ReplayView::extractTo);
    dialog->open();
}

}  // namespace lanescope
