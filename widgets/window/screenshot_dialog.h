#pragma once

#include <QDialog>
#include <functional>

class QComboBox;
class QSpinBox;

namespace lanescope {

class TraceContext;
class Workspace;

/// Saves or copies a picture of the window, the timeline or a dock that is in sight.
class ScreenshotDialog : public QDialog {
public:
    ScreenshotDialog(QWidget& window, Workspace& workspace, TraceContext& context);

private:
    QWidget& subject() const;
    void followSubject();
    void askForFile();
    /// Gives the subject its size and range of time for as long as `use` runs, and closes the dialog.
    void take(const std::function<void(QWidget&)>& use);

    Workspace& m_workspace;
    TraceContext& m_context;
    QComboBox* m_subjects;
    QSpinBox* m_width;
    QSpinBox* m_height;
    QComboBox* m_times;
};

}  // namespace lanescope
