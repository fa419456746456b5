#pragma once

// The calls by which a program waits for its work or asks about it. Whatever it can know to be finished has
// its times stored, and our references are gone before it could notice them.

#include "capture/guest/call.h"
#include "capture/opencl/routes.h"

namespace lanescope::opencl {

using guest::Call;
struct Queue;

void collectAfterWait(Queue& queue);
void collectBeforeCallback(cl_event event, Route route);

struct Finish {
    cl_command_queue queue;

    /// What has finished by now is collected while the device does the rest.
    void before(Call& call) const;
    void after(Call& call) const;
};

struct WaitForEvents {
    cl_uint count;
    const cl_event* events;

    void after(Call& call) const;
    void afterFailure(Call& call) const;
};

/// An event can keep its queue, its context and its memory alive.
struct ReleaseFinishedEvents {
    bool needed = true;

    void before(Call& call) const;
};

struct ReleaseQueue {
    cl_command_queue queue;

    void before(Call& call) const;
};

cl_int getEventInfo(cl_event event, cl_event_info name, size_t room, void* value, size_t* size);
cl_int getProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void* value, size_t* size);

}  // namespace lanescope::opencl
