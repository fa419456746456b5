#pragma once

// The lane session of the selected launch, as the lane views and the console see it.
//
// A session belongs to one thread, and running it can take for ever, so it lives on a background job.
// Commands queue up there in order, and after each the job copies what the views show into a LaneSnapshot.
// Selecting another launch cancels them all. A live session stays, whatever is selected, until it is ended.

#include <QObject>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "widgets/common/selection.h"
#include "widgets/lanes/lane_snapshot.h"

class QTimer;

namespace lanescope {

class BackgroundJob;
class LaneEngine;
class TraceContext;
struct LiveOptions;

class LaneDebugger : public QObject {
    Q_OBJECT

public:
    enum class Tone { Plain, Alarming };

    struct Place {
        std::uint64_t launch = 0;
        ThreadNumber thread = 1;
        std::uint32_t lane = 0;
        std::optional<SourceLocation> line;
    };

    LaneDebugger(TraceContext& context, QObject* parent);
    ~LaneDebugger() override;

    /// Null until a launch is open.
    const std::shared_ptr<const LaneSnapshot>& snapshot() const { return m_snapshot; }
    bool isBusy() const;
    bool isLive() const { return m_isLive; }

    void openLive(const LiveOptions& options);
    /// It ends a program that it started.
    void endLive();

    void resume(Motion motion);
    void interrupt();
    void restart();
    /// Selects the launch, and runs it from its start until the lane reaches the line.
    void runTo(const Place& place);
    /// From the launch's start, until any wave is there.
    void runToAddress(std::uint64_t pc);
    /// Selects the launch, and does ReplayControl::runToLastWrite() for bytes of one of its dump's regions.
    void runToLastWrite(std::uint64_t launch, std::size_t region, std::uint64_t offset, std::uint64_t size);
    /// Of those that wait, only the last is carried out.
    void goToStep(std::uint64_t step);
    void selectWave(ThreadNumber thread);
    void selectWaveOf(Dim3 group, std::uint32_t index);
    /// By its position in the whole grid.
    void selectWorkItem(Dim3 position);
    void selectLane(std::uint32_t lane);
    void selectFrame(std::uint32_t frame);
    /// Adds a column for it, or removes the one that it has.
    void toggleExpression(const std::string& expression);
    void substitutePath(const std::string& from, const std::string& to);
    /// Takes a file and line, or an address.
    void toggleBreakpoint(const BreakpointRequest& where);
    /// Runs a command of the lane console.
    void execute(const QString& line);
    /// Asks for the words that can finish the last word of `line`.
    void complete(const QString& line);

signals:
    /// There is no session, and there will be none for this selection.
    void unavailable(const QString& title, const QString& advice);
    void opening();
    /// `greeting` is the console's.
    void opened(const QString& greeting);
    void snapshotChanged();
    void busyChanged();
    /// How the last command ended. Empty if there is nothing to say.
    void reported(const QString& sentence, lanescope::LaneDebugger::Tone tone);
    /// Whole lines from the console or from the kernel.
    void printed(const QString& text, lanescope::LaneDebugger::Tone tone);
    void commandFailed(const QString& message);
    void completed(const QString& line, const QStringList& words);

private:
    static constexpr std::uint64_t kNoStep = UINT64_MAX;

    struct Outcome;
    /// A command that waits for its launch to be selected.
    struct Wish {
        std::uint64_t launch = 0;
        std::function<void()> retry;
    };
    using Command = std::function<Outcome(LaneEngine&, const std::stop_token&)>;

    /// Whether the session is that launch's. If not, it selects the launch or says why it cannot.
    bool turnTo(Wish wish);
    void followSelection();
    void explainAbsence();
    void open(std::function<std::unique_ptr<LaneSession>(const std::stop_token&)> opener);
    void openLaunch(std::uint64_t launch);
    void close();
    /// It first interrupts a run in the background.
    void run(Command command);
    void enqueue(Command command);
    void pollConsole();
    void publish(const std::shared_ptr<const LaneSnapshot>& snapshot, const Outcome& outcome);

    TraceContext& m_context;
    BackgroundJob* m_job;
    /// Only tasks look inside it.
    std::shared_ptr<LaneEngine> m_engine;
    std::shared_ptr<const LaneSnapshot> m_snapshot;
    std::optional<Selection::LaunchKey> m_launch;
    std::optional<Wish> m_wanted;
    std::vector<std::string> m_expressions;
    /// The slider's newest wish, which its tasks share.
    std::shared_ptr<std::atomic<std::uint64_t>> m_wantedStep =
        std::make_shared<std::atomic<std::uint64_t>>(kNoStep);
    QTimer* m_poll;
    bool m_isLive = false;
    /// Ends every wait for a live debugger.
    std::stop_source m_abandon;
};

}  // namespace lanescope
