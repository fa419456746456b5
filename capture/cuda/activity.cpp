#include "capture/cuda/activity.h"

#include "capture/cuda/kernels.h"
#include "capture/cuda/streams.h"
#include "capture/cuda/tickets.h"
#include "capture/guest/scanner.h"
#include "capture/guest/switch.h"
#include "capture/spool/guest.h"

#include <cstring>

namespace lanescope::cuda {
namespace {

/// Calls `visit` with the record as CUPTI 12.0 had it. Later versions only add fields at the end.
template <class Visit>
void visitRecord(const CUpti_Activity& record, Visit visit) {
    switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return visit(reinterpret_cast<const CUpti_ActivityKernel9&>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY: return visit(reinterpret_cast<const CUpti_ActivityMemcpy5&>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return visit(reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(record));
    case CUPTI_ACTIVITY_KIND_MEMSET: return visit(reinterpret_cast<const CUpti_ActivityMemset4&>(record));
    default: return;
    }
}

CopyDirection directionOf(std::uint8_t kind) {
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN: return CopyDirection::Unknown;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return CopyDirection::HostToDevice;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return CopyDirection::DeviceToHost;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return CopyDirection::HostToHost;
    default: return CopyDirection::DeviceToDevice;
    }
}

template <class Record>
void store(const Record& it) {
    spool::ActivityRecord activity{.ticket = ticketOf(it.correlationId),
                                   .start = static_cast<Time>(it.start),
                                   .end = static_cast<Time>(it.end),
                                   .kind = EventKind::Kernel,
                                   .node = it.graphNodeId};
    if constexpr (requires { it.bytes; }) {
        activity.kind = EventKind::Fill;
        activity.bytes = it.bytes;
    }
    if constexpr (requires { it.copyKind; }) {
        activity.kind = EventKind::Copy;
        activity.direction = directionOf(it.copyKind);
    }
    // A graph's copies are the program's, even where the recorder makes its own in the same call.
    const EventKind hiddenWith = activity.node != 0 ? EventKind::Kernel : activity.kind;
    if (activity.ticket != 0 ? isHidden(hiddenWith, it.correlationId) : !guest::isRecording()) return;

    if constexpr (requires { it.name; }) {
        if (it.name && std::strcmp(it.name, guest::kSurveyKernel) == 0) return;
        if (it.name) activity.kernel = kernelNamed(it.name);
    }
    activity.stream = findStream(it.deviceId, it.streamId);
    if (activity.stream == 0 && activity.node != 0) activity.stream = graphStreamOf(it.deviceId);
    spool::store(activity, spool::now());
}

}  // namespace

bool isFinished(const CUpti_Activity& record) {
    bool finished = false;
    // The device's own clock, which a time has before it is converted, counts from 1970.
    visitRecord(record, [&](const auto& it) {
        finished = it.start != 0 && it.start <= it.end && it.end <= static_cast<std::uint64_t>(spool::now());
    });
    return finished;
}

void storeActivity(const CUpti_Activity& record) {
    visitRecord(record, [](const auto& it) { store(it); });
}

}  // namespace lanescope::cuda
