#pragma once

#include <QProcess>
#include <QTimer>
#include <optional>

namespace lanescope {

/// Reads and turns the switch of a running recording, through `lanescope recording`. It never waits for that.
class RecordingSwitch : public QObject {
    Q_OBJECT

public:
    RecordingSwitch(QString lanescopeProgram, QObject* parent);
    ~RecordingSwitch() override;

    /// Keeps asking about the recording to `output`, since the program or a terminal may turn the switch too.
    /// An empty path ends that.
    void watch(const QString& output);
    /// Absent until the recording has answered.
    std::optional<bool> isOn() const { return m_isOn; }
    void turn(bool on);

signals:
    void changed();
    void failed(const QString& sentence);

private:
    void runNext();
    void finish(int status);
    void setState(std::optional<bool> isOn);

    QString m_lanescopeProgram;
    QProcess m_process;
    QTimer m_nextQuestion;
    QString m_output;
    std::optional<bool> m_isOn;
    /// A turn that waits for the command before it.
    std::optional<bool> m_wanted;
};

}  // namespace lanescope
