#pragma once

// Uses after free and leaks, from the calls and launches of a sweep.

#include "core/arguments/arguments.h"
#include "core/buffers/memory_sweep.h"
#include "core/checks/results.h"

namespace lanescope::checks {

class Lifetimes {
public:
    /// It borrows all of them.
    Lifetimes(const Trace& trace, const MemorySweep& sweep, const ArgumentReader& reader,
              const CheckOptions& options, Results& results)
        : m_trace(trace), m_sweep(sweep), m_reader(reader), m_options(options), m_results(results) {}

    void add(const MemoryTransfer& transfer);
    void add(std::uint64_t number, const Launch& launch);
    void finish();

private:
    bool mayHoldFreed(TrackId process, ByteView arguments) const;

    const Trace& m_trace;
    const MemorySweep& m_sweep;
    const ArgumentReader& m_reader;
    const CheckOptions& m_options;
    Results& m_results;
    /// The last launch that was given each allocation, by its position.
    std::map<std::size_t, std::uint64_t> m_lastUses;
};

/// "device allocation 3 (4.00 KiB), which was freed 12.0 µs earlier".
std::string describeFreed(const AllocationLifetime& freed, Time now);

/// The key under which Results joins what one kernel does with one freed allocation.
std::string keyOfUseAfterFree(const std::string& kernel, std::size_t allocation);

/// With --backtrace, the host's line that made the launch.
std::optional<SourceLocation> callSiteOf(const Trace& trace, const Launch& launch);

}  // namespace lanescope::checks
