#pragma once

#include <QDateTime>
#include <QProcess>
#include <QStringDecoder>
#include <memory>

#include "widgets/capture/capture_request.h"

namespace lanescope {

class OutputTerminal;

/// Runs `lanescope record` as a child process, one capture at a time.
class CaptureRun : public QObject {
    Q_OBJECT

public:
    CaptureRun(QString lanescopeProgram, QObject* parent);
    /// Stops a capture that still runs, and gives it time to finish its file.
    ~CaptureRun() override;

    void start(const CaptureRequest& request);

    /// Asks the program to end. A second call kills it. Either way the capture is finished and kept.
    void stop();

    bool isRunning() const { return m_process.state() != QProcess::NotRunning; }
    bool hasPrinted() const { return !m_tail.isEmpty(); }

signals:
    void started(const QString& programName, const QString& commandLine);
    /// The next piece of the program's standard output and error.
    void printed(const QString& text);
    void beganPrinting();
    void stopping();
    /// The run is over. One of the next two follows.
    void ended();
    void captured(const QString& path);
    void failed(const QString& message);

private:
    void readOutput();
    void finish(int status, QProcess::ExitStatus how);

    QString m_lanescopeProgram;
    /// Without one, the output comes through the process's pipe.
    std::unique_ptr<OutputTerminal> m_terminal;
    QProcess m_process;
    QStringDecoder m_decoder{QStringDecoder::Utf8};
    QString m_outputPath;
    QDateTime m_outputChangedBefore;
    /// The end of the output, where `lanescope record` explains a failure.
    QString m_tail;
};

}  // namespace lanescope
