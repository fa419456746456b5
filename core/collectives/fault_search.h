#pragma once

// What the searches for each kind of fault share.

#include <set>

#include "core/base/progress.h"
#include "core/collectives/faults.h"

namespace lanescope::collectives {

class FaultSearch {
public:
    FaultSearch(const Trace& searched, const Job& ofJob, const Progress& progress);

    /// False once there are so many that more would only be counted.
    bool hasRoom();
    /// `doubt`, if not empty, is a sentence that makes it a note. Returns its index.
    std::size_t add(Fault fault, std::string_view doubt);
    /// Why the calls of a communicator may have been matched wrongly. Empty if there is no reason.
    std::string_view doubtAbout(std::uint32_t communicator) const { return m_doubts[communicator]; }
    /// "Rank 2 (process 4411 on node7)".
    std::string introduce(std::uint32_t rank) const;
    Faults finish();

    const Trace& trace;
    const Job& job;
    /// Throws Cancelled.
    void checkStop() const { m_progress.reach(0.0); }
    /// By communicator, in the order of their numbers.
    std::vector<std::vector<std::uint32_t>> collectives;
    /// The communicators where a rank has left out or added a call, so that all later ones are shifted.
    std::set<std::uint32_t> shifted;
    Faults faults;

private:
    Progress m_progress;
    std::vector<std::string_view> m_doubts;
    std::uint64_t m_leftOut = 0;
};

// In disagreements.cpp, absences.cpp and deadlock.cpp. They run in this order.
void findDisagreements(FaultSearch& search);
void findAbsences(FaultSearch& search);
void findDeadlock(FaultSearch& search);

}  // namespace lanescope::collectives
