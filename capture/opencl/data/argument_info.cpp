#include "capture/opencl/data/argument_info.h"

#include <cstring>

#include "capture/guest/process.h"
#include "capture/opencl/data/hooks.h"
#include "capture/opencl/data/kernels.h"
#include "capture/opencl/query.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

constexpr std::string_view kOption = "-cl-kernel-arg-info";

/// Tries it out on a program of our own.
bool probeForInfo(cl_context context, const char* options) {
    const guest::OwnCalls own;
    const char* source = "__kernel void probe(int value) {}";
    cl_program program = real::clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    if (program == nullptr) return false;
    bool described = false;
    if (real::clBuildProgram(program, 0, nullptr, options, nullptr, nullptr) == CL_SUCCESS) {
        if (cl_kernel kernel = real::clCreateKernel(program, "probe", nullptr)) {
            described = !queryText(real::clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME).empty();
            real::clReleaseKernel(kernel);
        }
    }
    real::clReleaseProgram(program);
    return described;
}

struct Probes {
    std::map<std::pair<cl_platform_id, AddedOption>, bool> results;
};

/// Some drivers describe parameters whatever the options.
bool describesUnasked(const Build& build) {
    const auto context = query<cl_context>(real::clGetProgramInfo, build.program, CL_PROGRAM_CONTEXT);
    if (!context) return false;
    const Driver driver = driverOf(*context);
    if (driver.isPocl) return false;
    auto& results = guest::immortal<Probes>().results;
    const std::pair key(driver.platform, build.addedOption.load());
    {
        const std::scoped_lock lock(guest::registryMutex());
        if (const auto known = results.find(key); known != results.end()) return known->second;
    }
    const bool result = probeForInfo(*context, build.addedOption == AddedOption::ToNull ? nullptr : "");
    const std::scoped_lock lock(guest::registryMutex());
    return results[key] = result;
}

}  // namespace

AddedOption chooseAddedOption(const Driver& driver, const spool::ProgramRecord& build, const char* options) {
    if (!driver.hasArgumentInfo || build.options.find(kOption) != std::string::npos) return AddedOption::None;
    // PoCL always has the information, and goes by the options of the last step to withhold it. Elsewhere the
    // option may spoil a compiled object in a way that shows only at its link, too late for a second try.
    const bool helps = driver.isPocl
                           ? options != nullptr && build.step != BuildStep::Compile
                           : build.origin == ProgramOrigin::Source && build.step == BuildStep::Build;
    if (!helps) return AddedOption::None;
    return options == nullptr ? AddedOption::ToNull : AddedOption::ToText;
}

std::string withAddedOption(const char* options) {
    return options == nullptr || *options == '\0' ? std::string(kOption)
                                                  : std::string(kOption) + ' ' + options;
}

std::string withoutAddedOption(std::string text) {
    for (std::size_t at = 0; (at = text.find(kOption, at)) != std::string::npos;)
        text.erase(at, kOption.size() + (text[at + kOption.size()] == ' ' ? 1 : 0));
    return text;
}

cl_int getProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t size,
                           void* value, size_t* sizeNeeded) {
    bool answered = false;
    guest::carefully([&] {
        const bool isText = name == CL_PROGRAM_BUILD_OPTIONS || name == CL_PROGRAM_BUILD_LOG;
        const BuildPtr build = isText ? buildOf(program) : nullptr;
        if (!build || build->addedOption == AddedOption::None) return;
        const std::string whole = queryText(real::clGetProgramBuildInfo, program, device, name);
        const std::string text = withoutAddedOption(whole);
        // Where there is too little room, the driver has the same to say of its longer text.
        if (text == whole || (value != nullptr && size <= text.size())) return;
        if (value != nullptr) std::memcpy(value, text.c_str(), text.size() + 1);
        if (sizeNeeded != nullptr) *sizeNeeded = text.size() + 1;
        answered = true;
    });
    return answered ? CL_SUCCESS
                    : real::clGetProgramBuildInfo(program, device, name, size, value, sizeNeeded);
}

cl_int getKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t size, void* value,
                        size_t* sizeNeeded) {
    bool withheld = false;
    guest::carefully([&] {
        const BuildPtr build = buildOf(kernel);
        withheld = build && build->addedOption != AddedOption::None &&
                   index < query<cl_uint>(real::clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS) &&
                   !describesUnasked(*build);
    });
    if (withheld) return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    return real::clGetKernelArgInfo(kernel, index, name, size, value, sizeNeeded);
}

}  // namespace lanescope::opencl::data
