#pragma once

// A launch that can go back in time. It logs which wave ran for how long, and keeps checkpoints: many of the
// recent past and few of the distant one. Any moment is reached from the checkpoint before it by running the
// log again, so a step back costs about as much as its distance, and memory stays bounded.

#include <deque>
#include <memory>
#include <stop_token>

#include "core/lanes/saved_pages.h"
#include "core/lanes/wave_table.h"
#include "core/replay/launch_run.h"

namespace lanescope::lanes {

/// A moment: the number of instructions that all waves together have executed.
using Tick = std::uint64_t;

class Timeline : private interpreter::WriteJournal {
public:
    /// Borrows the launch. Throws Error if that cannot start.
    explicit Timeline(const replaying::PreparedLaunch& prepared);

    /// rewind() may replace these, and every wave.
    replaying::LaunchRun& launch() const { return m_machine->launch; }
    WaveTable& waves() const { return m_machine->waves; }

    Tick now() const { return m_now; }
    /// The same for an observer, in the middle of a run of this wave.
    Tick nowWithin(const interpreter::Wave& wave) const { return m_now + wave.executed - m_executedBefore; }
    /// It is 0 until the log has been cut short.
    Tick earliest() const { return m_earliest; }

    /// As Executor::run. What lay ahead in the log is forgotten.
    interpreter::StopReason run(interpreter::Executor& executor, interpreter::WorkGroup& group,
                                WavePosition position, std::uint64_t limit,
                                std::span<const std::uint64_t> breakpoints);

    // These throw Cancelled, and are then at some moment of the log.

    /// To any moment of the log. It also undoes a fault.
    void rewind(Tick target, const std::stop_token& stop);
    /// Forwards along the log.
    void play(Tick target, interpreter::Observer* observer, const std::stop_token& stop);

    /// The end of the wave's last instruction up to that moment, if the log has one.
    std::optional<Tick> lastActivity(WavePosition position, Tick before) const;
    /// Just before the wave executed that step, if the log has it.
    std::optional<Tick> tickOfStep(WavePosition position, std::uint64_t step) const;

private:
    struct Machine {
        Machine(const replaying::PreparedLaunch& prepared, interpreter::WriteJournal* journal)
            : launch(prepared, nullptr, journal), waves(launch.dispatch()) {}

        replaying::LaunchRun launch;
        WaveTable waves;
    };

    /// One wave's run, from the end of the turn before.
    struct Turn {
        Tick end = 0;
        WavePosition position;
        /// Wave::executed at its end.
        std::uint64_t executed = 0;
    };

    struct Checkpoint {
        Tick tick = 0;
        WaveTable::State waves;
        replaying::LaunchRun::State launch;
        std::uint64_t waveBytes = 0;
        /// Those written before the next checkpoint.
        SavedPages pages;
    };

    void beforeWrite(std::span<std::byte> bytes) override;
    void startOver();
    void takeCheckpoint();
    void checkpointIfDue();
    void dropLeastUsefulCheckpoint();
    void forgetFuture();
    void log(WavePosition position, const interpreter::Wave& wave);
    /// The turn that holds the instruction after that moment.
    std::deque<Turn>::const_iterator turnAfter(Tick tick) const;
    Tick startOf(const std::deque<Turn>::const_iterator& turn) const;

    const replaying::PreparedLaunch& m_prepared;
    std::deque<Checkpoint> m_checkpoints;
    std::unique_ptr<Machine> m_machine;
    std::deque<Turn> m_turns;
    Tick m_now = 0;
    Tick m_earliest = 0;
    std::uint64_t m_executedBefore = 0;
};

}  // namespace lanescope::lanes
