#include "widgets/capture/output_view.h"

#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTimer>

#include "widgets/capture/capture_run.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

constexpr int kMaxLines = 5000;
constexpr qsizetype kMaxLineLength = 1000;
constexpr qsizetype kMaxPending = 128 * 1024;

/// Drops terminal colours and control characters, and breaks long lines. `column` is where the text starts.
QString tidied(QString text, qsizetype column) {
    static const QRegularExpression kControls(
        R"(\x1b\[[0-9;?]*[A-Za-z]|\r(?=\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f])");
    text.remove(kControls).replace('\r', '\n');
    QString result;
    for (const QChar character : text) {
        column = character == '\n' ? 0 : column + 1;
        if (column > kMaxLineLength && !character.isLowSurrogate()) {
            result += '\n';
            column = 1;
        }
        result += character;
    }
    return result;
}

}  // namespace

OutputView::OutputView(CaptureRun& run)
    : m_status(new ElidedLabel),
      m_command(new ElidedLabel("dim")),
      m_text(new QPlainTextEdit),
      m_tick(new QTimer(this)) {
    m_status->setFont(headingFont(font()));
    m_text->setReadOnly(true);
    m_text->setFont(monospaceFont());
    m_text->setMaximumBlockCount(kMaxLines);
    m_text->setPlaceholderText("The program has printed nothing.");
    m_tick->setInterval(100);

    auto* titles = new QVBoxLayout;
    titles->setSpacing(2);
    titles->addWidget(m_status);
    titles->addWidget(m_command);
    titles->setContentsMargins(8, 6, 8, 6);
    content()->addLayout(titles);
    content()->addWidget(m_text);

    connect(m_tick, &QTimer::timeout, this, &OutputView::flush);
    connect(&run, &CaptureRun::started, this, &OutputView::begin);
    connect(&run, &CaptureRun::printed, this, &OutputView::collect);
    connect(&run, &CaptureRun::ended, this, &OutputView::end);
    clear();
}

void OutputView::clear() {
    m_text->clear();
    showMessage("No program output", "Record a program with File > Capture, and what it prints shows here.");
}

void OutputView::begin(const QString& programName, const QString& commandLine) {
    m_programName = programName;
    m_dropped = false;
    m_command->setText(commandLine);
    m_text->clear();
    m_clock.start();
    m_tick->start();
    flush();
    showContent();
}

void OutputView::collect(const QString& text) {
    m_pending += text;
    if (m_pending.size() <= kMaxPending) return;
    // What is on show no longer leads up to what is left, so it goes too.
    m_pending = m_pending.right(kMaxPending / 2);
    m_text->clear();
    m_dropped = true;
}

void OutputView::end() {
    m_tick->stop();
    flush();
}

void OutputView::flush() {
    if (!m_pending.isEmpty()) {
        QScrollBar* scroll = m_text->verticalScrollBar();
        const bool following = scroll->value() == scroll->maximum();
        QTextCursor cursor(m_text->document());
        cursor.movePosition(QTextCursor::End);
        cursor.insertText(tidied(std::exchange(m_pending, {}), cursor.positionInBlock()));
        m_dropped = m_dropped || m_text->blockCount() >= kMaxLines;
        if (following) scroll->setValue(scroll->maximum());
    }
    const QString seconds = QString::number(static_cast<double>(m_clock.elapsed()) / 1000, 'f', 1);
    const QString state =
        m_tick->isActive() ? "Running " + m_programName : "Ran " + m_programName + " · " + seconds + " s";
    m_status->setText(state + (m_dropped ? " · only the end of its output is shown" : ""));
}

}  // namespace lanescope

#include "moc_output_view.cpp"
