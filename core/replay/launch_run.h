#pragma once

#include <string>

#include <chrono>

#include "core/interpreter/global_wave_sync.h"
#include "core/interpreter/scheduler.h"
#include "core/replay/hostcall.h"
#include "core/replay/prepared_launch.h"
#include "core/replay/runtime_memory.h"

namespace lanescope::replaying {

/// One run of a prepared launch, which must outlive it: its own memory, and a dispatch that has not started.
/// One thread at a time may run the dispatch. Doing so throws Error if the kernel needs the program's help.
class LaunchRun {
public:
    /// All that a run changes, apart from memory and waves.
    struct State {
        HostcallServer::State hostcalls;
        std::uint64_t runtimeMemory = 0;
        std::uint64_t clock = 0;
        interpreter::GlobalWaveSync::State barriers;
    };

    /// Throws Error for a launch that cannot start. A run with a journal is a debugger's, and keeps its
    /// callers' registers.
    explicit LaunchRun(const PreparedLaunch& prepared, interpreter::Observer* observer = nullptr,
                       interpreter::WriteJournal* journal = nullptr);

    State state() const;
    void restore(const State& state);

    const PreparedLaunch& prepared() const { return m_prepared; }
    const interpreter::Dispatch& dispatch() const { return m_dispatch; }
    /// What a region holds now.
    ByteView contents(const PlacedRegion& region) const;

    /// What the kernel has printed since the last call.
    std::string takeOutput() { return m_hostcalls.takeOutput(); }
    bool usedHeap() const { return m_hostcalls.allocated(); }
    bool readClock() const { return m_clock != 0; }

private:
    interpreter::DispatchSettings setUp(bool keepsCallers);
    interpreter::HostHooks hooks(interpreter::Observer* observer, interpreter::WriteJournal* journal);

    const PreparedLaunch& m_prepared;
    Pages m_memory;
    interpreter::AddressMap m_addresses;
    RuntimeMemory m_runtimeMemory;
    HostcallServer m_hostcalls;
    std::uint64_t m_clock = 0;
    interpreter::Dispatch m_dispatch;
};

using Seconds = std::chrono::duration<double>;

struct Outcome {
    std::optional<interpreter::Fault> fault;
    Seconds time{};
};

/// Runs it on this thread. Nothing if that took longer than `limit`. Throws Error and Cancelled.
std::optional<Outcome> runWithin(const LaunchRun& run, interpreter::Order order, std::optional<Seconds> limit,
                                 const std::stop_token& stop, const Progress::Listener& listener = {});

}  // namespace lanescope::replaying
