#include "capture/cuda/data/data.h"

#include <array>

#include "capture/cuda/data/allocations.h"
#include "capture/cuda/data/dump.h"
#include "capture/cuda/data/graph_memory.h"
#include "capture/cuda/data/modules.h"
#include "capture/cuda/data/stream_capture.h"
#include "capture/guest/handle.h"

namespace lanescope::cuda::data {
namespace {

/// No function is watched twice.
const Watch* findWatch(CUpti_CallbackId function) {
    static const auto byFunction = [] {
        std::array<const Watch*, CUPTI_DRIVER_TRACE_CBID_SIZE> table{};
        for (const Watches watches : {allocationWatches(), dumpWatches(), graphMemoryWatches(),
                                      moduleWatches(), streamCaptureWatches()}) {
            for (const Watch& watch : watches) table[watch.function] = &watch;
        }
        return table;
    }();
    return function < byFunction.size() ? byFunction[function] : nullptr;
}

}  // namespace

bool wantsDriverCall(CUpti_CallbackId function) {
    return findWatch(function) != nullptr;
}

void onDriverCall(CUpti_CallbackId function, const CUpti_CallbackData& call) {
    const Watch* watch = findWatch(function);
    if (!watch) return;
    if (call.callbackSite == CUPTI_API_ENTER) {
        if (watch->before) watch->before(call);
    } else if (watch->afterFailureToo || guest::valueAt<CUresult>(call.functionReturnValue) == CUDA_SUCCESS) {
        if (watch->after) watch->after(call);
    }
}

bool wantsResource(CUpti_CallbackId event) {
    return event == CUPTI_CBID_RESOURCE_MODULE_LOADED ||
           event == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING ||
           event == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING;
}

void onResource(CUpti_CallbackId event, const CUpti_ResourceData& resource) {
    const auto* module = static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
    switch (event) {
    case CUPTI_CBID_RESOURCE_MODULE_LOADED:
        return addModule(resource.context, module->moduleId,
                         {reinterpret_cast<const std::byte*>(module->pCubin), module->cubinSize});
    case CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING: return removeModule(resource.context, module->moduleId);
    case CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING: return releaseOwnedBy(resource.context);
    default: return;
    }
}

}  // namespace lanescope::cuda::data
