#pragma once

// Finds two work-items that touch the same bytes with nothing to order them, where the order matters.
//
// Each word remembers its last write and two reads. Barriers order the accesses of a work-group. Between
// work-groups, reading an atomic or a flag orders all that any group did before it last signalled. That errs
// on the side of order, so locks and "last block" sums pass.

#include <unordered_map>

#include "core/checks/reporter.h"

namespace lanescope::checks {

class RaceCheck final : public Check {
public:
    RaceCheck(Reporter& reporter, const replaying::PreparedLaunch& prepared);

    void beginGroup(const Step& step) override;
    void beforeInstruction(const Step& step) override;
    void beforeAccess(const Step& step, const MemoryAccess& access) override;

private:
    enum class Action : std::uint8_t { Read, Write, Atomic, Sum };

    struct Stamp {
        /// Counts the run's accesses from 1.
        std::uint64_t time : 48 = 0;
        std::uint64_t wave : 6 = 0;
        std::uint64_t lane : 6 = 0;
        Action action : 4 = Action::Read;
        Site site = 0;
        std::uint32_t group = 0;
    };

    struct Cell {
        Stamp write;
        Stamp read;
        /// An earlier one, by a work-item as far from that of `read` as any.
        Stamp otherRead;
    };

    /// It has a cell for each word, until an access is to less than that.
    struct Page {
        static constexpr std::uint64_t kSize = 1024;
        std::uint64_t cellSize = 4;
        std::vector<Cell> cells;
    };

    struct GroupState {
        std::vector<Page> lds;
        /// Accesses up to these times come before all that the group does now: its own, and others' that
        /// signalled.
        std::uint64_t barrierTime = 0;
        std::uint64_t horizon = 0;
        bool isAtBarrier = false;
        std::vector<bool> waits;
    };

    /// Null once the shadow of global memory has grown too large.
    Page* pageOf(GroupState& group, Space space, std::uint64_t address);
    void touch(const Step& step, const MemoryAccess& access, GroupState& group, const Stamp& now, Cell& cell,
               std::uint64_t address, std::uint64_t size);
    bool conflicts(const GroupState& group, const Stamp& earlier, const Stamp& now) const;
    void report(const Stamp& earlier, const Stamp& now, Location location);

    Reporter& m_reporter;
    /// OpenCL does not promise that a wave's lanes run in step. A compiler drops the barriers of a single
    /// wave.
    bool m_lanesMayRace;
    /// By region. Nothing races in memory that the launch left as it was.
    std::vector<bool> m_changes;
    std::uint64_t m_time = 0;
    PerGroup<GroupState> m_groups;
    /// When each work-group last gave a signal.
    std::unordered_map<std::uint32_t, std::uint64_t> m_signalled;
    std::unordered_map<std::uint64_t, Page> m_pages;
    std::pair<std::uint64_t, Page*> m_lastPage{};
    std::uint64_t m_cellCount = 0;
};

}  // namespace lanescope::checks
