#pragma once

// Joins what a launch's recorded memory says of NaNs and infinities to what a run on the interpreter says.

#include "core/checks/nan_check.h"
#include "core/checks/reporter.h"
#include "core/replay/launch_run.h"

namespace lanescope::checks {

class NanFinder {
public:
    /// Scans the recorded output. It borrows the first two. Throws Error and Cancelled.
    NanFinder(const DumpedLaunch& dumped, Results& results, std::stop_token stop);

    /// Finds the instruction, and what the memory alone cannot show: in untyped buffers, or beside given
    /// NaNs.
    void trace(const NanCheck& check, const Reporter& reporter, const replaying::LaunchRun& run);

    /// True if it found an error.
    bool report();

private:
    PieceReader reader() const;
    bool wasGiven(Finiteness kind);
    Finding findingOf(const LaunchBuffer& buffer, const NonFiniteWrite& write) const;

    const DumpedLaunch& m_dumped;
    Results& m_results;
    std::stop_token m_stop;
    /// Those of the buffers whose types are known.
    std::vector<TypedRange> m_ranges;
    std::vector<const LaunchBuffer*> m_buffers;
    /// Without its pointers.
    Bytes m_arguments;
    std::optional<NonFiniteWrite> m_write;
    std::map<Finiteness, bool> m_given;
    std::optional<Finding> m_traced;
    bool m_wasRun = false;
    bool m_changesUntyped = false;
};

}  // namespace lanescope::checks
