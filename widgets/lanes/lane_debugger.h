#pragma once

// The lane session of the selected launch, as the lane views and the console see it.
//
// A session belongs to one thread, and running it can take for ever, so it lives on a background job.
// Commands queue up there in order, and after each the job copies what the views show into a LaneSnapshot.
// Selecting another launch cancels them all.

#include <QObject>
#include <functional>
#include <memory>
#include <optional>

#include "core/lanes/lane_session.h"
#include "widgets/common/selection.h"

namespace lanescope {

class BackgroundJob;
class TraceContext;

/// The selected wave between two commands.
struct LaneSnapshot {
    LaunchShape shape;
    WaveInfo wave;
    std::uint32_t lane = 0;
    std::vector<Register> registers;
    /// As they were before the wave last moved. Empty if it has not moved since it was selected.
    std::vector<Register> previousRegisters;
    /// The last file that the wave was in, and its text. Null without line information.
    std::string sourceFile;
    std::shared_ptr<const SourceText> source;
    std::shared_ptr<const std::vector<DisassemblyLine>> disassembly;
    std::vector<Breakpoint> breakpoints;
};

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

    /// Null until a launch is open.
    const std::shared_ptr<const LaneSnapshot>& snapshot() const { return m_snapshot; }
    bool isBusy() const;

    void resume(Motion motion);
    void interrupt();
    void restart();
    /// Selects the launch, and runs it from its start until the lane reaches the line.
    void runTo(const Place& place);
    void selectWave(ThreadNumber thread);
    void selectLane(std::uint32_t lane);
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
    class Engine;
    struct Outcome;
    using Command = std::function<Outcome(Engine&, const std::stop_token&)>;

    void followSelection();
    void explainAbsence();
    void open(std::uint64_t launch);
    void close();
    void run(Command command);
    void publish(const std::shared_ptr<const LaneSnapshot>& snapshot, const Outcome& outcome);

    TraceContext& m_context;
    BackgroundJob* m_job;
    /// Only tasks look inside it.
    std::shared_ptr<Engine> m_engine;
    std::shared_ptr<const LaneSnapshot> m_snapshot;
    std::optional<Selection::LaunchKey> m_launch;
    /// It waits for its launch to be selected.
    std::optional<Place> m_wanted;
};

}  // namespace lanescope
