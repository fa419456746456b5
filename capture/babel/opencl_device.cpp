#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "capture/babel/device.h"
#include "capture/runtimes/opencl_loader.h"

namespace lanescope::babel {
namespace {

using runtimes::Owned;

/// A driver may allocate an array only at its first use.
void check(cl_int status, std::string_view doing) {
    runtimes::checkOpenCl(status, doing, "; use a smaller array");
}

template <typename Number>
Number numberOf(cl_device_id device, cl_device_info name) {
    Number number{};
    CL(clGetDeviceInfo)(device, name, sizeof number, &number, nullptr);
    return number;
}

/// NVIDIA's OpenCL gives the size of the first caches, and its CUDA that of the last.
std::uint64_t lastCacheOfNvidia(const std::string& name) {
    try {
        const std::vector<DeviceFacts> devices = listModuleDevices(Api::Cuda);
        const auto found = std::ranges::find(devices, name, &DeviceFacts::name);
        return found == devices.end() ? 0 : found->cache;
    } catch (const Error&) {
        return 0;
    }
}

class OpenClDevice final : public Device {
public:
    explicit OpenClDevice(const DeviceFacts& facts)
        : m_facts(facts), m_device(runtimes::openClDevices().at(facts.number)) {
        cl_int status = CL_SUCCESS;
        m_context.reset(CL(clCreateContext)(nullptr, 1, &m_device, nullptr, nullptr, &status));
        check(status, "make a context");
        m_queue.reset(CL(clCreateCommandQueue)(m_context.get(), m_device, 0, &status));
        check(status, "make a queue");
    }

    Room room() override {
        return {m_facts.memory, numberOf<cl_ulong>(m_device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)};
    }

    void compile(const Shape& shape) override {
        m_shape = shape;
        if (!shape.isFloat && numberOf<cl_device_fp_config>(m_device, CL_DEVICE_DOUBLE_FP_CONFIG) == 0)
            throw Error(fmt::format("{} has no double precision; add --float.", describe(m_facts)));
        m_program = runtimes::buildSource(m_context.get(), m_device, openClSource(shape, m_facts.isCpu));
        cl_int status = CL_SUCCESS;
        for (const KernelFacts& kernel : kKernels) {
            m_kernels.emplace_back(
                CL(clCreateKernel)(m_program.get(), std::string(kernel.symbol).c_str(), &status),
                CL(clReleaseKernel));
            check(status, "find a kernel");
        }
    }

    void allocate(const std::array<std::uint64_t, kBufferCount>& sizes) override {
        for (const std::uint64_t size : sizes) {
            cl_int status = CL_SUCCESS;
            m_buffers.emplace_back(
                CL(clCreateBuffer)(m_context.get(), CL_MEM_READ_WRITE, size, nullptr, &status),
                CL(clReleaseMemObject));
            runtimes::checkOpenCl(status, "allocate the arrays");
            setArgument(m_buffers.size() - 1, m_buffers.back().get());
        }
        m_shape.isFloat ? setArgument(kBufferCount + 1, static_cast<float>(kScalar))
                        : setArgument(kBufferCount + 1, kScalar);
    }

    void launch(Kernel kernel, std::uint64_t groups, std::uint64_t elements) override {
        if (std::exchange(m_elements, elements) != elements) setArgument(kBufferCount, elements);
        const std::size_t group = m_shape.groupSize;
        const std::size_t all = groups * group;
        check(CL(clEnqueueNDRangeKernel)(m_queue.get(), m_kernels[toNumber(kernel)].get(), 1, nullptr, &all,
                                         &group, 0, nullptr, nullptr),
              "launch a kernel");
    }

    void copy(Buffer to, Buffer from, std::uint64_t size) override {
        check(CL(clEnqueueCopyBuffer)(m_queue.get(), at(from), at(to), 0, 0, size, 0, nullptr, nullptr),
              "copy an array");
    }

    void finish() override { check(CL(clFinish)(m_queue.get()), "run a kernel"); }

    void write(Buffer to, std::uint64_t offset, ByteView bytes) override {
        check(CL(clEnqueueWriteBuffer)(m_queue.get(), at(to), CL_TRUE, offset, bytes.size(), bytes.data(), 0,
                                       nullptr, nullptr),
              "write a buffer");
    }

    void read(Buffer from, std::uint64_t offset, std::span<std::byte> into) override {
        check(CL(clEnqueueReadBuffer)(m_queue.get(), at(from), CL_TRUE, offset, into.size(), into.data(), 0,
                                      nullptr, nullptr),
              "read a buffer");
    }

private:
    cl_mem at(Buffer buffer) const { return m_buffers[toNumber(buffer)].get(); }

    template <typename Value>
    void setArgument(std::size_t index, Value value) {
        for (const Owned<cl_kernel>& kernel : m_kernels) {
            // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle.
            check(CL(clSetKernelArg)(kernel.get(), static_cast<cl_uint>(index), sizeof value, &value),
                  "set an argument");
        }
    }

    DeviceFacts m_facts;
    cl_device_id m_device;
    Shape m_shape;
    std::uint64_t m_elements = 0;
    Owned<cl_context> m_context{nullptr, CL(clReleaseContext)};
    Owned<cl_command_queue> m_queue{nullptr, CL(clReleaseCommandQueue)};
    Owned<cl_program> m_program{nullptr, CL(clReleaseProgram)};
    std::vector<Owned<cl_kernel>> m_kernels;
    std::vector<Owned<cl_mem>> m_buffers;
};

}  // namespace

std::vector<DeviceFacts> listOpenClDevices() {
    constexpr cl_uint kNvidia = 0x10de;
    std::vector<DeviceFacts> devices;
    for (cl_device_id device : runtimes::openClDevices()) {
        DeviceFacts facts{
            .api = Api::OpenCl,
            .number = static_cast<std::uint32_t>(devices.size()),
            .name = runtimes::nameOf(device),
            .memory = numberOf<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
            .units = numberOf<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
            .maxGroupSize =
                static_cast<std::uint32_t>(numberOf<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
            .isCpu = (numberOf<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0};
        const bool isNvidia = numberOf<cl_uint>(device, CL_DEVICE_VENDOR_ID) == kNvidia;
        facts.cache = std::max(numberOf<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
                               isNvidia ? lastCacheOfNvidia(facts.name) : lastCacheOfAmd(facts.name));
        devices.push_back(std::move(facts));
    }
    return devices;
}

std::unique_ptr<Device> openOpenClDevice(const DeviceFacts& facts) {
    return std::make_unique<OpenClDevice>(facts);
}

}  // namespace lanescope::babel
