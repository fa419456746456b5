#pragma once

// Looks for faults in a capture: in what it holds, and by running its dumped launches on the interpreter. It
// never runs anything on a real device.

#include <bitset>
#include <chrono>

#include "core/base/progress.h"
#include "core/checks/finding.h"
#include "core/trace/trace.h"

namespace lanescope::checks {

struct CheckOptions {
    /// By Kind.
    std::bitset<kKindCount> kinds = std::bitset<kKindCount>().set();
    /// The launches whose data and code are checked. Both ends are included.
    std::uint64_t firstLaunch = 0;
    std::uint64_t lastLaunch = UINT64_MAX;
    /// Without it, only what the capture itself shows is found.
    bool interprets = true;
    /// For each launch on the interpreter.
    std::chrono::duration<double> timeLimit{60};
    /// As NamedTypes takes them.
    std::vector<std::string> types;

    bool wants(Kind kind) const { return kinds.test(toNumber(kind)); }
};

struct CheckResult {
    /// The errors by launch, and then the notes.
    std::vector<Finding> findings;
    /// What could not be checked and why, a sentence each.
    std::vector<std::string> unchecked;
    /// How many launches had their output read, and how many ran on the interpreter.
    std::uint64_t scanned = 0;
    std::uint64_t interpreted = 0;
    /// How many collective operations were compared, across how many ranks.
    std::uint64_t operations = 0;
    std::uint64_t ranks = 0;

    std::size_t errorCount() const;
};

/// Throws Error and Cancelled.
CheckResult checkCapture(const std::shared_ptr<const Trace>& trace, const CheckOptions& options = {},
                         const Progress& progress = {});

/// "2 errors and 1 note. 50 launches: 50 scanned, 48 interpreted."
std::string summaryOf(const CheckResult& result, const Trace& trace);

}  // namespace lanescope::checks
