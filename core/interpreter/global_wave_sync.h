#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>

#include "core/interpreter/wave.h"

namespace lanescope::interpreter {

/// The GWS unit: 64 resources, each a barrier or a semaphore, shared by the work-groups of one dispatch.
///
/// A barrier counts arrivals up to the number that each arrival names. Hardware counts down from the value of
/// an earlier ds_gws_init, which the runtime sets to the same number in a kernel of its own; this way a
/// launch can be replayed without that kernel.
class GlobalWaveSync {
public:
    static constexpr unsigned kResources = 64;

    struct Resource {
        std::uint64_t tokens = 0;
        std::uint64_t arrived = 0;
        std::uint64_t round = 0;
    };
    using State = std::array<Resource, kResources>;

    void initialise(unsigned resource, std::uint32_t count);
    void signal(unsigned resource, std::uint32_t count);
    void releaseAll(unsigned resource);

    /// These say whether the wave may go on. If not, it is left AtGridBarrier and must call again.
    bool passBarrier(unsigned resource, std::uint32_t otherWaves, Wave& wave);
    bool passSemaphore(unsigned resource, Wave& wave);

    /// Changes whenever a waiting wave might be able to go on.
    std::uint64_t version() const { return m_version.load(); }

    /// For checkpoints, while no wave runs.
    const State& state() const { return m_resources; }
    void restore(const State& state) { m_resources = state; }

private:
    std::mutex m_mutex;
    State m_resources;
    std::atomic<std::uint64_t> m_version = 0;
};

}  // namespace lanescope::interpreter
