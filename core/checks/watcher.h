#pragma once

// The one observer of a checked run. It works out what all checks need to know of each instruction, and shows
// that to each check that is on.

#include <map>
#include <memory>

#include "core/checks/instruction_role.h"
#include "core/interpreter/host_vectors.h"
#include "core/interpreter/op.h"
#include "core/interpreter/work_group.h"
#include "core/replay/prepared_launch.h"

namespace lanescope::checks {

using interpreter::LaneMask;
using interpreter::MemoryAccess;
using Space = MemoryAccess::Space;

/// An instruction, with the calls that led to it. It counts from 1.
using Site = std::uint32_t;

/// One lane at one instruction.
struct Place {
    Site site = 0;
    std::uint32_t group = 0;
    std::uint8_t wave = 0;
    std::uint8_t lane = 0;
};

struct Location {
    Space space = Space::Global;
    std::uint64_t address = 0;
};

class Watcher;

/// The instruction that is being run.
struct Step {
    Watcher* watcher = nullptr;
    const interpreter::WorkGroup* group = nullptr;
    const interpreter::Wave* wave = nullptr;
    const interpreter::Op* op = nullptr;
    InstructionRole role;
    /// As they were before it.
    std::uint64_t pc = 0;
    LaneMask exec = 0;
    /// The work-group's number in the grid, and a small number that no other one has while it runs.
    std::uint32_t groupNumber = 0;
    std::uint32_t slot = 0;

    /// Not after a call or a return.
    Place place(unsigned lane) const;
};

class Check {
public:
    virtual ~Check() = default;
    virtual void beginGroup(const Step& /*step*/) {}
    virtual void beforeInstruction(const Step& /*step*/) {}
    virtual void beforeAccess(const Step& /*step*/, const MemoryAccess& /*access*/) {}
    virtual void afterInstruction(const Step& /*step*/) {}
    virtual void endGroup(const Step& /*step*/) {}
};

/// What a check keeps for each work-group that is running.
template <class State>
class PerGroup {
public:
    State& operator[](const Step& step) {
        if (step.slot >= m_states.size()) m_states.resize(step.slot + 1);
        return m_states[step.slot];
    }

private:
    std::vector<State> m_states;
};

class Watcher final : public interpreter::Observer {
public:
    /// It borrows the launch.
    explicit Watcher(const replaying::PreparedLaunch& prepared);

    /// Call these before the run. Both must outlive it.
    void add(Check& check) { m_checks.push_back(&check); }
    void watch(const interpreter::Dispatch& dispatch) { m_dispatch = &dispatch; }

    const replaying::PreparedLaunch& prepared() const { return m_prepared; }
    const interpreter::Dispatch& dispatch() const { return *m_dispatch; }
    /// The saved region that holds an address, by its index. Memory of the runtime's own has none.
    std::optional<std::size_t> regionAt(std::uint64_t address);

    Site siteOf(std::uint64_t pc, const std::vector<std::uint64_t>& callStack);
    /// The return addresses, and then the instruction's.
    const std::vector<std::uint64_t>& addressesOf(Site site) const { return *m_sites.at(site - 1); }
    isa::Instruction instructionAt(std::uint64_t pc) const;

    void beforeInstruction(const interpreter::WorkGroup& group, const interpreter::Wave& wave,
                           const interpreter::Op& op) override;
    void beforeAccess(const MemoryAccess& access) override;
    void afterInstruction() override;

private:
    friend struct Step;

    struct Known {
        InstructionRole role;
        /// Of a dual-issue instruction.
        InstructionRole secondRole;
        bool isDecoded = false;
        /// For the calls that last led to it.
        Site site = 0;
    };

    Known& knownAt(std::uint64_t pc);

    const replaying::PreparedLaunch& m_prepared;
    const interpreter::Dispatch* m_dispatch = nullptr;
    std::vector<Check*> m_checks;
    Step m_step{this};
    interpreter::Op m_indexed;
    /// For each word of the code, in pages.
    std::vector<std::unique_ptr<std::array<Known, 1024>>> m_code;
    std::map<std::vector<std::uint64_t>, Site> m_siteIds;
    std::vector<const std::vector<std::uint64_t>*> m_sites;
    std::map<const interpreter::WorkGroup*, std::pair<std::uint32_t, std::uint32_t>> m_running;
    std::vector<std::uint32_t> m_freeSlots;
    /// By their ends. Of views that overlap, any stands for all.
    std::map<std::uint64_t, std::size_t> m_regions;
    std::size_t m_lastRegion = 0;
};

}  // namespace lanescope::checks
