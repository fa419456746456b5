#pragma once

#include "widgets/common/panel.h"

class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QSpinBox;

namespace lanescope {

class BackgroundJob;
class Trace;
class TraceContext;

/// Edits the selected launch's kernel, runs it again and compares. It extracts the launch and runs `lanescope
/// replay`, so that no GPU runtime enters the window's process, and only ever at a click.
class ReplayView : public Panel {
public:
    ReplayView(TraceContext& context, QString lanescopeProgram);

    /// Source or a binary to run in place of what the editor holds. Empty for none.
    void useFile(const QString& path);
    void extractTo(const QString& folder);
    void run();
    /// Call it when the dock comes into sight.
    void refresh();

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Source {
        QString path;
        QString text;
    };
    struct Subject;

    QLayout* makeControls();
    void takeSubject(std::shared_ptr<Subject> subject);
    void showSource();
    void keepEdit();
    QString editKey() const;
    void askForFile();
    void askWhereToExtract();

    TraceContext& m_context;
    QString m_lanescopeProgram;
    BackgroundJob* m_launchJob;
    BackgroundJob* m_runJob;
    QComboBox* m_files;
    QComboBox* m_where;
    QLineEdit* m_tolerance;
    QLineEdit* m_options;
    QSpinBox* m_runs;
    QPushButton* m_run;
    QPushButton* m_revert;
    QPlainTextEdit* m_editor;
    QPlainTextEdit* m_result;

    bool m_isCurrent = false;
    bool m_isCuda = false;
    /// Another selection ends a run, but not the writing of a folder.
    bool m_isExtracting = false;
    /// Null while the next is read, though the controls stay on show for a moment.
    std::shared_ptr<Subject> m_subject;
    QString m_codeFile;
    /// By a file's path and its recorded text, so an edit lasts from launch to launch, and into the next
    /// recording.
    QMap<QString, QString> m_edits;
};

}  // namespace lanescope
