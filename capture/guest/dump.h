#pragma once

// Saves the memory that a launch can reach, before and after it. This is a slow path: it waits until the
// devices are idle, copies through the runtime, and streams to the spool. The gate (dump_gate.h) is held
// throughout, so there is one dump at a time. Every wait has a limit, since the work that it waits for may be
// waiting for us.
//
// These functions concern the launch that `call` stored and announced last.

#include <memory>
#include <optional>

#include "capture/guest/call.h"
#include "core/base/bytes.h"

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

    /// Fills the start of `into` from `offset` on, and returns how many bytes it gave; 0 if it failed. Each
    /// region is read in order. Unless that is the region's end, `into` has room for some megabytes.
    virtual std::size_t read(const spool::DumpedRegion& region, std::uint64_t offset,
                             std::span<std::byte> into) = 0;

    /// Its kernels are slow, and are waited for longer.
    virtual bool isEmulated() const { return false; }
    /// Is told true when the launch may go ahead, and false once the wait for it is over.
    virtual void setRunning(bool /*running*/) {}
};

/// Whether --dump chooses this kernel. It is slow, so keep the answer.
bool matchesDumpPattern(const std::string& mangledName);
/// Such a kernel waits for other processes, so a dump would hold them all up.
bool isCollective(std::string_view mangledName);

/// Whether --launches chooses the launch. The call must have begun with Gate::Launches.
bool isChosenForDump(const Call& call);

/// `because` follows "This launch was not dumped because". `part` picks one of the kernels of a graph
/// launch, from 0.
void skipDump(std::string_view because, std::optional<std::uint32_t> part = {});

/// Saves the fixed regions, the allocations (memory_map.h) that `arguments` point into, and all that those
/// point into. `kernel` is the number of its KernelRecord.
void dumpBefore(Call& call, std::uint32_t kernel, ByteView arguments, std::unique_ptr<DumpTarget> target);
/// These two do nothing unless dumpBefore() saved something for this call.
void dumpAfter(const Call& call);
void cancelDump(const Call& call);

/// Says that queued work waits for something that the host may do only later, so the next wait is short.
void noteWaitForHost();

}  // namespace lanescope::guest
