#pragma once

#include <deque>
#include <functional>
#include <map>

#include "capture/collectives/library.h"

namespace lanescope::collectives {

/// The streams, memory and timers of one rank's replay, on the thread's current device. All of it throws
/// Error.
class RankDevice {
public:
    /// `memory` is by stream.
    RankDevice(const runtimes::Runtime& runtime, const std::vector<std::uint64_t>& memory);

    Handle stream(std::size_t index) const { return m_streams[index].get(); }
    std::byte* memory(std::size_t index) const { return static_cast<std::byte*>(m_memory[index].get()); }

    /// Times what `submit` puts on the stream, without waiting for it. `seconds` is added to later.
    void time(std::size_t stream, double& seconds, const std::function<void()>& submit);
    /// The library runs a communicator's operations in order, whatever their streams. These two make that
    /// wait come before the timer starts. Call them around time(), for a communicator that has several
    /// streams.
    void waitForCommunicator(std::uint32_t communicator, std::size_t stream) const;
    void releaseCommunicator(std::uint32_t communicator, std::size_t stream);

    /// Waits for the oldest work that was timed. False if there is none.
    bool finishOldest();

private:
    using Owned = std::unique_ptr<void, int (*)(Handle)>;
    struct Timer {
        Owned start;
        Owned end;
        double* seconds = nullptr;
    };

    template <typename Argument>
    Owned make(runtimes::Runtime::Name create, runtimes::Runtime::Name destroy, Argument argument) const;

    Owned makeEvent() const;
    void record(const Owned& event, std::size_t stream) const;

    const runtimes::Runtime& m_runtime;
    std::vector<Owned> m_memory;
    std::vector<Owned> m_streams;
    /// By communicator, the end of its last operation.
    std::map<std::uint32_t, Owned> m_releases;
    std::deque<Timer> m_running;
    std::vector<Timer> m_spare;
};

}  // namespace lanescope::collectives
