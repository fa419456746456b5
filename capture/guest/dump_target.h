#pragma once

#include <optional>

#include "capture/guest/scanner.h"

namespace lanescope::guest {

/// What a dump needs from the API of its launch. It lasts from dumpBefore() to dumpAfter() or cancelDump().
/// Its functions may throw Error, with a reason that can follow "because".
class DumpTarget {
public:
    virtual ~DumpTarget() = default;

    /// Waits for all the work that the program has given to this API, by polling. False if time ran out.
    virtual bool waitUntilIdle(Time limit) = 0;

    /// The memory that is saved whatever the arguments point at: a kernel's variables, or objects that it is
    /// given by handle. It is asked for once the devices are idle.
    virtual std::vector<spool::DumpedRegion> fixedRegions() { return {}; }

    /// The allocation around an argument that is in none that the recorder has seen, if the runtime knows
    /// one.
    virtual std::optional<spool::DumpedRegion> regionAround(std::uint64_t /*address*/) {
        return std::nullopt;
    }

    /// Fills the start of `into` from `offset` on, and returns how many bytes it gave; 0 if it failed. An
    /// image is read in order, with room for all the rest of it.
    virtual std::size_t read(const spool::DumpedRegion& region, std::uint64_t offset,
                             std::span<std::byte> into) = 0;

    /// Null if the region is to be looked at on the host.
    virtual Scanner* scannerFor(const spool::DumpedRegion& /*region*/) { return nullptr; }

    /// Its kernels are slow, and are waited for longer.
    virtual bool isEmulated() const { return false; }
    /// Is told true when the launch may go ahead, and false once the wait for it is over.
    virtual void setRunning(bool /*running*/) {}
};

}  // namespace lanescope::guest
