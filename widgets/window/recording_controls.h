#pragma once

#include <QElapsedTimer>
#include <QWidget>

class QLabel;
class QTimer;
class QToolButton;

namespace lanescope {

class CaptureRun;
class RecordingSwitch;
class TimelineView;

/// The part of the tool bar that a running recording has: its state and age, and Pause, Stop and Follow.
class RecordingControls : public QWidget {
    Q_OBJECT

public:
    RecordingControls(const QString& lanescopeProgram, CaptureRun& run, TimelineView& timeline);

    /// For a recording to `output` that is `ageMs` old. Only the window's own can be stopped from here.
    void begin(const QString& output, qint64 ageMs);
    void end();
    /// For a menu: they click the buttons.
    QList<QAction*> commands() const { return {m_pauseCommand, m_stopCommand, m_followCommand}; }

signals:
    /// Whether there is a recording to show.
    void activeChanged(bool active);
    void failed(const QString& sentence);

private:
    void refresh();

    const CaptureRun& m_run;
    RecordingSwitch* m_switch;
    QLabel* m_state;
    QToolButton* m_pause;
    QToolButton* m_stop;
    QToolButton* m_follow;
    QAction* m_pauseCommand;
    QAction* m_stopCommand;
    QAction* m_followCommand;
    QTimer* m_tick;
    QElapsedTimer m_clock;
    qint64 m_ageAtBeginMs = 0;
    bool m_stopping = false;
};

}  // namespace lanescope
