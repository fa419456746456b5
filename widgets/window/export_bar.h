#pragma once

#include <QWidget>

#include "core/export/export.h"
#include "core/report/report.h"

class QLabel;
class QProgressBar;
class QPushButton;

namespace lanescope {

class BackgroundJob;
class TraceContext;

/// Exports the open trace, or writes its report, in the background. It shows while that runs, and then says
/// what was written.
class ExportBar : public QWidget {
    Q_OBJECT

public:
    explicit ExportBar(const TraceContext& context);
    ~ExportBar() override;

    /// Asks for the file and its format. `sources` are the trace's own files, which are never replaced.
    void ask(TimeRange range, const QStringList& sources);
    void askForReport(const report::Request& request, const QStringList& sources);

signals:
    void failed(const QString& sentence);

private:
    /// `chosen` gets a path that is none of the sources, and the extension of the chosen filter.
    void askForFile(const QString& title, const QStringList& filters, const QStringList& sources,
                    const std::function<void(const std::string& path, const std::string& extension)>& chosen);
    void start(const std::string& path,
               const std::function<void(const Trace&, const std::stop_token&)>& write);
    void showState(const QString& text, bool isRunning);

    const TraceContext& m_context;
    BackgroundJob* m_job;
    QLabel* m_label;
    QProgressBar* m_progress;
    QPushButton* m_button;
};

}  // namespace lanescope
