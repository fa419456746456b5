#pragma once

#include "widgets/common/panel.h"

class QLineEdit;
class QPlainTextEdit;

namespace lanescope {

class LaneDebugger;

/// ROCgdb's commands, on the same session as the lane view. Up and Down recall earlier ones, and Tab
/// completes a word.
class ConsoleView : public Panel {
public:
    explicit ConsoleView(LaneDebugger& debugger);

protected:
    /// Takes the keys that the input line leaves.
    void keyPressEvent(QKeyEvent* event) override;
    bool focusNextPrevChild(bool next) override;

private:
    void submit();
    void offer(const QString& line, const QStringList& words);
    void append(const QString& text, bool isError);

    LaneDebugger& m_debugger;
    QPlainTextEdit* m_transcript;
    QLineEdit* m_input;
    QStringList m_history;
    qsizetype m_recalled = 0;
};

}  // namespace lanescope
