#include "capture/opencl/data/samplers.h"

#include <map>

#include "capture/guest/process.h"
#include "capture/opencl/data/hooks.h"
#include "capture/opencl/query.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

struct Samplers {
    /// How many references the program holds to each.
    std::map<guest::Handle, int> references;
};

}  // namespace

SamplerArgument describeSampler(cl_sampler sampler) {
    const auto setting = [&](cl_sampler_info name) {
        return query<cl_uint>(real::clGetSamplerInfo, sampler, name).value_or(0);
    };
    if (sampler == nullptr) return {};
    return {guest::addressOf(sampler), setting(CL_SAMPLER_NORMALIZED_COORDS),
            setting(CL_SAMPLER_ADDRESSING_MODE), setting(CL_SAMPLER_FILTER_MODE)};
}

bool isSampler(guest::Handle handle) {
    const std::scoped_lock lock(guest::registryMutex());
    return guest::immortal<Samplers>().references.contains(handle);
}

void NewSampler::after(guest::Call& call) const {
    const std::scoped_lock lock(guest::registryMutex());
    guest::immortal<Samplers>().references[returned<cl_sampler>(call)] = 1;
}

void CountSampler::before(guest::Call& /*call*/) const {
    const std::scoped_lock lock(guest::registryMutex());
    auto& references = guest::immortal<Samplers>().references;
    const auto found = references.find(sampler);
    if (found == references.end()) return;
    found->second += change;
    if (found->second == 0) references.erase(found);
}

}  // namespace lanescope::opencl::data
