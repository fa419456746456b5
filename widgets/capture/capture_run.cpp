#include "widgets/capture/capture_run.h"

#include <unistd.h>

#include <QFileInfo>

#include "core/lsc/live_reader.h"
#include "widgets/capture/output_terminal.h"
#include "widgets/common/shell_words.h"

namespace lanescope {
namespace {

constexpr qsizetype kTailLength = 4096;
constexpr int kPatienceMs = 5000;

/// The last sentence that `lanescope` itself printed.
QString lastComplaint(const QString& output) {
    const QString prefix = "lanescope: ";
    const qsizetype start = output.lastIndexOf(prefix);
    return start < 0 ? QString() : output.mid(start + prefix.size()).section('\n', 0, 0);
}

}  // namespace

CaptureRun::CaptureRun(QString lanescopeProgram, QObject* parent)
    : QObject(parent), m_lanescopeProgram(std::move(lanescopeProgram)) {
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    m_process.setStandardInputFile(QProcess::nullDevice());
    m_process.setChildProcessModifier([this] {
        if (!m_terminal) return;
        for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) ::dup2(m_terminal->writer(), stream);
    });
    connect(&m_process, &QProcess::readyRead, this, &CaptureRun::readOutput);
    connect(&m_process, &QProcess::finished, this, &CaptureRun::finish);
    connect(&m_process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error != QProcess::FailedToStart) return;
        emit ended();
        emit failed(QString("Cannot start %1; build or install Lanescope again.").arg(m_lanescopeProgram));
    });
}

CaptureRun::~CaptureRun() {
    m_process.disconnect(this);
    // Nothing reads it from here on, and a full terminal would hold the recording up.
    m_terminal.reset();
    for (int attempt = 0; attempt < 2 && isRunning(); ++attempt) {
        m_process.terminate();
        m_process.waitForFinished(kPatienceMs);
    }
}

void CaptureRun::start(const CaptureRequest& request) {
    if (isRunning()) return;
    m_outputPath = request.outputPath();
    m_outputChangedBefore = QFileInfo(m_outputPath).metadataChangeTime();
    m_tail.clear();
    m_decoder.resetState();
    m_terminal = OutputTerminal::open();
    if (m_terminal)
        connect(&m_terminal->notifier(), &QSocketNotifier::activated, this, &CaptureRun::readOutput);
    m_process.setWorkingDirectory(request.folderPath());
    m_process.setProcessEnvironment(request.processEnvironment());
    const QStringList arguments = request.recordArguments();
    emit started(QFileInfo(request.program).fileName(), "lanescope " + joinShellWords(arguments));
    m_process.start(m_lanescopeProgram, arguments);
}

void CaptureRun::stop() {
    if (!isRunning()) return;
    m_process.terminate();
    emit stopping();
}

void CaptureRun::readOutput() {
    const QString text = m_decoder.decode(m_terminal ? m_terminal->read() : m_process.readAll());
    const bool isFirst = !hasPrinted() && !text.isEmpty();
    m_tail = (m_tail + text).right(kTailLength);
    if (isFirst) emit beganPrinting();
    emit printed(text);
}

void CaptureRun::finish(int status, QProcess::ExitStatus how) {
    readOutput();
    m_terminal.reset();
    emit ended();
    // The status is the program's own, and a program that failed still leaves a capture worth opening.
    const QFileInfo output(m_outputPath);
    const QString partial = partialPathOf(m_outputPath.toStdString()).c_str();
    if (output.exists() && output.metadataChangeTime() != m_outputChangedBefore) {
        emit captured(m_outputPath);
    } else if (how == QProcess::CrashExit && QFileInfo::exists(partial)) {
        emit captured(partial);
    } else if (how == QProcess::CrashExit) {
        emit failed("The recording was killed before it had saved anything; record again.");
    } else if (const QString complaint = lastComplaint(m_tail); !complaint.isEmpty()) {
        emit failed(complaint.left(1).toUpper() + complaint.mid(1));
    } else {
        emit failed(QString("The recording ended with status %1 and left no capture; its output may say why.")
                        .arg(status));
    }
}

}  // namespace lanescope

#include "moc_capture_run.cpp"
