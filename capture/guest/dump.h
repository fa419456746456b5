#pragma once

// Saves the memory that a launch can reach, before and after it. This is a slow path: it waits until the
// devices are idle, copies through the runtime, and streams to the spool. The gate (dump_gate.h) is held
// throughout, so there is one dump at a time. Every wait has a limit, since the work that it waits for may be
// waiting for us.
//
// These functions concern the launch that `call` stored and announced last.

#include "capture/guest/call.h"
#include "capture/guest/dump_target.h"

namespace lanescope::guest {

/// Whether --dump chooses this kernel. It is slow, so keep the answer.
bool matchesDumpPattern(const std::string& mangledName);
/// Such a kernel waits for other processes, so a dump would hold them all up.
bool isCollective(std::string_view mangledName);

/// Whether --launches chooses the launch. The call must have begun with Gate::Launches.
bool isChosenForDump(const Call& call);

/// The same for a graph's kernels, before they are announced. Each has whether it matches the pattern.
bool isAnyChosenForDump(const Call& call, const std::vector<bool>& kernels);

/// `because` follows "This launch was not dumped because".
void skipDump(const Call& call, std::string_view because);

/// Saves the fixed regions, the allocations (memory_map.h) that `arguments` point into, and all that those
/// point into; with --dump-on-nan, only if the launch then makes a NaN. `kernel` is the number of its
/// KernelRecord.
void dumpBefore(Call& call, std::uint32_t kernel, ByteView arguments, std::unique_ptr<DumpTarget> target);
/// These two do nothing unless dumpBefore() saved something for this call.
void dumpAfter(const Call& call);
void cancelDump(const Call& call);

/// Says that queued work waits for something that the host may do only later, so the next wait is short.
void noteWaitForHost();

}  // namespace lanescope::guest
