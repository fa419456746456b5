// Applies `record --code`: the program's kernel objects are made from the given source, which is built with
// the options of the program that it stands in for.

#include <algorithm>

#include "capture/guest/kernel_names.h"
#include "capture/guest/process.h"
#include "capture/opencl/data/hooks.h"
#include "capture/opencl/data/programs.h"
#include "capture/opencl/query.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

struct Replacements {
    /// It is held across calls to the driver, unlike registryMutex().
    std::mutex mutex;
    /// By the build's id and the kernel's name. Null where the kernel stays.
    std::map<std::pair<std::uint32_t, std::string>, cl_program> programs;
};

/// Nothing if there is no such kernel.
std::optional<cl_uint> countParameters(cl_program program, const std::string& name) {
    cl_kernel kernel = real::clCreateKernel(program, name.c_str(), nullptr);
    if (kernel == nullptr) return std::nullopt;
    const auto count = query<cl_uint>(real::clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
    real::clReleaseKernel(kernel);
    return count;
}

/// Returns why the kernel cannot be replaced, if it cannot.
std::string build(guest::Call& call, const spool::Substitute& substitute, const Build& original,
                  const std::string& name, cl_program& built) {
    const char* source = substitute.code.c_str();
    cl_program program = real::clCreateProgramWithSource(
        query<cl_context>(real::clGetProgramInfo, original.program, CL_PROGRAM_CONTEXT).value_or(nullptr), 1,
        &source, nullptr, nullptr);
    if (program == nullptr) return "the driver takes no source";
    addSourceProgram(program);
    std::string options = original.record.step == BuildStep::Build ? original.record.options : "";
    // Drivers disagree on how to quote.
    const std::string folder = substitute.path.substr(0, substitute.path.rfind('/') + 1);
    if (folder.find_first_of(" \t\"'\\") == std::string::npos) options = "-I " + folder + ' ' + options;
    if (buildAndStore(call, program, options.c_str()) != CL_SUCCESS)
        return "'" + substitute.path + "' does not compile; 'lanescope source' shows the log";
    const std::optional<cl_uint> count = countParameters(program, name);
    if (!count) return "'" + substitute.path + "' has no kernel of this name";
    if (count != countParameters(original.program, name)) return "the given kernel takes other arguments";
    built = program;
    return {};
}

/// Null if the kernel stays as it is.
cl_program programFor(guest::Call& call, cl_program original, const std::string& name) {
    const spool::Substitute* substitute = guest::substituteFor(Api::OpenCl, name);
    const BuildPtr known = substitute != nullptr ? buildOf(original) : nullptr;
    const guest::OwnCalls own;
    if (!known || !countParameters(original, name)) return nullptr;
    auto& all = guest::immortal<Replacements>();
    const std::scoped_lock lock(all.mutex);
    const auto [entry, isNew] = all.programs.try_emplace({known->record.id, name});
    if (isNew)
        guest::reportSubstitute(*substitute, name, build(call, *substitute, *known, name, entry->second));
    return entry->second;
}

}  // namespace

void ChooseProgram::before(guest::Call& call) const {
    if (!guest::hasSubstitutes() || name == nullptr) return;
    if (cl_program other = programFor(call, program, name)) program = other;
}

void ReplaceKernels::after(guest::Call& call) const {
    if (!guest::hasSubstitutes() || kernels == nullptr) return;
    const size_t count = query<size_t>(real::clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS).value_or(0);
    for (cl_kernel& kernel : std::span(const_cast<cl_kernel*>(kernels), count)) {
        const std::string name = queryText(real::clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
        cl_program other = programFor(call, program, name);
        if (cl_kernel replacement =
                other != nullptr ? real::clCreateKernel(other, name.c_str(), nullptr) : nullptr)
            real::clReleaseKernel(std::exchange(kernel, replacement));
    }
}

}  // namespace lanescope::opencl::data
