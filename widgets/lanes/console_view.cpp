#include "widgets/lanes/console_view.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QScrollBar>

#include "widgets/common/theme.h"
#include "widgets/lanes/lane_debugger.h"

namespace lanescope {
namespace {

constexpr int kMaxLines = 5000;
constexpr qsizetype kMaxTextAtOnce = 512 * 1024;

}  // namespace

ConsoleView::ConsoleView(LaneDebugger& debugger)
    : m_debugger(debugger), m_transcript(new QPlainTextEdit), m_input(new QLineEdit) {
    m_transcript->setReadOnly(true);
    m_transcript->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_transcript->setFont(monospaceFont());
    m_transcript->setMaximumBlockCount(kMaxLines);
    m_input->setFont(monospaceFont());
    m_input->setPlaceholderText("info lanes, break LINE, print x, reverse-step, help");
    content()->addWidget(m_transcript);
    content()->addWidget(m_input);
    setFocusProxy(m_input);

    connect(m_input, &QLineEdit::returnPressed, this, &ConsoleView::submit);
    connect(&debugger, &LaneDebugger::completed, this, &ConsoleView::offer);
    connect(&debugger, &LaneDebugger::unavailable, this, &ConsoleView::showMessage);
    connect(&debugger, &LaneDebugger::opening, this, [this] { showWaiting("Loading the launch…"); });
    connect(&debugger, &LaneDebugger::opened, this, [this](const QString& greeting) {
        m_transcript->clear();
        append(greeting, false);
        showContent();
    });
    connect(&debugger, &LaneDebugger::printed, this, [this](const QString& text, LaneDebugger::Tone tone) {
        append(text, tone == LaneDebugger::Tone::Alarming);
    });
}

void ConsoleView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape) return m_debugger.interrupt();
    if (event->key() != Qt::Key_Up && event->key() != Qt::Key_Down) return Panel::keyPressEvent(event);
    m_recalled =
        std::clamp<qsizetype>(m_recalled + (event->key() == Qt::Key_Up ? -1 : 1), 0, m_history.size());
    m_input->setText(m_history.value(m_recalled));
}

bool ConsoleView::focusNextPrevChild(bool next) {
    if (!next || !m_input->hasFocus() || m_input->text().isEmpty()) return Panel::focusNextPrevChild(next);
    m_debugger.complete(m_input->text());
    return true;
}

void ConsoleView::offer(const QString& line, const QStringList& words) {
    if (words.isEmpty() || line != m_input->text()) return;
    QString shared = words.first();
    for (const QString& word : words) {
        while (!word.startsWith(shared)) shared.chop(1);
    }
    const QString longer = line.left(line.lastIndexOf(' ') + 1) + shared + (words.size() == 1 ? " " : "");
    if (longer.size() > line.size()) return m_input->setText(longer);
    append(words.join('\n') + '\n', false);
}

void ConsoleView::submit() {
    const QString line = m_input->text();
    if (!line.isEmpty() && !m_history.endsWith(line)) m_history << line;
    m_recalled = m_history.size();
    m_input->clear();
    m_debugger.execute(line);
}

void ConsoleView::append(const QString& text, bool isError) {
    QTextCharFormat format;
    if (isError) format.setForeground(theme().error);
    QTextCursor cursor(m_transcript->document());
    cursor.movePosition(QTextCursor::End);
    cursor.insertText(text.right(kMaxTextAtOnce), format);
    m_transcript->verticalScrollBar()->triggerAction(QScrollBar::SliderToMaximum);
}

}  // namespace lanescope
