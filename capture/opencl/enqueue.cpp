#include "capture/opencl/enqueue.h"

#include "capture/guest/backtrace.h"
#include "capture/guest/dump.h"
#include "capture/opencl/events.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl {
namespace {

cl_command_queue handleOf(const Queue& queue) {
    return static_cast<cl_command_queue>(const_cast<void*>(queue.handle));
}

void announce(Call& call, const Queue& queue, const Work& work) {
    spool::TransferRecord record = work.record();
    record.ticket = call.ticket();
    record.stream = queue.stream;
    if (spool::store(record, spool::now(), work.name)) call.announceTransfer();
}

}  // namespace

Queue* Submission::prepare(const Call& call, cl_command_queue queue, bool waits, cl_event*& event) {
    m_queue = call.isRecorded() ? queueForWork(queue) : knownQueue(queue);
    if (m_queue && waits) m_queue->waitsForOthers.store(true, std::memory_order_relaxed);
    if (!m_queue || !call.isRecorded()) return nullptr;
    if (isTiming()) {
        if (!event) event = &m_command.event;
        m_event = event;
        m_command.callBegan = spool::now();
    }
    return m_queue;
}

void Submission::openWithMarker(const WaitList& waitList) {
    if (!m_event) return;
    const guest::OwnCalls own;
    if (real::clEnqueueMarkerWithWaitList(handleOf(*m_queue), waitList.count, waitList.events,
                                          &m_command.opening) != CL_SUCCESS)
        m_command.opening = nullptr;
}

void Submission::succeed(Call& call, EventKind kind) {
    if (!event() || !call.hasAnnouncedWork()) {
        if (m_command.event) real::clReleaseEvent(m_command.event);
        return fail();
    }
    m_command.callEnded = spool::now();
    if (!m_command.event && real::clRetainEvent(*m_event) != CL_SUCCESS) return fail();
    m_command.event = *m_event;
    m_command.ticket = call.ticket();
    m_command.kind = kind;
    m_command.route = currentRoute;
    m_queue->running.add(m_command, handleOf(*m_queue));
    if (kind != EventKind::Kernel) call.expectTransfer();
}

void Submission::fail() {
    if (m_command.opening) real::clReleaseEvent(m_command.opening);
}

void Enqueue::before(Call& call) {
    // Announced first where that is safe, so that a transfer that never returns is on its queue.
    const Queue* target = submission.prepare(call, queue, waitCount != 0, event);
    if (target && !work.amount.needsRuntime()) announce(call, *target, work);
}

void Enqueue::after(Call& call) {
    Queue* target = submission.queue();
    if (!target) return;
    if (call.isRecorded() && work.amount.needsRuntime()) announce(call, *target, work);
    submission.succeed(call, work.kind);
    if (blocking != CL_FALSE) collectAfterWait(*target);
}

void Enqueue::afterFailure(Call&) const {
    if (blocking != CL_FALSE && submission.queue()) collectAfterWait(*submission.queue());
}

void EnqueueKernel::before(Call& call) {
    const Queue* target = call.isRecorded() && range.isValid() ? queueForWork(queue) : nullptr;
    const data::KernelLaunch launch = target ? data::launchOf(kernel) : data::KernelLaunch{};
    if (launch.id != 0) {
        Geometry geometry;
        geometry.update(range);
        LaunchBody body(launch, geometry);
        body.record.ticket = call.ticket();
        body.record.stream = target->stream;
        body.record.stack = guest::currentStack();
        if (std::byte* place = spool::reserve(body.size())) {
            body.copyTo(place);
            spool::commit(spool::RecordType::Launch, spool::now(), body.size());
            call.announceKernel();
        }
        if (call.holdsGate()) data::dumpBefore(call, kernel, queue, waitList.count, waitList.events);
    }
    submission.prepare(call, queue, waitList.count != 0, event);
}

void EnqueueKernel::after(Call& call) {
    if (call.holdsGate()) data::dumpAfter(call, submission.event());
    submission.succeed(call, EventKind::Kernel);
}

void EnqueueKernel::afterFailure(Call& call) {
    if (call.holdsGate()) guest::cancelDump(call);
}

void EnqueueOldBarrier::after(Call& call) const {
    cl_event* event = nullptr;
    Submission submission;
    const Queue* target = submission.prepare(call, queue, waitCount != 0, event);
    if (!target) return;
    announce(call, *target, named("Barrier"));
    const guest::OwnCalls own;
    if (event && real::clEnqueueMarker(queue, event) == CL_SUCCESS)
        submission.succeed(call, EventKind::Command);
}

}  // namespace lanescope::opencl
