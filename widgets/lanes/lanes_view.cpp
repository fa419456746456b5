#include "widgets/lanes/lanes_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QSpinBox>
#include <QTableView>
#include <QTimer>
#include <QToolBar>
#include <cmath>

#include "core/base/text.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/lanes/code_pane.h"
#include "widgets/lanes/lane_debugger.h"
#include "widgets/lanes/lane_strip.h"
#include "widgets/lanes/register_models.h"

namespace lanescope {
namespace {

enum RunAction { Continue, Interrupt, Step, StepInstruction, Restart };

/// A command that ends sooner than this does not flash the controls.
constexpr int kLongRunMs = 150;
constexpr int kCellPadding = 14;

QString describeWave(const LaneSnapshot& now) {
    const WaveInfo& wave = now.wave;
    QString text = QString("of %1 · work-group (%2,%3,%4), wave %5")
                       .arg(displayText(formatCount(now.shape.waveCount)))
                       .arg(wave.group.x)
                       .arg(wave.group.y)
                       .arg(wave.group.z)
                       .arg(wave.indexInGroup);
    switch (wave.state) {
    case WaveState::Stopped: return text;
    case WaveState::AtBarrier: return text + " · at a barrier";
    case WaveState::Faulted: return text + " · faulted";
    case WaveState::Ended: return text + " · ended";
    }
    return text;
}

int clampedToInt(std::uint64_t number) {
    return static_cast<int>(std::min<std::uint64_t>(number, std::numeric_limits<int>::max()));
}

}  // namespace

LanesView::LanesView(LaneDebugger& debugger)
    : m_debugger(debugger),
      m_wave(new QSpinBox),
      m_waveTitle(new ElidedLabel("dim")),
      m_strip(new LaneStrip),
      m_format(new QComboBox),
      m_laneModel(new LaneTableModel(this)),
      m_laneTable(new QTableView),
      m_scalarModel(new ScalarRegisterModel(this)),
      m_report(plainLabel()),
      m_longRun(new QTimer(this)) {
    auto* splitter = new QSplitter;
    splitter->addWidget(makeRegisterPane());
    splitter->addWidget(new CodePane(debugger));
    splitter->setSizes({1000, 1000});
    m_report->setObjectName("report");
    m_report->setWordWrap(true);
    m_report->setContentsMargins(8, 4, 8, 4);
    m_report->setTextInteractionFlags(Qt::TextSelectableByMouse);
    content()->addWidget(makeControls());
    content()->addWidget(m_strip);
    content()->addWidget(splitter, 1);
    content()->addWidget(m_report);
    m_longRun->setSingleShot(true);
    m_longRun->setInterval(kLongRunMs);

    const auto report = [this](const QString& sentence, LaneDebugger::Tone tone) {
        m_report->setText(sentence);
        m_report->setVisible(!sentence.isEmpty());
        setRole(m_report, tone == LaneDebugger::Tone::Alarming ? "error" : "");
    };
    connect(&debugger, &LaneDebugger::reported, this, report);
    connect(&debugger, &LaneDebugger::unavailable, this, &LanesView::showMessage);
    connect(&debugger, &LaneDebugger::opening, this, [this] { showWaiting("Loading the launch…"); });
    connect(&debugger, &LaneDebugger::snapshotChanged, this, &LanesView::refresh);
    connect(&debugger, &LaneDebugger::busyChanged, this, [this] {
        m_debugger.isBusy() ? m_longRun->start() : m_longRun->stop();
        enableActions();
    });
    connect(m_longRun, &QTimer::timeout, this, [this, report] {
        report("Running… Interrupt (F6) stops it.", LaneDebugger::Tone::Plain);
        enableActions();
    });
    connect(m_strip, &LaneStrip::laneClicked, this, &LanesView::chooseLane);
    applyFormat();
    enableActions();
}

QToolBar* LanesView::makeControls() {
    QToolBar* tools = makeToolRow();
    tools->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    const auto add = [&](const char* name, const char* title, const QKeySequence& key, const char* tip,
                         std::function<void()> command) {
        QAction* action = tools->addAction(themedIcon(name, &Theme::accent), title);
        action->setObjectName(name);
        action->setShortcut(key);
        action->setToolTip(QString("%1 (%2)").arg(tip, key.toString()));
        connect(action, &QAction::triggered, this, std::move(command));
        m_runActions << action;
    };
    add("continue", "&Continue", Qt::Key_F5, "Run to the next breakpoint",
        [this] { m_debugger.resume(Motion::Continue); });
    add("interrupt", "I&nterrupt", Qt::Key_F6, "Stop the running kernel", [this] { m_debugger.interrupt(); });
    add("step", "&Step", Qt::Key_F10, "Run this wave to its next line",
        [this] { m_debugger.resume(Motion::Step); });
    add("step-instruction", "Step &instruction", Qt::Key_F11, "Run one instruction of this wave",
        [this] { m_debugger.resume(Motion::StepInstruction); });
    add("restart", "&Restart", QKeySequence("Shift+F5"), "Go back to the start of the launch",
        [this] { m_debugger.restart(); });

    m_wave->setObjectName("wave");
    m_wave->setPrefix("Wave ");
    m_wave->setKeyboardTracking(false);
    m_waveTitle->setContentsMargins(6, 0, 0, 0);
    m_waveTitle->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    tools->addSeparator();
    tools->addWidget(m_wave);
    tools->addWidget(m_waveTitle);
    connect(m_wave, &QSpinBox::valueChanged, this, [this](int thread) { m_debugger.selectWave(thread); });
    return tools;
}

QWidget* LanesView::makeRegisterPane() {
    m_laneTable->setObjectName("laneTable");
    m_laneTable->setModel(m_laneModel);
    styleTable(m_laneTable);
    m_laneTable->verticalHeader()->show();
    m_laneTable->verticalHeader()->setHighlightSections(false);
    m_laneTable->setCornerButtonEnabled(false);
    auto* scalars = new QTableView;
    scalars->setObjectName("scalarTable");
    scalars->setModel(m_scalarModel);
    styleTable(scalars);
    scalars->setColumnWidth(ScalarRegisterModel::Value,
                            QFontMetrics(monospaceFont()).horizontalAdvance('0') * 22);
    auto* tables = new QStackedWidget;
    tables->addWidget(m_laneTable);
    tables->addWidget(scalars);

    auto* registers = new QComboBox;
    registers->addItems({"Vector registers", "Scalar registers"});
    m_format->setObjectName("format");
    m_format->addItems({"Hex", "Unsigned", "Signed", "Float"});
    m_format->setCurrentIndex(static_cast<int>(NumberFormat::Signed));
    QToolBar* tools = makeToolRow();
    tools->addWidget(registers);
    tools->addWidget(m_format);

    connect(registers, &QComboBox::currentIndexChanged, tables, &QStackedWidget::setCurrentIndex);
    connect(m_format, &QComboBox::currentIndexChanged, this, &LanesView::applyFormat);
    connect(m_laneModel, &QAbstractItemModel::modelReset, this, &LanesView::applyFormat);
    connect(m_laneTable->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) { chooseLane(current.row()); });

    auto* pane = new QWidget;
    auto* column = new QVBoxLayout(pane);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(tools);
    column->addWidget(tables);
    return pane;
}

void LanesView::refresh() {
    const std::shared_ptr<const LaneSnapshot>& now = m_debugger.snapshot();
    m_laneModel->setSnapshot(now);
    m_scalarModel->setSnapshot(now);
    enableActions();
    if (!now) return;
    fitRegisterColumns();
    m_strip->setLanes(now->wave.lanes, now->lane);
    m_waveTitle->setText(describeWave(*now));
    showContent();
    // While more commands wait, the controls are ahead of this snapshot.
    if (m_debugger.isBusy()) return;
    const QSignalBlocker blocker(m_wave);
    m_wave->setRange(1, clampedToInt(now->shape.waveCount));
    m_wave->setValue(clampedToInt(now->wave.thread));
    if (m_laneTable->currentIndex().row() != static_cast<int>(now->lane))
        m_laneTable->selectRow(static_cast<int>(now->lane));
}

void LanesView::enableActions() {
    const std::shared_ptr<const LaneSnapshot>& now = m_debugger.snapshot();
    const bool running = now && m_debugger.isBusy() && !m_longRun->isActive();
    const bool canMove = now && now->wave.state != WaveState::Ended && now->wave.state != WaveState::Faulted;
    for (const RunAction action : {Continue, Step, StepInstruction})
        m_runActions[action]->setEnabled(canMove && !running);
    m_runActions[Interrupt]->setEnabled(running);
    m_runActions[Restart]->setEnabled(now != nullptr);
}

void LanesView::applyFormat() {
    const auto format = static_cast<NumberFormat>(m_format->currentIndex());
    m_laneModel->setFormat(format);
    m_scalarModel->setFormat(format);
    m_laneTable->setColumnWidth(LaneTableModel::State,
                                fontMetrics().horizontalAdvance("inactive") + kCellPadding);
    m_laneTable->setColumnWidth(LaneTableModel::WorkItem,
                                fontMetrics().horizontalAdvance("Work-item") + 2 * kCellPadding);
    fitRegisterColumns();
}

/// A column narrows only by much, since small changes from step to step would move values about.
void LanesView::fitRegisterColumns() {
    const int digit = static_cast<int>(std::ceil(QFontMetricsF(monospaceFont()).horizontalAdvance('0')));
    for (int column = LaneTableModel::FirstRegister; column < m_laneModel->columnCount(); ++column) {
        qsizetype longest = 4;
        for (int row = 0; row < m_laneModel->rowCount(); ++row) {
            longest = std::max(longest, m_laneModel->index(row, column).data().toString().size());
        }
        const int width = static_cast<int>(longest) * digit + kCellPadding;
        const int spare = m_laneTable->columnWidth(column) - width;
        if (spare < 0 || spare > 4 * digit) m_laneTable->setColumnWidth(column, width);
    }
}

void LanesView::chooseLane(int lane) {
    const std::shared_ptr<const LaneSnapshot>& now = m_debugger.snapshot();
    if (!now || lane < 0 || now->wave.state == WaveState::Ended) return;
    const auto number = static_cast<std::uint32_t>(lane);
    if (number < now->wave.usedLanes && (number != now->lane || m_debugger.isBusy()))
        m_debugger.selectLane(number);
}

}  // namespace lanescope
