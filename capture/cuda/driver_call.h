#pragma once

// All device work passes through the driver, also that of the runtime. So launches, copies and graphs are
// watched there alone, and belong to whichever call of the program's they are made in.

#include <cuda.h>
#include <cupti_callbacks.h>

#include <vector>

#include "capture/guest/call.h"

namespace lanescope::cuda {

struct DriverCall {
    /// The program's call. Null unless that is being recorded.
    guest::Call* recorded;
    const CUpti_CallbackData& data;
    bool perThreadStream;

    template <class Arguments>
    const Arguments& arguments() const {
        return *static_cast<const Arguments*>(data.functionParams);
    }

    /// At its entry, the driver takes a change to these for the program's own word.
    template <class Arguments>
    Arguments& argumentsToChange() const {
        return const_cast<Arguments&>(arguments<Arguments>());
    }

    /// Only at its exit.
    CUresult result() const { return *static_cast<const CUresult*>(data.functionReturnValue); }

    /// The handle by which the recorder's own calls reach the stream that this call means.
    CUstream stream(CUstream handle) const {
        return !handle && perThreadStream ? CU_STREAM_PER_THREAD : handle;
    }
};

/// What one of the driver's functions means beyond its arguments.
struct DriverHook {
    CUpti_CallbackId function = 0;
    void (*enter)(const DriverCall& call) = nullptr;
    void (*exit)(const DriverCall& call) = nullptr;
};

using DriverHooks = std::vector<DriverHook>;

}  // namespace lanescope::cuda
