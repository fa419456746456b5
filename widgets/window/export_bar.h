#pragma once

#include <QWidget>

#include "core/export/export.h"

class QLabel;
class QProgressBar;
class QPushButton;

namespace lanescope {

class BackgroundJob;
class TraceContext;

/// Exports the open trace in the background. It shows while that runs, and then says what was written.
class ExportBar : public QWidget {
    Q_OBJECT

public:
    explicit ExportBar(const TraceContext& context);
    ~ExportBar() override;

    /// Asks for the file and its format. `sources` are the trace's own files, which are never replaced.
    void ask(TimeRange range, const QStringList& sources);

signals:
    void failed(const QString& sentence);

private:
    void start(const QString& path, const ExportOptions& options);
    void showState(const QString& text, bool isRunning);

    const TraceContext& m_context;
    BackgroundJob* m_job;
    QLabel* m_label;
    QProgressBar* m_progress;
    QPushButton* m_button;
};

}  // namespace lanescope
