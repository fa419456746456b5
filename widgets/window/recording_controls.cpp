#include "widgets/window/recording_controls.h"

#include <QAction>
#include <QBoxLayout>
#include <QTimer>
#include <QToolButton>

#include "widgets/capture/capture_run.h"
#include "widgets/capture/recording_switch.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/timeline/timeline_view.h"

namespace lanescope {
namespace {

constexpr int kTickMs = 250;

/// As wide as its longest text needs, so that the others do not move as it changes.
QToolButton* makeButton(const char* name, const QIcon& icon, const QString& longestText) {
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setIcon(icon);
    button->setIconSize({16, 16});
    button->setText(longestText);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setMinimumWidth(button->sizeHint().width());
    return button;
}

QAction* makeCommand(QToolButton* button, const QString& title, const QString& keys) {
    auto* command = new QAction(title, button);
    command->setShortcut(keys);
    command->setEnabled(false);
    QObject::connect(command, &QAction::triggered, button, &QToolButton::click);
    return command;
}

/// "0:07", "12:34", "1:02:03".
QString formatAge(qint64 milliseconds) {
    const qint64 seconds = std::max<qint64>(milliseconds / 1000, 0);
    const auto twoDigits = [](qint64 number) { return QString(":%1").arg(number % 60, 2, 10, QChar('0')); };
    if (seconds < 3600) return QString::number(seconds / 60) + twoDigits(seconds);
    return QString::number(seconds / 3600) + twoDigits(seconds / 60) + twoDigits(seconds);
}

}  // namespace

RecordingControls::RecordingControls(const QString& lanescopeProgram, CaptureRun& run, TimelineView& timeline)
    : m_run(run),
      m_switch(new RecordingSwitch(lanescopeProgram, this)),
      m_state(plainLabel()),
      m_pause(makeButton("pause", themedIcon("interrupt"), "Resume")),
      m_stop(makeButton("stop", themedIcon("stop", &Theme::error), "Stop")),
      m_follow(makeButton("follow", themedIcon("follow"), "Follow")),
      m_pauseCommand(makeCommand(m_pause, "P&ause or resume the recording", "Ctrl+Shift+R")),
      m_stopCommand(makeCommand(m_stop, "S&top the program", "Ctrl+.")),
      m_followCommand(makeCommand(m_follow, "Follo&w the recording", {})),
      m_tick(new QTimer(this)) {
    m_state->setObjectName("recordingState");
    m_state->setFont(headingFont(font()));
    m_state->setMinimumWidth(m_state->fontMetrics().horizontalAdvance("● Recording · 00:00") + 8);
    m_follow->setCheckable(true);
    m_follow->setToolTip("Keep the timeline at the end of the capture (End)");
    m_tick->setInterval(kTickMs);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(14, 0, 0, 0);
    row->setSpacing(2);
    for (QWidget* part : std::initializer_list<QWidget*>{m_state, m_pause, m_stop, m_follow})
        row->addWidget(part);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);

    connect(m_tick, &QTimer::timeout, this, &RecordingControls::refresh);
    connect(m_switch, &RecordingSwitch::changed, this, &RecordingControls::refresh);
    connect(m_switch, &RecordingSwitch::failed, this, &RecordingControls::failed);
    connect(m_pause, &QToolButton::clicked, this, [this] { m_switch->turn(m_switch->isOn() == false); });
    connect(m_stop, &QToolButton::clicked, &run, &CaptureRun::stop);
    connect(&run, &CaptureRun::stopping, this, [this] {
        m_stopping = true;
        refresh();
    });
    connect(m_follow, &QToolButton::clicked, this, [this, &timeline](bool checked) {
        timeline.setFollowing(checked);
        m_follow->setChecked(timeline.isFollowing());
    });
    connect(&timeline, &TimelineView::followingChanged, m_follow, &QToolButton::setChecked);
}

void RecordingControls::begin(const QString& output, qint64 ageMs) {
    m_stopping = false;
    m_ageAtBeginMs = ageMs;
    m_clock.start();
    m_tick->start();
    m_switch->watch(output);
    m_stop->setVisible(m_run.isRunning());
    for (QAction* command : commands()) command->setEnabled(command != m_stopCommand || m_run.isRunning());
    refresh();
    emit activeChanged(true);
}

void RecordingControls::end() {
    m_tick->stop();
    m_switch->watch({});
    for (QAction* command : commands()) command->setEnabled(false);
    emit activeChanged(false);
}

void RecordingControls::refresh() {
    if (!m_tick->isActive()) return;
    const bool paused = m_switch->isOn() == false;
    m_state->setText(QString("● %1 · %2")
                         .arg(m_stopping ? "Stopping"
                              : paused   ? "Paused"
                                         : "Recording",
                              formatAge(m_ageAtBeginMs + m_clock.elapsed())));
    m_pause->setEnabled(m_switch->isOn().has_value());
    m_stop->setText(m_stopping ? "Kill" : "Stop");
    m_stop->setToolTip(m_stopping ? "Kill the program. The capture is still kept."
                                  : "Ask the program to end, and keep what has been recorded.");
    const char* role = paused ? "warning" : "error";
    if (m_state->property("role") == role) return;
    setRole(m_state, role);
    m_pause->setText(paused ? "Resume" : "Pause");
    m_pause->setIcon(paused ? themedIcon("record", &Theme::error) : themedIcon("interrupt"));
    m_pause->setToolTip(paused ? "Record from here on." : "Stop recording, and let the program run on.");
}

}  // namespace lanescope

#include "moc_recording_controls.cpp"
