#include "capture/opencl/events.h"

#include "capture/guest/process.h"
#include "capture/opencl/query.h"
#include "capture/opencl/queues.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl {
namespace {

using Effort = RunningCommands::Effort;

/// Null for a user event.
Queue* queueOf(cl_event event) {
    cl_command_queue queue =
        query<cl_command_queue>(real::clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE).value_or(nullptr);
    return queue ? knownQueue(queue) : nullptr;
}

void collectAfterEvent(cl_event event) {
    guest::carefully([&] {
        if (Queue* queue = queueOf(event)) collectAfterWait(*queue);
    });
}

}  // namespace

void collectAfterWait(Queue& queue) {
    if (queue.waitsForOthers.load(std::memory_order_relaxed)) {
        RunningCommands::collectEverywhere(Effort::AfterWait);
    } else {
        queue.running.collect(Effort::AfterWait);
    }
}

void collectBeforeCallback(cl_event event, Route route) {
    const RouteScope scope(route);
    collectAfterEvent(event);
}

void Finish::before(Call&) const {
    if (Queue* known = knownQueue(queue)) known->running.collectIfMany(queue);
}

void Finish::after(Call&) const {
    if (Queue* known = knownQueue(queue)) collectAfterWait(*known);
}

void WaitForEvents::after(Call&) const {
    const Queue* last = nullptr;
    for (cl_event event : std::span(events, count)) {
        Queue* queue = queueOf(event);
        if (queue && queue != std::exchange(last, queue)) collectAfterWait(*queue);
    }
}

void WaitForEvents::afterFailure(Call& call) const {
    if (call.status() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) after(call);
}

void ReleaseFinishedEvents::before(Call&) const {
    if (needed) RunningCommands::collectEverywhere(Effort::AfterWait);
}

void ReleaseQueue::before(Call&) const {
    if (Queue* known = knownQueue(queue)) known->running.collect(Effort::AfterWait);
}

cl_int getEventInfo(cl_event event, cl_event_info name, size_t room, void* value, size_t* size) {
    if (!Call::current()) return real::clGetEventInfo(event, name, room, value, size);
    if (Queue* queue = name == CL_EVENT_REFERENCE_COUNT ? queueOf(event) : nullptr)
        return queue->running.countReferences(event, room, value, size);
    const cl_int status = real::clGetEventInfo(event, name, room, value, size);
    const bool toldStatus = status == CL_SUCCESS && value && name == CL_EVENT_COMMAND_EXECUTION_STATUS;
    if (toldStatus && guest::valueAt<cl_int>(value) <= CL_COMPLETE) collectAfterEvent(event);
    return status;
}

cl_int getProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void* value, size_t* size) {
    const Queue* queue = isAnyProfilingHidden() ? queueOf(event) : nullptr;
    if (queue && queue->hidesProfiling) return CL_PROFILING_INFO_NOT_AVAILABLE;
    return real::clGetEventProfilingInfo(event, name, room, value, size);
}

}  // namespace lanescope::opencl
