#pragma once

// The hooks of the calls that give a queue a command.

#include <span>

#include "capture/guest/call.h"
#include "capture/opencl/queues.h"
#include "capture/opencl/work.h"

namespace lanescope::opencl {

using guest::Gate;

struct WaitList {
    const cl_event* events = nullptr;
    cl_uint count = 0;
};

/// Sees that a command has an event, and that its times are collected.
class Submission {
public:
    /// `event` is the call's parameter. Null if the queue is invalid.
    Queue* prepare(const Call& call, cl_command_queue queue, bool waits, cl_event*& event);
    /// For a command whose own start may be that of its last part.
    void openWithMarker(const WaitList& waitList);
    void succeed(Call& call, EventKind kind);
    void fail();

    Queue* queue() const { return m_queue; }
    /// Between the call and succeed(), after which another thread may release it. Null if there is none.
    cl_event event() const { return m_event ? *m_event : nullptr; }

private:
    Queue* m_queue = nullptr;
    /// Where the runtime stores it: in the program's variable, or else in m_command.
    cl_event* m_event = nullptr;
    Command m_command;
};

struct Enqueue {
    static constexpr Gate kGate = Gate::TouchesMemory;
    cl_command_queue queue;
    cl_uint waitCount;
    cl_event*& event;
    Work work;
    cl_bool blocking = CL_FALSE;
    Submission submission = {};

    void before(Call& call);
    void after(Call& call);
    void afterFailure(Call& call) const;
};

struct EnqueueKernel {
    static constexpr Gate kGate = Gate::Launches;
    cl_command_queue queue;
    cl_kernel kernel;
    NdRange range;
    WaitList waitList;
    cl_event*& event;
    Submission submission = {};

    void before(Call& call);
    void after(Call& call);
    void afterFailure(Call& call);
};

/// OpenCL 1.1's marker, which fails without an event.
struct EnqueueOldMarker {
    EnqueueOldMarker(cl_command_queue queue, cl_event*& event) : marker{queue, 0, event, named("Marker")} {}

    void before(Call& call) {
        if (marker.event) marker.before(call);
    }
    void after(Call& call) { marker.after(call); }

    Enqueue marker;
};

/// OpenCL 1.1's barriers have no event, so a marker behind them gives their times.
struct EnqueueOldBarrier {
    cl_command_queue queue;
    cl_uint waitCount = 0;

    void after(Call& call) const;
};

}  // namespace lanescope::opencl
