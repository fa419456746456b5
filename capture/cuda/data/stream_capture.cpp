#include "capture/cuda/data/stream_capture.h"

#include <atomic>

#include "capture/cuda/data/data.h"
#include "capture/cuda/driver.h"
#include "capture/guest/graph_capture.h"

namespace lanescope::cuda::data {
namespace {

constinit std::atomic<int> captures = 0;
constinit thread_local bool wasCapturing = false;

std::uint64_t captureOf(guest::Handle stream) {
    if (!stream || captures.load(std::memory_order_relaxed) == 0) return 0;
    // The first version, which every driver has.
    using Query = CUresult(guest::Handle, CUstreamCaptureStatus*, cuuint64_t*);
    static Query* const query = driverFunction<Query>("cuStreamGetCaptureInfo");
    const OwnWork own;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    cuuint64_t id = 0;
    const bool isCaptured =
        query && query(stream, &status, &id) == CUDA_SUCCESS && status != CU_STREAM_CAPTURE_STATUS_NONE;
    return isCaptured ? std::max<std::uint64_t>(id, 1) : 0;
}

void begin(const CUpti_CallbackData&) {
    ++captures;
    guest::offerCaptureQuery(Api::Cuda, captureOf);
}

bool endedStreamIsCapturing(const CUpti_CallbackData& call) {
    return isCapturing(streamOf(call, parametersOf<cuStreamEndCapture_params>(call).hStream));
}

void beforeEnd(const CUpti_CallbackData& call) {
    wasCapturing = endedStreamIsCapturing(call);
}

/// Some failures end the capture, and others leave it going.
void afterEnd(const CUpti_CallbackData& call) {
    if (wasCapturing && !endedStreamIsCapturing(call)) --captures;
}

constexpr Watch kWatches[] = {
    {CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture, begin},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_ptsz, begin},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2, begin},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2_ptsz, begin},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph, begin},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph_ptsz, begin},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture, afterEnd, beforeEnd, true},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture_ptsz, afterEnd, beforeEnd, true},
};

}  // namespace

Watches streamCaptureWatches() {
    return kWatches;
}

bool isAnyStreamCapturing() {
    return captures.load(std::memory_order_relaxed) > 0;
}

bool isCapturing(CUstream stream) {
    if (!isAnyStreamCapturing()) return false;
    const OwnWork own;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return LANESCOPE_CU(cuStreamIsCapturing)(stream, &status) == CUDA_SUCCESS &&
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace lanescope::cuda::data
