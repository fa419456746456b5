#include "widgets/capture/capture_dialog.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

constexpr int kControlGap = 6;

QLineEdit* makeEdit(const char* name, const QString& text, const QString& placeholder) {
    auto* edit = new QLineEdit(text);
    edit->setObjectName(name);
    edit->setPlaceholderText(placeholder);
    return edit;
}

QComboBox* makeChoice(const char* name, const QStringList& choices, int current) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->addItems(choices);
    box->setCurrentIndex(current);
    return box;
}

QLabel* labelFor(const QString& text, QWidget* editor) {
    auto* label = new QLabel(text);
    label->setBuddy(editor);
    return label;
}

/// A choice, and the editors of which it shows one at most.
QLayout* choiceRow(QComboBox* choice, std::initializer_list<QLineEdit*> editors) {
    auto* row = new QHBoxLayout;
    row->setSpacing(kControlGap);
    choice->setFixedWidth(choice->fontMetrics().averageCharWidth() * 28);
    row->addWidget(choice, 0, Qt::AlignLeft);
    for (QLineEdit* editor : editors) row->addWidget(editor, 1);
    return row;
}

}  // namespace

CaptureDialog::CaptureDialog(const CaptureRequest& initial, QWidget* parent)
    : QDialog(parent),
      m_program(
          makeEdit("program", initial.program, "A HIP, OpenCL or CUDA program, or a script that starts one")),
      m_arguments(makeEdit("arguments", initial.arguments, "--size 1024 'two words'")),
      m_folder(makeEdit("folder", initial.folder, QDir::currentPath())),
      m_environment(new QPlainTextEdit(initial.environment)),
      m_host(makeEdit("host", initial.host, "This machine; or user@host, through ssh")),
      m_prefix(makeEdit("prefix", initial.prefix, "Such as srun -n 8")),
      m_gpu(makeChoice("gpu",
                       {"Automatic: emulated only for a HIP program on a machine with no AMD GPU",
                        "The machine's real devices", "An emulated gfx90a (MI200; HIP only)",
                        "An emulated gfx942 (MI300; HIP only)", "An emulated gfx1030 (RDNA 2; HIP only)",
                        "An emulated gfx1100 (RDNA 3; HIP only)"},
                       static_cast<int>(initial.gpu))),
      m_start(makeChoice("start",
                         {"At once", "After a delay", "Inside a marker range", "When I click Resume"},
                         static_cast<int>(initial.start))),
      m_delay(makeEdit("delay", initial.delay, "Seconds")),
      m_range(makeEdit("range", initial.range, "The name of a ROCTX or NVTX range")),
      m_duration(makeEdit("duration", initial.duration, "Seconds; empty for the whole run")),
      m_exclude(
          makeEdit("exclude", initial.exclude, "Calls whose names match, such as GetDevice|clGet.*Info")),
      m_backtrace(new QCheckBox("Record the call stack of each &launch")),
      m_dump(makeChoice(
          "dump",
          {"Nothing", "Every launch", "Kernels that match", "A range of launches", "The first to make a NaN"},
          static_cast<int>(initial.dump))),
      m_dumpPattern(makeEdit("dumpPattern", initial.dumpPattern, "gemm|reduce")),
      m_dumpLaunches(makeEdit("dumpLaunches", initial.dumpLaunches, "0-9")),
      m_dumpType(makeEdit("dumpType", initial.dumpType, "The type of untyped buffers, such as float")),
      m_output(makeEdit("output", initial.output, {})),
      m_verdict(plainLabel()) {
    setWindowTitle("Capture a program");
    m_environment->setObjectName("environment");
    m_environment->setPlaceholderText("NAME=value, one a line");
    m_environment->setTabChangesFocus(true);
    m_environment->setFixedHeight(fontMetrics().height() * 3 + 14);
    m_backtrace->setObjectName("backtrace");
    m_backtrace->setChecked(initial.backtrace);
    m_verdict->setObjectName("verdict");
    m_verdict->setWordWrap(true);
    m_verdict->setMinimumHeight(fontMetrics().height() * 2);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(20, 20, 20, 16);
    column->addLayout(makeForm());
    column->addStretch();
    column->addWidget(m_verdict);

    auto* buttons = new QDialogButtonBox;
    buttons->addButton("Cancel", QDialogButtonBox::RejectRole);
    m_record = buttons->addButton("&Record", QDialogButtonBox::AcceptRole);
    m_record->setObjectName("record");
    m_record->setDefault(true);
    setRole(m_record, "primary");
    column->addWidget(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    for (QLineEdit* edit : {m_program, m_arguments, m_folder, m_delay, m_range, m_duration, m_exclude,
                            m_dumpPattern, m_dumpLaunches, m_dumpType, m_output, m_host, m_prefix}) {
        connect(edit, &QLineEdit::textChanged, this, &CaptureDialog::validate);
    }
    connect(m_environment, &QPlainTextEdit::textChanged, this, &CaptureDialog::validate);
    for (QComboBox* choice : {m_start, m_dump})
        connect(choice, &QComboBox::currentIndexChanged, this, &CaptureDialog::validate);
    validate();
    m_program->setFocus();
    resize(fontMetrics().averageCharWidth() * 96, sizeHint().height());
}

CaptureRequest CaptureDialog::request() const {
    return {.program = m_program->text().trimmed(),
            .arguments = m_arguments->text(),
            .folder = m_folder->text().trimmed(),
            .environment = m_environment->toPlainText(),
            .gpu = static_cast<CaptureRequest::Gpu>(m_gpu->currentIndex()),
            .start = static_cast<CaptureRequest::Start>(m_start->currentIndex()),
            .delay = m_delay->text().trimmed(),
            .range = m_range->text(),
            .duration = m_duration->text().trimmed(),
            .exclude = m_exclude->text(),
            .backtrace = m_backtrace->isChecked(),
            .dump = static_cast<CaptureRequest::Dump>(m_dump->currentIndex()),
            .dumpPattern = m_dumpPattern->text(),
            .dumpLaunches = m_dumpLaunches->text(),
            .dumpType = m_dumpType->text().trimmed(),
            .output = m_output->text().trimmed(),
            .host = m_host->text().trimmed(),
            .prefix = m_prefix->text().trimmed()};
}

QFormLayout* CaptureDialog::makeForm() {
    // The form is filled before it has a parent, so the order of rows is also the order of Tab.
    auto* form = new QFormLayout;
    form->setHorizontalSpacing(14);
    form->setVerticalSpacing(9);
    form->addRow(labelFor("&Program", m_program), withBrowseButton(m_program, &CaptureDialog::browseProgram));
    form->addRow("&Arguments", m_arguments);
    form->addRow(labelFor("&Folder", m_folder), withBrowseButton(m_folder, &CaptureDialog::browseFolder));
    form->addRow("&Environment", m_environment);
    auto* place = new QHBoxLayout;
    place->setSpacing(kControlGap);
    place->addWidget(m_host);
    place->addWidget(labelFor("Prefi&x", m_prefix));
    place->addWidget(m_prefix);
    form->addRow(labelFor("&Host", m_host), place);
    form->addRow("Run &on", m_gpu);
    form->addRow(labelFor("&Save as", m_output), withBrowseButton(m_output, &CaptureDialog::browseOutput));

    QLabel* heading = plainLabel("What to record", "dim");
    heading->setFont(headingFont(font()));
    heading->setContentsMargins(0, 10, 0, 0);
    form->addRow(heading);
    form->addRow(labelFor("S&tart", m_start), choiceRow(m_start, {m_delay, m_range}));
    form->addRow("Stop after", m_duration);
    form->addRow("Lea&ve out", m_exclude);
    form->addRow(QString(), m_backtrace);
    form->addRow(labelFor("&Dump", m_dump), choiceRow(m_dump, {m_dumpPattern, m_dumpLaunches, m_dumpType}));
    QLabel* hint = plainLabel(
        "A dump saves a launch's code and memory, which its buffers, lanes, checks and replay need. It slows "
        "the program down. Calls, times and arguments are recorded without one.",
        "dim");
    hint->setWordWrap(true);
    form->addRow(QString(), hint);
    return form;
}

QLayout* CaptureDialog::withBrowseButton(QLineEdit* edit, QString (CaptureDialog::*browse)()) {
    auto* button = new QPushButton(themedIcon("open"), "Browse…");
    button->setAutoDefault(false);
    connect(button, &QPushButton::clicked, this, [this, edit, browse] {
        if (const QString path = (this->*browse)(); !path.isEmpty()) edit->setText(path);
    });
    auto* row = new QHBoxLayout;
    row->setSpacing(kControlGap);
    row->addWidget(edit);
    row->addWidget(button);
    return row;
}

QString CaptureDialog::browseProgram() {
    return QFileDialog::getOpenFileName(this, "Choose the program",
                                        QDir(request().folderPath()).filePath(request().program));
}

QString CaptureDialog::browseFolder() {
    return QFileDialog::getExistingDirectory(this, "Choose the working folder", request().folderPath());
}

QString CaptureDialog::browseOutput() {
    return QFileDialog::getSaveFileName(this, "Save the capture as", request().outputPath(),
                                        "Lanescope captures (*.lsc)");
}

QWidget* CaptureDialog::editorOf(CaptureRequest::Field field) const {
    using Field = CaptureRequest::Field;
    switch (field) {
    case Field::Host: return m_host;
    case Field::Prefix: return m_prefix;
    case Field::Start: return m_start;
    case Field::Program: return m_program;
    case Field::Arguments: return m_arguments;
    case Field::Folder: return m_folder;
    case Field::Environment: return m_environment;
    case Field::Delay: return m_delay;
    case Field::Range: return m_range;
    case Field::Duration: return m_duration;
    case Field::Exclude: return m_exclude;
    case Field::DumpPattern: return m_dumpPattern;
    case Field::DumpLaunches: return m_dumpLaunches;
    case Field::DumpType: return m_dumpType;
    case Field::Output: return m_output;
    }
    return nullptr;
}

void CaptureDialog::validate() {
    CaptureRequest current = request();
    m_delay->setVisible(current.start == CaptureRequest::Start::Delayed);
    m_range->setVisible(current.start == CaptureRequest::Start::InRange);
    m_dumpPattern->setVisible(current.dump == CaptureRequest::Dump::Matching);
    m_dumpLaunches->setVisible(current.dump == CaptureRequest::Dump::Launches);
    m_dumpType->setVisible(current.dump == CaptureRequest::Dump::FirstNan);

    const std::optional<CaptureRequest::Problem> problem = current.findProblem();
    // A form that has not been filled in yet is no mistake, and is not painted as one.
    const bool mistaken =
        problem && !(problem->field == CaptureRequest::Field::Program && current.program.isEmpty());
    if (m_invalidEditor) setRole(m_invalidEditor, "");
    m_invalidEditor = mistaken ? editorOf(problem->field) : nullptr;
    if (m_invalidEditor) setRole(m_invalidEditor, "invalid");
    m_record->setEnabled(!problem);

    const QFileInfo output(current.outputPath());
    if (problem) {
        m_verdict->setText(problem->message);
    } else if (output.exists()) {
        m_verdict->setText(
            QString("%1 will be replaced once the new capture is finished.").arg(output.fileName()));
    } else {
        m_verdict->clear();
    }
    setRole(m_verdict, mistaken ? "error" : "dim");

    m_folder->setPlaceholderText(current.host.isEmpty() ? QDir::currentPath()
                                                        : "The home folder on the host");
    current.output.clear();
    m_output->setPlaceholderText(current.program.isEmpty() ? "PROGRAM.lsc, in the folder"
                                                           : current.outputPath());
}

}  // namespace lanescope

#include "moc_capture_dialog.cpp"
