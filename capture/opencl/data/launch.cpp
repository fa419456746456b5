#include "capture/opencl/data/launch.h"

#include <map>

#include "capture/guest/process.h"
#include "capture/opencl/query.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {

KernelLaunch launchOf(cl_kernel kernel) {
    const std::string name = queryText(real::clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    if (name.empty()) return {};
    const std::lock_guard lock(guest::registryMutex());
    std::uint32_t& id = guest::immortal<std::map<std::string, std::uint32_t>>()[name];
    if (id == 0) {
        id = guest::newKernelId();
        spool::store(spool::KernelRecord{.id = id, .mangledName = name, .api = Api::OpenCl});
    }
    return {.id = id};
}

void patchArgument(std::uint32_t, Bytes&, cl_uint, size_t, const void*) {}
void dumpBefore(guest::Call&, cl_kernel, cl_command_queue, cl_uint, const cl_event*) {}
void dumpAfter(guest::Call&, cl_event) {}
void cancelDump(guest::Call&) {}

}  // namespace lanescope::opencl::data
