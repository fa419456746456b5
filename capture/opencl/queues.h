#pragma once

// Every queue gets profiling, which is hidden from a program that did not ask for it.

#include <atomic>
#include <optional>
#include <vector>

#include "capture/guest/call.h"
#include "capture/guest/thread_cache.h"
#include "capture/opencl/routes.h"
#include "capture/opencl/running_commands.h"

namespace lanescope::opencl {

using guest::Call;
using QueueProperties = std::vector<cl_queue_properties>;

/// It outlives the program's last release, as events do, and then serves the next queue with this handle.
struct Queue : guest::Cached {
    cl_device_id deviceHandle = nullptr;
    std::uint32_t ordinal = 0;
    std::atomic<std::uint32_t> stream = 0;
    std::atomic<bool> hidesProfiling = false;
    /// Some command has waited for an event, so other queues may have finished work when this one has.
    std::atomic<bool> waitsForOthers = false;
    /// The list that the program gave, if the runtime got another.
    std::optional<QueueProperties> askedProperties;
    RunningCommands running;
};

bool isTiming();

/// Null unless the recorder has met it.
Queue* knownQueue(cl_command_queue handle);
/// With its stream defined. Null if it is invalid.
Queue* queueForWork(cl_command_queue handle);
bool isAnyProfilingHidden();

struct CreateQueue {
    cl_command_queue_properties& properties;
    bool added = false;

    void before(Call& call);
    void after(Call& call) const;
};

struct CreateQueueFromList {
    const cl_queue_properties*& properties;
    std::optional<QueueProperties> asked = {};
    QueueProperties given = {};

    void before(Call& call);
    void after(Call& call);
};

cl_int getQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t room, void* value,
                    size_t* size);
cl_int setQueueProperty(cl_command_queue handle, cl_command_queue_properties properties, cl_bool enable,
                        cl_command_queue_properties* old);

}  // namespace lanescope::opencl
