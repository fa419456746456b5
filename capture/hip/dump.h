#pragma once

// Saves the memory that a launch can reach, before and after it. This is a slow path: it waits until the
// devices are idle, copies through the runtime, and streams to the spool. The gate (dump_gate.h) is held
// throughout, so there is one dump at a time. Every wait has a limit, since the work that it waits for may be
// waiting for us.
//
// These functions concern the launch that `call` stored last.

#include "capture/hip/call.h"
#include "capture/hip/kernels.h"
#include "capture/hip/streams.h"

namespace lanescope::hip {

bool isChosenForDump(const Call& call, const Kernel& kernel);

/// `because` follows "This launch was not dumped because".
void skipDump(std::string_view because);

void dumpBefore(Call& call, const Kernel& kernel, const Stream& stream, ByteView arguments);
/// These two do nothing unless dumpBefore() saved something for this call.
void dumpAfter(const Call& call);
void cancelDump(const Call& call);

}  // namespace lanescope::hip
