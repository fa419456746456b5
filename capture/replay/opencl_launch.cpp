// An OpenCL launch on a device.

#include "core/replay/opencl_launch.h"

#include <algorithm>

#include <fmt/core.h>

#include "capture/replay/device_launch.h"
#include "capture/replay/opencl_parts.h"
#include "core/buffers/launch_buffers.h"

namespace lanescope::replaying {
namespace {

class OpenClLaunch final : public DeviceLaunch {
public:
    OpenClLaunch(const SavedLaunch& saved, std::optional<std::uint64_t> wanted)
        : m_saved(saved), m_on(open(wanted)), m_memory(saved, m_on) {
        if (!saved.launch.range || !saved.kernel.parameters)
            throw Error("The capture lacks the size or the parameters of the launch.");
        const BuiltProgram built = buildProgram(saved, m_on);
        isRecompiled = built.isRecompiled;
        isRelocated = !m_memory.relocation().isEmpty();
        m_kernel = CL(clCreateKernel)(built.program, saved.kernel.mangledName.c_str(), nullptr);
        if (m_kernel == nullptr) throw Error(fmt::format("The program has no kernel {}.", saved.kernel.name));

        cl_uint count = 0;
        CL(clGetKernelInfo)(m_kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
        if (count != saved.kernel.parameters->size())
            throw Error("The kernel in this code takes other arguments than the recorded one.");
        for (cl_uint i = 0; i < count; ++i)
            checkOpenCl(setArgument(i, (*saved.kernel.parameters)[i].kind),
                        "set " + titleOfParameter(saved, i));
        if (const std::vector<void*>& shared = m_memory.sharedAllocations(); !shared.empty())
            CL(clSetKernelExecInfo)(m_kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, shared.size() * sizeof(void*),
                                    shared.data());
        std::size_t variables = 0;
        CL(clGetProgramBuildInfo)(built.program, m_on.device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                                  sizeof variables, &variables, nullptr);
        if (variables > 0) missingInput = "the program's global variables are not saved";
    }

    void restore() override { m_memory.restore(); }

    double run() override {
        const WorkRange& range = m_saved.launch.range.value();
        const Dim3 block = m_saved.launch.block;
        const std::array<std::size_t, 3> group{block.x, block.y, block.z};
        cl_event event = nullptr;
        checkOpenCl(CL(clEnqueueNDRangeKernel)(
                        m_on.queue, m_kernel, std::min(range.dimensions, 3U), range.offset.data(),
                        range.size.data(), block.volume() != 0 ? group.data() : nullptr, 0, nullptr, &event),
                    "start the kernel on " + deviceName);
        const runtimes::Owned<cl_event> owner(event, CL(clReleaseEvent));
        if (const cl_int status = CL(clWaitForEvents)(1, &event); status != CL_SUCCESS)
            throw KernelFault(fmt::format("the driver reported error {}", status));
        const auto timeOf = [&](cl_profiling_info which) {
            cl_ulong time = 0;
            CL(clGetEventProfilingInfo)(event, which, sizeof time, &time, nullptr);
            return time;
        };
        return static_cast<double>(timeOf(CL_PROFILING_COMMAND_END) - timeOf(CL_PROFILING_COMMAND_START)) /
               1e9;
    }

    bool read(std::size_t region, std::uint64_t offset, std::span<std::byte> into) override {
        m_memory.read(region, offset, into);
        return true;
    }

private:
    OpenClDevice open(std::optional<std::uint64_t> wanted) {
        const std::vector<cl_device_id> devices = runtimes::openClDevices();
        std::vector<std::string> names(devices.size());
        std::ranges::transform(devices, names.begin(), runtimes::nameOf);
        const std::size_t chosen = chooseDevice(m_saved, names, wanted);
        deviceName = names[chosen];
        OpenClDevice on{devices[chosen]};
        cl_int status = CL_SUCCESS;
        on.context = CL(clCreateContext)(nullptr, 1, &on.device, nullptr, nullptr, &status);
        checkOpenCl(status, "make a context");
        on.queue = CL(clCreateCommandQueue)(on.context, on.device, CL_QUEUE_PROFILING_ENABLE, &status);
        checkOpenCl(status, "make a queue");
        return on;
    }

    cl_int setSampler(cl_uint index, ByteView given) const {
        const auto setting = [&](std::size_t i) {
            return static_cast<cl_uint>(loadBits(&given[8 + 4 * i], 4));
        };
        if (given.size() < 20) return CL_INVALID_SAMPLER;
        cl_sampler sampler = CL(clCreateSampler)(m_on.context, setting(0), setting(1), setting(2), nullptr);
        return CL(clSetKernelArg)(m_kernel, index, sizeof(void*), static_cast<const void*>(&sampler));
    }

    cl_int setArgument(cl_uint index, ParameterKind kind) const {
        const ByteView given = bytesOfParameter(m_saved, index);
        const std::uint64_t word = given.size() == sizeof word ? loadBits(given.data(), sizeof word) : 0;
        if (kind == ParameterKind::Local) return CL(clSetKernelArg)(m_kernel, index, word, nullptr);
        if (kind == ParameterKind::Sampler) return setSampler(index, given);
        const bool mayBeMemory = kind != ParameterKind::Value;
        if (cl_mem object = mayBeMemory ? m_memory.objectOf(word) : nullptr)
            return CL(clSetKernelArg)(m_kernel, index, sizeof(void*), static_cast<const void*>(&object));
        if (mayBeMemory && regionOf(m_saved.regions, word))
            return CL(clSetKernelArgSVMPointer)(m_kernel, index,
                                                reinterpret_cast<void*>(m_memory.relocation().actual(word)));
        if (mayBeMemory && kind != ParameterKind::Unknown && word != 0) {
            throw Error(fmt::format(
                "The launch cannot be run again, since {} ({:#x}) is no memory that the dump holds.",
                titleOfParameter(m_saved, index), word));
        }
        return CL(clSetKernelArg)(m_kernel, index, given.size(),
                                  m_memory.relocation().actualArguments(given).data());
    }

    const SavedLaunch& m_saved;
    OpenClDevice m_on;
    OpenClMemory m_memory;
    cl_kernel m_kernel = nullptr;
};

}  // namespace

std::unique_ptr<DeviceLaunch> prepareOpenClLaunch(const SavedLaunch& saved,
                                                  std::optional<std::uint64_t> device) {
    return std::make_unique<OpenClLaunch>(saved, device);
}

}  // namespace lanescope::replaying
