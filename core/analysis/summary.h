#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/trace/trace.h"

namespace lanescope {

/// The figures of `lanescope summary`.
struct Summary {
    struct NamedTotal {
        std::string name;
        std::uint64_t count = 0;
        Time totalNs = 0;
    };

    /// With the untimed ones.
    std::uint64_t kernels = 0;
    Time kernelNs = 0;
    std::uint64_t copies = 0;
    Time copyNs = 0;
    std::uint64_t copiedBytes = 0;
    std::uint64_t fills = 0;
    /// Other device work, such as maps and barriers.
    std::uint64_t commands = 0;
    std::uint64_t markers = 0;
    std::uint64_t operators = 0;
    /// Events of an imported file that have no known meaning.
    std::uint64_t others = 0;
    /// The times when recording was off, summed over the processes.
    std::uint64_t pauses = 0;
    Time pausedNs = 0;
    std::uint64_t apiCalls = 0;
    std::uint64_t failedCalls = 0;
    std::uint64_t processes = 0;
    /// The union of device work.
    Time busyNs = 0;
    Time spanNs = 0;
    /// The sum of CaptureInfo::losses.
    std::uint64_t lost = 0;
    /// Device work without usable times.
    std::uint64_t untimed = 0;
    /// "exit 0", "signal 9" or "unknown".
    std::string ended;
    std::map<std::string, std::uint64_t> calls;
    /// The most time first.
    std::vector<NamedTotal> byKernel;
    std::vector<NamedTotal> byMarker;
    /// Trace::warnings(), and one for each kind of loss.
    std::vector<std::string> warnings;
};

/// Reads stored totals only, so its cost does not grow with the number of events.
Summary summarize(const Trace& trace);

}  // namespace lanescope
