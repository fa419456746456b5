#pragma once

// cl_khr_command_buffer. Each command of a buffer is a node of a graph, which keeps a kernel's arguments as
// they were when it was added or last updated. OpenCL gives one event for a whole buffer, so only that is
// timed.

#include "capture/opencl/enqueue.h"

namespace lanescope::opencl {

template <class T>
struct Counted {
    const T* values;
    cl_uint count;
};

struct CreateCommandBuffer {
    const cl_command_queue* queues;

    void after(Call& call) const;
};

struct RemapCommandBuffer {
    cl_command_buffer_khr original;
    const cl_command_queue* queues;
    Counted<cl_mutable_command_khr> handles;
    const cl_mutable_command_khr* newHandles;

    void after(Call& call) const;
};

struct RetainCommandBuffer {
    cl_command_buffer_khr buffer;

    void after(Call& call) const;
};

struct ReleaseCommandBuffer {
    cl_command_buffer_khr buffer;

    /// Afterwards another thread may have been given the handle.
    void before(Call& call) const;
};

struct AddTransferNode {
    cl_command_buffer_khr buffer;
    Work work;

    void after(Call& call) const;
};

struct AddKernelNode {
    cl_command_buffer_khr buffer;
    cl_kernel kernel;
    NdRange range;
    const cl_mutable_command_khr* handle;

    void after(Call& call) const;
};

struct UpdateNodes {
    cl_command_buffer_khr buffer;
    const cl_uint* types;
    Counted<const void*> changes;

    void after(Call& call) const;
};

/// The same, before version 0.9.2 of cl_khr_command_buffer_mutable_dispatch.
struct UpdateNodesByChain {
    cl_command_buffer_khr buffer;
    const void* chain;

    void after(Call& call) const;
};

struct EnqueueCommandBuffer {
    static constexpr Gate kGate = Gate::Launches;
    cl_command_buffer_khr buffer;
    const cl_command_queue* queues;
    WaitList waitList;
    cl_event*& event;
    Submission submission = {};

    void before(Call& call);
    void after(Call& call) { submission.succeed(call, EventKind::Command); }
    void afterFailure(Call&) { submission.fail(); }
};

}  // namespace lanescope::opencl
