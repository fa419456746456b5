#pragma once

// The part of the CUDA recorder that follows memory and code, and dumps launches.
//
// It works from the driver's callbacks, since the runtime does all of this through the driver. It needs them
// also inside a runtime call, for an excluded function, and while recording is off; but not for own work.

#include <cuda.h>
#include <cupti_callbacks.h>

#include "capture/guest/call.h"
#include "capture/spool/records.h"

namespace lanescope::cuda::data {

bool wantsDriverCall(CUpti_CallbackId function);
/// At an entry this comes before the call's work is stored, and at an exit after.
void onDriverCall(CUpti_CallbackId function, const CUpti_CallbackData& call);

bool wantsResource(CUpti_CallbackId event);
void onResource(CUpti_CallbackId event, const CUpti_ResourceData& resource);

/// CUPTI keeps a copy of each cubin that it announces. So unless there is a use for them, false once they are
/// many.
bool stillWantsModules();

/// Whether any thread is capturing a stream into a graph. It is cheap.
bool isAnyStreamCapturing();

/// Completes a kernel's record, just before it is stored. `function` may be a CUkernel.
void attachCode(spool::KernelRecord& kernel, CUfunction function);

// These are for a call that holds the gate, and do nothing for a launch that is not to be dumped.

/// At the driver's entry, once the launch is stored and announced. A null `stream` is the legacy one.
void dumpBefore(guest::Call& call, std::uint32_t kernel, CUfunction function, CUstream stream,
                ByteView arguments);
/// At the driver's exit.
void dumpAfter(const guest::Call& call, CUresult launched);

}  // namespace lanescope::cuda::data
