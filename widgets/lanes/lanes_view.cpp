#include "widgets/lanes/lanes_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QLineEdit>
#include <QRegularExpression>
#include <QSpinBox>
#include <QTimer>
#include <QToolBar>

#include "core/base/text.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/lanes/code_pane.h"
#include "widgets/lanes/divergence_slider.h"
#include "widgets/lanes/lane_debugger.h"
#include "widgets/lanes/lane_pages.h"
#include "widgets/lanes/lane_strip.h"
#include "widgets/lanes/lane_studies.h"

namespace lanescope {
namespace {

/// A command that ends sooner than this does not flash the controls.
constexpr int kLongRunMs = 150;

struct MotionAction {
    Motion motion;
    /// Also its icon's. One without an icon is only in the menu.
    const char* name;
    const char* title;
    const char* key;
    const char* tip;
};

constexpr std::array<MotionAction, 10> kMotionActions{{
    {Motion::Continue, "continue", "&Continue", "F5", "Run to the next breakpoint"},
    {Motion::Step, "step", "&Step", "F10", "Run this wave to its next line"},
    {Motion::Next, "step-over", "Step &over", "F8", "Run this wave to its next line, over calls"},
    {Motion::Finish, "step-out", "Step o&ut", "F7", "Run until this function returns"},
    {Motion::StepInstruction, "step-instruction", "Step &instruction", "F11",
     "Run one instruction of this wave"},
    {Motion::ReverseContinue, "continue-back", "Continue bac&kwards", "Ctrl+F5",
     "Go back to the last breakpoint"},
    {Motion::ReverseStep, "step-back", "Step &back", "Ctrl+F10", "Go back to this wave's last line"},
    {Motion::ReverseNext, nullptr, "Step back o&ver", "Ctrl+F8",
     "Go back to this wave's last line, over calls"},
    {Motion::ReverseFinish, nullptr, "Back to the c&all", "Ctrl+F7", "Go back to the call of this function"},
    {Motion::ReverseStepInstruction, "step-instruction-back", "Step instruction back", "Ctrl+F11",
     "Undo one instruction of this wave"},
}};

QString describeWave(const LaneSnapshot& now) {
    const WaveInfo& wave = now.wave;
    if (now.isRunning) return "running";
    if (wave.isHostThread())
        return wave.state == WaveState::Ended ? "the program is not running"
                                              : "host · " + displayText(wave.targetId);
    const QString count =
        now.shape.isLive ? "" : "of " + displayText(formatCount(now.shape.waveCount)) + " · ";
    const QString text = count + QString("work-group (%1,%2,%3), wave %4")
                                     .arg(wave.group.x)
                                     .arg(wave.group.y)
                                     .arg(wave.group.z)
                                     .arg(wave.indexInGroup);
    return text + std::array{"", " · at a barrier", " · faulted", " · ended"}.at(
                      static_cast<std::size_t>(wave.state));
}

int clampedToInt(std::uint64_t number) {
    return static_cast<int>(std::min<std::uint64_t>(number, std::numeric_limits<int>::max()));
}

}  // namespace

LanesView::LanesView(LaneDebugger& debugger)
    : m_debugger(debugger),
      m_wave(new QSpinBox),
      m_workItem(new QLineEdit),
      m_waveTitle(new ElidedLabel("dim")),
      m_strip(new LaneStrip),
      m_slider(new DivergenceSlider),
      m_report(plainLabel()),
      m_longRun(new QTimer(this)) {
    auto* studies = new LaneStudies(debugger, this);
    m_pages = new LanePages(debugger, *studies);
    auto* splitter = new QSplitter;
    splitter->addWidget(m_pages);
    splitter->addWidget(new CodePane(debugger, *studies));
    splitter->setSizes({1000, 1000});
    m_report->setObjectName("report");
    m_report->setWordWrap(true);
    m_report->setContentsMargins(8, 4, 8, 4);
    m_report->setTextInteractionFlags(Qt::TextSelectableByMouse);
    content()->addWidget(makeControls());
    content()->addWidget(m_strip);
    content()->addWidget(m_slider);
    content()->addWidget(splitter, 1);
    content()->addWidget(m_report);
    m_longRun->setSingleShot(true);
    m_longRun->setInterval(kLongRunMs);

    connect(&debugger, &LaneDebugger::reported, this,
            [this](const QString& sentence, LaneDebugger::Tone tone) {
                report(sentence, tone == LaneDebugger::Tone::Alarming);
            });
    connect(&debugger, &LaneDebugger::unavailable, this, &LanesView::showMessage);
    connect(&debugger, &LaneDebugger::opening, this,
            [this] { showWaiting(m_debugger.isLive() ? "Starting the debugger…" : "Loading the launch…"); });
    connect(&debugger, &LaneDebugger::snapshotChanged, this, &LanesView::refresh);
    connect(&debugger, &LaneDebugger::busyChanged, this, [this] {
        m_debugger.isBusy() ? m_longRun->start() : m_longRun->stop();
        showReport(m_lastReport, m_isAlarming);
        enableActions();
    });
    connect(m_longRun, &QTimer::timeout, this, [this] {
        showReport("Running… Interrupt (F6) stops it.", false);
        enableActions();
    });
    connect(m_strip, &LaneStrip::laneClicked, &debugger, &LaneDebugger::selectLane);
    connect(m_slider, &DivergenceSlider::stepChosen, &debugger, &LaneDebugger::goToStep);
    connect(studies, &LaneStudies::pathChanged, this,
            [this, studies] { m_slider->setPath(studies->path()); });
    enableActions();
}

void LanesView::report(const QString& sentence, bool isAlarming) {
    m_lastReport = sentence;
    m_isAlarming = isAlarming;
    showReport(sentence, isAlarming);
}

void LanesView::showReport(const QString& sentence, bool isAlarming) {
    m_report->setText(sentence);
    m_report->setVisible(!sentence.isEmpty());
    setRole(m_report, isAlarming ? "error" : "");
}

QAction* LanesView::addCommand(const char* name, const char* title, const QKeySequence& key, const char* tip,
                               std::function<void()> command) {
    auto* action = new QAction(name != nullptr ? themedIcon(name, &Theme::accent) : QIcon(), title, this);
    action->setObjectName(name);
    action->setShortcut(key);
    action->setToolTip(QString("%1: %2 (%3)").arg(action->iconText(), tip, key.toString()));
    connect(action, &QAction::triggered, this, std::move(command));
    m_runActions << action;
    return action;
}

void LanesView::addMotions(QToolBar& tools) {
    for (const MotionAction& it : kMotionActions) {
        if (it.motion == Motion::ReverseContinue) m_runActions << tools.addSeparator();
        QAction* action = addCommand(it.name, it.title, QKeySequence(it.key), it.tip,
                                     [this, motion = it.motion] { m_debugger.resume(motion); });
        m_motions.emplace_back(action, it.motion);
        if (it.name != nullptr) tools.addAction(action);
        if (it.motion == Motion::Continue)
            tools.addAction(m_interrupt =
                                addCommand("interrupt", "I&nterrupt", Qt::Key_F6, "Stop the running kernel",
                                           [this] { m_debugger.interrupt(); }));
    }
    tools.addAction(m_restart =
                        addCommand("restart", "&Restart", QKeySequence("Shift+F5"),
                                   "Go back to the start of the launch", [this] { m_debugger.restart(); }));
}

QToolBar* LanesView::makeControls() {
    QToolBar* tools = makeToolRow();
    addMotions(*tools);
    m_wave->setObjectName("wave");
    m_wave->setKeyboardTracking(false);
    m_workItem->setObjectName("workItem");
    m_workItem->setPlaceholderText("Work-item");
    m_workItem->setToolTip("Go to a work-item by its place in the whole grid: x, or x,y,z");
    m_workItem->setMaximumWidth(fontMetrics().averageCharWidth() * 14);
    m_waveTitle->setContentsMargins(6, 0, 6, 0);
    m_waveTitle->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    QLabel* badge = plainLabel({}, "badge");
    badge->setObjectName("recompiled");
    badge->setToolTip(
        "The kernel was built again from its OpenCL source, without the optimiser. Its registers and "
        "instructions are not those of the device that was recorded.");
    tools->addSeparator();
    tools->addWidget(m_wave);
    tools->addWidget(m_waveTitle);
    m_recompiled = tools->addWidget(badge);
    tools->addWidget(m_workItem);
    connect(m_wave, &QSpinBox::valueChanged, this, [this](int thread) { m_debugger.selectWave(thread); });
    connect(m_workItem, &QLineEdit::returnPressed, this, &LanesView::goToWorkItem);
    connect(&m_debugger, &LaneDebugger::opened, this, [this, badge] {
        badge->setText("Recompiled for " + displayText(m_debugger.snapshot()->shape.architecture));
        m_recompiled->setVisible(m_debugger.snapshot()->shape.isRecompiled);
    });
    return tools;
}

void LanesView::goToWorkItem() {
    static const QRegularExpression kSeparators(R"([\s,()\[\]]+)");
    const QStringList words = m_workItem->text().split(kSeparators, Qt::SkipEmptyParts);
    std::array<std::uint32_t, 3> position{};
    bool isValid = !words.isEmpty() && words.size() <= std::ssize(position);
    for (qsizetype axis = 0; isValid && axis < words.size(); ++axis)
        position[axis] = words[axis].toUInt(&isValid);
    isValid ? m_debugger.selectWorkItem({position[0], position[1], position[2]})
            : report(QString("'%1' is no work-item; give x, or x,y,z.").arg(m_workItem->text()), true);
}

void LanesView::refresh() {
    const std::shared_ptr<const LaneSnapshot>& now = m_debugger.snapshot();
    enableActions();
    if (!now) return;
    m_strip->setLanes(now->wave.lanes, now->lane);
    m_strip->setVisible(!now->wave.isHostThread());
    m_slider->setWave(now->wave, now->lane);
    m_slider->setVisible(!now->shape.isLive);
    m_waveTitle->setText(describeWave(*now));
    showContent();
    // While more commands wait, the controls are ahead of this snapshot.
    if (m_debugger.isBusy()) return;
    const QSignalBlocker blocker(m_wave);
    m_wave->setPrefix(now->shape.isLive ? "Thread " : "Wave ");
    m_wave->setRange(1, clampedToInt(now->shape.waveCount));
    m_wave->setValue(clampedToInt(now->wave.thread));
}

void LanesView::enableActions() {
    const std::shared_ptr<const LaneSnapshot>& now = m_debugger.snapshot();
    const bool running = now && (now->isRunning || (m_debugger.isBusy() && !m_longRun->isActive()));
    const bool isLive = now && now->shape.isLive;
    const bool canGoOn =
        now && (isLive || (now->wave.state != WaveState::Ended && now->wave.state != WaveState::Faulted));
    for (const auto& [action, motion] : std::as_const(m_motions))
        action->setEnabled(!running && (isReverse(motion) ? now && !isLive : canGoOn));
    m_interrupt->setEnabled(running);
    m_restart->setEnabled(now != nullptr);
}

}  // namespace lanescope
