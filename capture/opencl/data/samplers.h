#pragma once

#include <cstdint>

#include "capture/guest/handle.h"
#include "capture/opencl/api.h"

namespace lanescope::opencl::data {

/// What a sampler argument holds: see ParameterKind.
struct [[gnu::packed]] SamplerArgument {
    std::uint64_t handle = 0;
    cl_bool normalized = 0;
    cl_addressing_mode addressing = 0;
    cl_filter_mode filter = 0;
};

SamplerArgument describeSampler(cl_sampler sampler);

/// Whether the program holds a sampler with this handle.
bool isSampler(guest::Handle handle);

}  // namespace lanescope::opencl::data
