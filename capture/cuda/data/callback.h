#pragma once

#include <cupti.h>

#include <span>
#include <string_view>

namespace lanescope::cuda::data {

/// What is done about one of the driver's functions. Either step may be null.
struct Watch {
    CUpti_CallbackId function;
    /// Only if the call succeeded.
    void (*after)(const CUpti_CallbackData& call);
    void (*before)(const CUpti_CallbackData& call) = nullptr;
    bool afterFailureToo = false;
};

using Watches = std::span<const Watch>;

/// A function's version for per-thread default streams has the same parameters as the other.
template <class Parameters>
const Parameters& parametersOf(const CUpti_CallbackData& call) {
    return *static_cast<const Parameters*>(call.functionParams);
}

/// The stream that `stream` means in this call.
inline CUstream streamOf(const CUpti_CallbackData& call, CUstream stream) {
    return !stream && std::string_view(call.functionName).ends_with("_ptsz") ? CU_STREAM_PER_THREAD : stream;
}

}  // namespace lanescope::cuda::data
