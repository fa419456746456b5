#pragma once

// Checks each dumped launch: its recorded output, and then a run on the interpreter with the checks that are
// on.

#include <set>

#include "core/buffers/dumped_launch.h"
#include "core/checks/results.h"
#include "core/checks/written_memory.h"

namespace lanescope::checks {

class LaunchChecker {
public:
    struct Context {
        std::shared_ptr<const Trace> trace;
        const MemorySweep& sweep;
        const ArgumentReader& reader;
        WrittenMemory& written;
        const CheckOptions& options;
        Results& results;
        std::stop_token stop;
    };

    explicit LaunchChecker(const Context& context)
        : m_in(context), m_types(context.trace->info(), context.options.types) {}

    /// Call it for every launch, as the sweep reaches it. Throws Cancelled.
    void check(std::uint64_t number, const Launch& launch);

private:
    class Run;

    /// Whether all that it wrote is known to WrittenMemory.
    bool checkDumped(std::uint64_t number, TrackId process);

    Context m_in;
    NamedTypes m_types;
    /// The processes whose first NaN has been found. All later ones may stem from that.
    std::set<TrackId> m_offenders;
};

}  // namespace lanescope::checks
