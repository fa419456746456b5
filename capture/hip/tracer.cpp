#include "capture/hip/tracer.h"

#include <array>
#include <cstdlib>

#include "capture/guest/switch.h"
#include "capture/hip/batch_times.h"
#include "capture/hip/call.h"
#include "capture/hip/hsa_loader.h"
#include "capture/hip/ticket_slot.h"
#include "capture/hip/timing.h"
#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

enum Domain : std::uint32_t { kOperations = 2, kApi = 3 };
enum Operation : std::uint32_t { kDispatch, kCopy, kBarrier, kOperationCount };
enum Answer : int { kAccept = 0, kDecline = -1 };

/// In place of a record, newer runtimes pass this to say that one will follow.
constexpr std::uintptr_t kRecordWillFollow = 1;

using Tracer = int (*)(std::uint32_t domain, std::uint32_t operation, void* data);
using LegacyIdCallback = void (*)(std::uint64_t id);
using LegacyActivityCallback = void (*)(std::uint32_t operation, void* record, Handle argument);

constinit std::atomic<bool> attached = false;
constinit std::atomic<Tracer> programTracer = nullptr;

struct LegacyTracer {
    std::atomic<LegacyIdCallback> idCallback = nullptr;
    std::atomic<LegacyActivityCallback> activityCallback = nullptr;
    std::atomic<Handle> argument = nullptr;
    std::array<std::atomic<bool>, kOperationCount> enabled{};
};
constinit LegacyTracer programLegacyTracer;

/// The Backlog of each of the latest ids that the runtime or another tracer has counted out.
constinit std::array<std::atomic<Backlog>, 1U << 20> backlogsOfForeignIds{};

std::atomic<Backlog>& backlogOfForeignId(std::uint64_t id) {
    return backlogsOfForeignIds[id % backlogsOfForeignIds.size()];
}

/// For the work that this thread makes now.
Backlog currentBacklog() {
    const Correlation correlation = currentCorrelation();
    if (correlation.isOurs()) return correlation.backlog();
    return guest::isRecording() ? Backlog::Shared : Backlog::None;
}

template <class Callback>
Callback asCallback(Handle handle) {
    return reinterpret_cast<Callback>(const_cast<void*>(handle));
}

std::pair<EventKind, CopyDirection> classify(const RuntimeRecord& record) {
    switch (record.command) {
    case 0x11f0:
    case kBatchOfKernels: return {EventKind::Kernel, CopyDirection::Unknown};
    case 0x11f3:  // read: buffer, image, rectangle
    case 0x11f6:
    case 0x1201: return {EventKind::Copy, CopyDirection::DeviceToHost};
    case 0x11f4:  // write: buffer, image, rectangle
    case 0x11f7:
    case 0x1202: return {EventKind::Copy, CopyDirection::HostToDevice};
    case 0x11f5:  // copy: buffer, image, image to buffer, buffer to image, rectangle
    case 0x11f8:
    case 0x11f9:
    case 0x11fa:
    case 0x1203: return {EventKind::Copy, CopyDirection::DeviceToDevice};
    case 0x1207:  // fill: buffer, image
    case 0x1208: return {EventKind::Fill, CopyDirection::Unknown};
    default: return {EventKind::Other, CopyDirection::Unknown};
    }
}

spool::ActivityRecord translate(const RuntimeRecord& record) {
    const std::uint64_t offset = deviceClockOffset();
    const auto [kind, direction] = classify(record);
    return {.ticket = record.correlation,
            .start = static_cast<Time>(record.begin + offset),
            .end = static_cast<Time>(record.end + offset),
            .bytes = kind == EventKind::Kernel ? 0 : record.bytes,
            .kind = kind,
            .direction = direction};
}

// From ROCm 5.4

void storeActivity(const RuntimeRecord& record) {
    const Correlation correlation(record.correlation);
    const Backlog backlog = correlation.isOurs()      ? correlation.backlog()
                            : record.correlation != 0 ? backlogOfForeignId(record.correlation).load()
                                                      : Backlog::Shared;
    if (backlog == Backlog::None) return;
    spool::ActivityRecord activity = translate(record);
    // The runtime's word that it is a copy covers the kinds that later releases add.
    if (activity.kind == EventKind::Other && record.operation == kCopy) activity.kind = EventKind::Copy;
    if (correlation.isOurs()) {
        activity.ticket = correlation.ticket();
        // The kernels of a batch share one command, and run one after the other.
        if (record.command != kBatchOfKernels) activity.order = correlation.order();
    } else {
        activity.aliased = record.correlation != 0;
    }

    std::string_view name;
    const bool nameIsKnown = correlation.isOurs() && (activity.ticket & guest::kTicketWantsNames) == 0;
    if (activity.kind == EventKind::Kernel && !nameIsKnown && record.bytes != 0) {
        name = reinterpret_cast<const char*>(record.bytes);
    }
    // In a graph, fills and copies come as the kernels that do them.
    const bool isHelper = name.starts_with("__amd_rocclr_");
    if (isHelper) activity.kind = name.find("fill") != name.npos ? EventKind::Fill : EventKind::Copy;
    spool::store(activity, spool::now(), isHelper ? std::string_view() : name);
    if (!isHelper && record.correlation != 0) noteArrived(backlog);
}

/// Until work is first recorded, the runtime is spared all timing. It is never spared it again, because
/// HIP 6.3 can hang if timing stops while timed commands are in flight.
bool keepsTiming(const Call& call) {
    static constinit std::atomic<bool> hasBegun = false;
    if (hasBegun.load(std::memory_order_relaxed)) return true;
    if (call.isRecorded()) hasBegun = true;
    return call.isRecorded();
}

int onOperation(std::uint32_t operation, void* data) {
    const Tracer other = programTracer.load(std::memory_order_acquire);
    const bool otherWants = other && other(kOperations, operation, nullptr) == kAccept;
    bool weWant = operation <= kCopy && timingSource() == TimingSource::Activity;

    if (!data) {
        // The runtime asks as it makes each command: about a copy only then, and about a kernel also later.
        if (Call* call = weWant ? Call::current() : nullptr) {
            // Managed variables are copied before the slot is found, and those records quote no ticket.
            if (ticketSlot) operation == kCopy ? call->expectTransfer() : call->advanceOrder();
            weWant = keepsTiming(*call);
        }
    } else if (addressOf(data) == kRecordWillFollow) {
        if (otherWants && !OwnCalls::active()) other(kOperations, operation, data);
    } else if (auto record = valueAt<RuntimeRecord>(data); record.correlation != kOwnWork.id()) {
        if (weWant)
            record.command == kBatchOfKernels ? mendBatchTimes(record, storeActivity) : storeActivity(record);
        if (Correlation(record.correlation).isOurs()) record.correlation = 0;
        if (otherWants) other(kOperations, operation, &record);
    }
    return weWant || otherWants ? kAccept : kDecline;
}

/// The first API callback comes once the runtime has started, and before it has made any command.
void findTicketSlotOnce() {
    [[maybe_unused]] static const bool once = [] {
        const spool::ErrnoGuard errnoGuard;
        if (probeTicketSlot()) return true;
        giveUpActivityRecords();
        return false;
    }();
}

int onApiCall(std::uint32_t api, void* data) {
    if (!ticketSlot) {
        if (isProbing()) return answerProbe(data);
        findTicketSlotOnce();
        setRuntimeTicket(currentCorrelation().id());
    }
    const Tracer other = programTracer.load(std::memory_order_acquire);
    if (!other || OwnCalls::active() || other(kApi, api, data) != kAccept) return kDecline;

    // The runtime now puts the other tracer's id, which leads the data, in place of our ticket.
    auto& id = *static_cast<std::uint64_t*>(data);
    Call* call = Call::current();
    if (id != 0) {
        backlogOfForeignId(id) = currentBacklog();
        if (call) call->addAlias(id);
    } else if (call) {
        id = call->correlation().id();
    }
    return kAccept;
}

int onTracerCallback(std::uint32_t domain, std::uint32_t operation, void* data) {
    if (domain == kOperations) return onOperation(operation, data);
    if (domain == kApi) return onApiCall(operation, data);
    const Tracer other = programTracer.load(std::memory_order_acquire);
    return other ? other(domain, operation, data) : kDecline;
}

// Before ROCm 5.4

/// The runtime numbers each command as it makes it, on the thread of the call.
void onLegacyId(std::uint64_t id) {
    const Backlog backlog = currentBacklog();
    backlogOfForeignId(id).store(backlog, std::memory_order_relaxed);
    if (Call* call = Call::current()) {
        call->expectAnyActivity();
        call->addAlias(id);
    } else if (backlog != Backlog::None) {
        noteSubmitted(backlog, 1);
    }
    const LegacyIdCallback other = programLegacyTracer.idCallback;
    if (other && (programLegacyTracer.enabled[kDispatch] || programLegacyTracer.enabled[kCopy])) other(id);
}

void onLegacyActivity(std::uint32_t operation, void* data, Handle) {
    const auto record = valueAt<RuntimeRecord>(data);
    const Backlog backlog = backlogOfForeignId(record.correlation).load(std::memory_order_relaxed);
    if (backlog != Backlog::None) {
        spool::ActivityRecord activity = translate(record);
        activity.aliased = true;
        spool::store(activity, spool::now());
        noteArrived(backlog);
    }

    const LegacyActivityCallback other = programLegacyTracer.activityCallback;
    if (other && operation < kOperationCount && programLegacyTracer.enabled[operation]) {
        other(operation, data, programLegacyTracer.argument);
    }
}

/// These runtimes time commands only if they start with this variable, or while some function has an API
/// activity callback. With such a callback, HIP 5.2 never runs a stream's host callbacks, and hangs.
void turnLegacyTimingOn() {
    ::setenv("HIP_FORCE_QUEUE_PROFILING", "1", 1);
}

}  // namespace

bool attachTracer() {
    if (exists(Function::hipRegisterTracerCallback)) {
        real::hipRegisterTracerCallback(reinterpret_cast<Handle>(&onTracerCallback));
    } else if (exists(Function::hipInitActivityCallback)) {
        turnLegacyTimingOn();
        real::hipInitActivityCallback(reinterpret_cast<Handle>(&onLegacyId),
                                      reinterpret_cast<Handle>(&onLegacyActivity), nullptr);
        real::hipEnableActivityCallback(kDispatch, true);
        real::hipEnableActivityCallback(kCopy, true);
    } else {
        return false;
    }
    attached = true;
    return true;
}

void registerTracer(Handle callback) {
    if (!attached) return real::hipRegisterTracerCallback(callback);
    programTracer = asCallback<Tracer>(callback);
}

void initLegacyTracer(Handle idCallback, Handle activityCallback, Handle argument) {
    if (!attached) return real::hipInitActivityCallback(idCallback, activityCallback, argument);
    programLegacyTracer.argument = argument;
    programLegacyTracer.idCallback = asCallback<LegacyIdCallback>(idCallback);
    programLegacyTracer.activityCallback = asCallback<LegacyActivityCallback>(activityCallback);
}

bool enableLegacyTracer(std::uint32_t operation, bool enable) {
    if (!attached || operation >= kOperationCount) return real::hipEnableActivityCallback(operation, enable);
    programLegacyTracer.enabled[operation] = enable;
    return true;
}

}  // namespace lanescope::hip
