#pragma once

// CUPTI's callbacks that are not calls: what the driver makes and destroys, and CUPTI's own failure.

#include <cupti_callbacks.h>

namespace lanescope::cuda {

void enableEvents(CUpti_SubscriberHandle subscriber);

/// Call it between the program's calls.
void disableUnwantedEvents(CUpti_SubscriberHandle subscriber);

/// `data` is null for some.
void onEvent(CUpti_CallbackDomain domain, CUpti_CallbackId event, const void* data);

}  // namespace lanescope::cuda
