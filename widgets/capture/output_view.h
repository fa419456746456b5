#pragma once

#include <QElapsedTimer>

#include "widgets/common/panel.h"

class QPlainTextEdit;

namespace lanescope {

class CaptureRun;

/// What the program that is being recorded prints. It keeps the end of a
/// long output, and takes new text in batches, so that a program which prints without pause cannot swamp the
/// window.
class OutputView : public Panel {
    Q_OBJECT

public:
    explicit OutputView(CaptureRun& run);

    /// Forgets the last run, for when another capture is opened.
    void clear();

private:
    void begin(const QString& programName, const QString& commandLine);
    void collect(const QString& text);
    void end();
    void flush();

    QLabel* m_status;
    QLabel* m_command;
    QPlainTextEdit* m_text;
    QTimer* m_tick;
    QElapsedTimer m_clock;
    QString m_programName;
    QString m_pending;
    bool m_dropped = false;
};

}  // namespace lanescope
