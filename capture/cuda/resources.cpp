#include "capture/cuda/resources.h"

#include "capture/cuda/cupti_library.h"
#include "capture/cuda/data/data.h"
#include "capture/cuda/graphs.h"
#include "capture/cuda/kernels.h"
#include "capture/cuda/streams.h"
#include "capture/guest/process.h"

namespace lanescope::cuda {
namespace {

void onResource(CUpti_CallbackId event, const CUpti_ResourceData& resource) {
    const auto* graph = static_cast<const CUpti_GraphData*>(resource.resourceDescriptor);
    if (data::wantsResource(event)) data::onResource(event, resource);
    switch (event) {
    case CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING: return forgetKernels();
    case CUPTI_CBID_RESOURCE_STREAM_CREATED:
        return onStreamCreated(resource.context, resource.resourceHandle.stream);
    case CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING:
        return onStreamDestroyed(resource.context, resource.resourceHandle.stream);
    case CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED: return onGraphNodeCloned(*graph);
    case CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING: return onGraphNodeDestroyed(*graph);
    default: return;
    }
}

}  // namespace

void enableEvents(CUpti_SubscriberHandle subscriber) {
    const auto enable = [&](CUpti_CallbackId event) {
        cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, event);
    };
    for (const auto event :
         {CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_STREAM_CREATED,
          CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
          CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING}) {
        enable(event);
    }
    for (CUpti_CallbackId event = 1; event < CUPTI_CBID_RESOURCE_SIZE; ++event) {
        if (data::wantsResource(event)) enable(event);
    }
    cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
}

void disableUnwantedEvents(CUpti_SubscriberHandle subscriber) {
    static constinit std::atomic<bool> disabled = false;
    if (disabled || data::stillWantsModules()) return;
    disabled = true;
    for (const auto event : {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING})
        cupti.cuptiEnableCallback(0, subscriber, CUPTI_CB_DOMAIN_RESOURCE, event);
}

void onEvent(CUpti_CallbackDomain domain, CUpti_CallbackId event, const void* data) {
    if (!data) return;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) onResource(event, *static_cast<const CUpti_ResourceData*>(data));
    if (domain == CUPTI_CB_DOMAIN_STATE && event == CUPTI_CBID_STATE_FATAL_ERROR) {
        guest::warn("CUPTI failed with " +
                    nameOf(static_cast<const CUpti_StateData*>(data)->notification.result) +
                    ", so the CUDA calls and work after that are missing.");
    }
}

}  // namespace lanescope::cuda
