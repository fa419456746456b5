#include "capture/opencl/data/kernel_definition.h"

#include <algorithm>

#include "capture/guest/dump.h"
#include "capture/guest/process.h"
#include "capture/opencl/query.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

void addQualifier(KernelParameter& parameter, std::string_view word) {
    if (!parameter.qualifiers.empty()) parameter.qualifiers += ' ';
    parameter.qualifiers += word;
}

KernelParameter describeParameter(cl_kernel kernel, cl_uint index) {
    const auto ask = real::clGetKernelArgInfo;
    const auto space = query<cl_uint>(ask, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (!space) return {};
    KernelParameter parameter{queryText(ask, kernel, index, CL_KERNEL_ARG_NAME),
                              queryText(ask, kernel, index, CL_KERNEL_ARG_TYPE_NAME)};
    const auto access = query<cl_uint>(ask, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    const cl_bitfield bits = query<cl_bitfield>(ask, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER).value_or(0);

    if (access.value_or(CL_KERNEL_ARG_ACCESS_NONE) != CL_KERNEL_ARG_ACCESS_NONE &&
        !parameter.type.ends_with('*')) {
        const bool isPipe = (bits & CL_KERNEL_ARG_TYPE_PIPE) != 0;
        parameter.kind = isPipe ? ParameterKind::Pipe : ParameterKind::Image;
        addQualifier(parameter, access == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? "read_only"
                                : access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? "write_only"
                                                                            : "read_write");
        if (isPipe) addQualifier(parameter, "pipe");
    } else if (parameter.type == "sampler_t" || parameter.type == "queue_t") {
        parameter.kind = parameter.type == "queue_t" ? ParameterKind::Queue : ParameterKind::Sampler;
    } else if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL) {
        parameter.kind = ParameterKind::Global;
        addQualifier(parameter, "global");
    } else if (space == CL_KERNEL_ARG_ADDRESS_CONSTANT) {
        parameter.kind = ParameterKind::Constant;
        addQualifier(parameter, "constant");
    } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        parameter.kind = ParameterKind::Local;
        addQualifier(parameter, "local");
    } else {
        parameter.kind = ParameterKind::Value;
    }
    if ((bits & CL_KERNEL_ARG_TYPE_CONST) != 0 && parameter.kind != ParameterKind::Constant)
        addQualifier(parameter, "const");
    if ((bits & CL_KERNEL_ARG_TYPE_VOLATILE) != 0) addQualifier(parameter, "volatile");
    if ((bits & CL_KERNEL_ARG_TYPE_RESTRICT) != 0) addQualifier(parameter, "restrict");
    return parameter;
}

/// They are known where the kernel has one device. The driver counts arguments in local memory too.
KernelResources resourcesOf(cl_kernel kernel, bool takesLocalMemory) {
    const auto program = query<cl_program>(real::clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
    if (!program) return {};
    const auto devices = queryList<cl_device_id>(real::clGetProgramInfo, *program, CL_PROGRAM_DEVICES);
    if (devices.size() != 1) return {};
    const auto ask = [&](cl_kernel_work_group_info name) {
        const auto value = query<std::uint64_t>(real::clGetKernelWorkGroupInfo, kernel, devices[0], name);
        return static_cast<std::uint32_t>(
            std::min<std::uint64_t>(value.value_or(UINT64_MAX), KernelResources::kUnknown));
    };
    return {.privateBytes = ask(CL_KERNEL_PRIVATE_MEM_SIZE),
            .staticLds = takesLocalMemory ? KernelResources::kUnknown : ask(CL_KERNEL_LOCAL_MEM_SIZE),
            .maxGroupSize = ask(CL_KERNEL_WORK_GROUP_SIZE)};
}

}  // namespace

KernelDefinition describeKernel(cl_kernel kernel, std::string name) {
    KernelDefinition definition{std::move(name)};
    definition.matchesDumpPattern = guest::matchesDumpPattern(definition.name);
    const cl_uint count = query<cl_uint>(real::clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS).value_or(0);
    for (cl_uint index = 0; index < count; ++index) {
        definition.parameters.push_back(describeParameter(kernel, index));
        definition.usualLayout.push_back({definition.parameters.back().kind});
    }
    return definition;
}

std::uint32_t storeKernel(cl_kernel kernel, const KernelDefinition& definition, const Arguments& arguments,
                          std::uint32_t program) {
    spool::KernelRecord record{.id = guest::newKernelId(),
                               .mangledName = definition.name,
                               .api = Api::OpenCl,
                               .hasParameters = true,
                               .parameters = definition.parameters,
                               .resources = resourcesOf(kernel, arguments.localBytes() != 0),
                               .program = program};
    for (std::size_t i = 0; i < record.parameters.size(); ++i) {
        const Arguments::Slot& slot = arguments.layout()[i];
        record.parameters[i].kind = slot.kind;
        record.parameters[i].offset = slot.offset;
        record.parameters[i].size = slot.size;
    }
    return spool::store(record) ? record.id : 0;
}

}  // namespace lanescope::opencl::data
