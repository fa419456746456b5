#include "widgets/lanes/live_dialog.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include "widgets/common/plain_text.h"
#include "widgets/common/shell_words.h"

namespace lanescope {
namespace {

constexpr const char* kAnyDebugger = "auto";

std::vector<std::string> toStrings(const QStringList& words) {
    std::vector<std::string> strings;
    for (const QString& word : words) strings.push_back(word.toStdString());
    return strings;
}

}  // namespace

LiveDialog::LiveDialog(QWidget* parent)
    : QDialog(parent),
      m_debugger(new QComboBox),
      m_command(new QLineEdit),
      m_stop(new QLineEdit),
      m_process(new QLineEdit),
      m_cores(new QLineEdit),
      m_problem(plainLabel({}, "error")) {
    setWindowTitle("Debug a live program");
    setMinimumWidth(fontMetrics().averageCharWidth() * 80);
    auto* form = new QFormLayout(this);
    const auto add = [&](const char* title, const char* name, QLineEdit* editor, const char* example) {
        editor->setObjectName(name);
        editor->setPlaceholderText(example);
        form->addRow(title, editor);
    };
    add("&Program", "command", m_command, "./my_program 1024");
    add("&Stop at", "stopAt", m_stop, "A kernel, or FILE:LINE");
    add("Or &attach to", "process", m_process, "A process id");
    add("Or open a &core dump", "cores", m_cores, "A file; for rocgdb also the host's and then the GPU's");
    m_debugger->setObjectName("debugger");
    m_debugger->setEditable(true);
    m_debugger->addItems({kAnyDebugger, "rocgdb", "cuda-gdb"});
    form->addRow("&Debugger", m_debugger);
    m_problem->setObjectName("problem");
    form->addRow(m_problem);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Ok)->setText("Debug");
    form->addRow(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

QString LiveDialog::firstStop() const {
    return m_stop->text().trimmed();
}

void LiveDialog::accept() {
    const std::optional<QStringList> command = splitShellWords(m_command->text());
    const std::optional<QStringList> cores = splitShellWords(m_cores->text());
    if (!command || !cores) return m_problem->setText("A quote is left open.");
    m_options = {m_debugger->currentText() == kAnyDebugger ? "" : m_debugger->currentText().toStdString(),
                 toStrings(*command), toStrings(*cores)};
    bool isNumber = true;
    if (!m_process->text().isEmpty()) m_options.process = m_process->text().toULongLong(&isNumber);
    if (!isNumber) return m_problem->setText("A process id is a number.");
    if (command->isEmpty() && cores->isEmpty() && !m_options.process)
        return m_problem->setText("Name a program, a process or a core dump.");
    QDialog::accept();
}

}  // namespace lanescope

#include "moc_live_dialog.cpp"
