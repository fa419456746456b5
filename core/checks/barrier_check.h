#pragma once

// Finds barriers that only some work-items of a work-group reach.
//
// OpenCL forbids that outright. In HIP, work-items that return early count as having arrived, and programs
// rely on it. So there it is a fault only if those that skipped the barrier go on to the code behind it.

#include <unordered_map>

#include "core/checks/reporter.h"

namespace lanescope::checks {

class BarrierCheck final : public Check {
public:
    explicit BarrierCheck(Reporter& reporter) : m_reporter(reporter) {}

    void beginGroup(const Step& step) override;
    void beforeInstruction(const Step& step) override;
    void beforeAccess(const Step& step, const MemoryAccess& access) override;
    void endGroup(const Step& step) override;

private:
    struct WaveState {
        std::uint64_t barriers = 0;
        /// The lanes that have missed a barrier, and the first such barrier.
        LaneMask absent = 0;
        Site missed = 0;
        /// Its accesses to the LDS and global memory since its last barrier.
        std::vector<Site> accesses;
    };

    struct GroupState {
        std::vector<WaveState> waves;
        /// The latest barrier's number, from 1, and the first wave at it.
        std::uint64_t barriers = 0;
        Place barrier;
        /// How many barriers lay before each access when each wave first made it.
        std::unordered_map<std::uint64_t, std::uint64_t> firstSeen;
        /// For each count of barriers at which some wave ended, the barrier that it thereby missed.
        std::map<std::uint64_t, Site> missed;
    };

    void report(const Place& absent, Site barrier, std::string_view what);

    Reporter& m_reporter;
    PerGroup<GroupState> m_groups;
};

}  // namespace lanescope::checks
