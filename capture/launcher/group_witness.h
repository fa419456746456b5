#pragma once

#include <sys/types.h>

#include <cstdint>

#include "core/base/unique_fd.h"

namespace lanescope {

/// Tells a signal that went to our whole process group, as from `timeout` or `kill %1`, from one that went to
/// us alone. The system does not say, so an idle child in the group keeps all that reach it pending.
class GroupWitness {
public:
    GroupWitness() { start(); }
    ~GroupWitness() { stop(); }
    GroupWitness(const GroupWitness&) = delete;
    GroupWitness& operator=(const GroupWitness&) = delete;

    /// Whether the group got `signal` since this was last asked. False if there is no telling.
    bool takeSighting(int signal);

private:
    void start();
    void stop();

    pid_t m_pid = 0;
    /// The child ends when this closes, and so also if we are killed.
    UniqueFd m_lifeline;
    /// A bit for each signal, as in /proc.
    std::uint64_t m_sightings = 0;
};

}  // namespace lanescope
