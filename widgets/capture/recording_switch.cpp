#include "widgets/capture/recording_switch.h"

namespace lanescope {
namespace {

constexpr int kQuestionMs = 500;

}  // namespace

RecordingSwitch::RecordingSwitch(QString lanescopeProgram, QObject* parent)
    : QObject(parent), m_lanescopeProgram(std::move(lanescopeProgram)) {
    m_process.setStandardInputFile(QProcess::nullDevice());
    m_nextQuestion.setSingleShot(true);
    connect(&m_nextQuestion, &QTimer::timeout, this, &RecordingSwitch::runNext);
    connect(&m_process, &QProcess::finished, this, [this](int status, QProcess::ExitStatus how) {
        finish(how == QProcess::NormalExit ? status : -1);
    });
}

RecordingSwitch::~RecordingSwitch() {
    m_process.disconnect(this);
    m_process.kill();
    m_process.waitForFinished();
}

void RecordingSwitch::watch(const QString& output) {
    m_output = output;
    m_wanted.reset();
    setState(std::nullopt);
    runNext();
}

void RecordingSwitch::turn(bool on) {
    m_wanted = on;
    runNext();
}

void RecordingSwitch::runNext() {
    if (m_output.isEmpty() || m_process.state() != QProcess::NotRunning) return;
    m_nextQuestion.stop();
    const std::optional<bool> wanted = std::exchange(m_wanted, std::nullopt);
    m_process.start(m_lanescopeProgram, {"recording",
                                         !wanted   ? "status"
                                         : *wanted ? "start"
                                                   : "stop",
                                         m_output});
}

void RecordingSwitch::finish(int status) {
    const QString verb = m_process.arguments().at(1);
    const bool isCurrent = m_process.arguments().last() == m_output;
    m_nextQuestion.start(m_wanted || !isCurrent ? 0 : kQuestionMs);
    if (!isCurrent) return;
    if (verb == "status") {
        const QByteArray answer = m_process.readAllStandardOutput().trimmed();
        setState(answer == "on" || answer == "off" ? std::optional(answer == "on") : std::nullopt);
    } else if (status == 0) {
        setState(verb == "start");
    } else {
        const QString complaint =
            QString::fromUtf8(m_process.readAllStandardError()).section("lanescope: ", -1);
        emit failed(("The recording could not be paused or resumed. " + complaint).trimmed());
    }
}

void RecordingSwitch::setState(std::optional<bool> isOn) {
    if (std::exchange(m_isOn, isOn) != isOn) emit changed();
}

}  // namespace lanescope

#include "moc_recording_switch.cpp"
