#include "capture/opencl/data/scanner.h"

#include <map>

#include "capture/guest/handle.h"
#include "capture/guest/process.h"
#include "capture/opencl/query.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

constexpr const char* kPrelude = R"(
#define KERNEL __kernel
#define GLOBAL __global
#define GROUP (get_global_id(0) / 256)
#define ITEM (get_global_id(0) % 256)
#define ADD atomic_add
#define OR atomic_or
)";

cl_mem objectOf(std::uint64_t handle) {
    return reinterpret_cast<cl_mem>(handle);
}

/// Its queue keeps the context, and so its handle, to the end of the process.
class Scanner final : public guest::Scanner {
public:
    Scanner(cl_context context, cl_device_id device)
        : guest::Scanner(MemoryKind::Buffer),
          m_context(context),
          m_queue(real::clCreateCommandQueue(context, device, 0, nullptr)) {
        const std::string source = guest::surveySource(kPrelude);
        const char* text = source.c_str();
        cl_program program = real::clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
        if (m_queue != nullptr && program != nullptr &&
            real::clBuildProgram(program, 1, &device, "-w", nullptr, nullptr) == CL_SUCCESS)
            m_kernel = real::clCreateKernel(program, guest::kSurveyKernel, nullptr);
        if (m_kernel == nullptr)
            guest::warn("OpenCL could not build the kernel that scans memory, so that is done on the host.");
    }

    bool works() const { return m_kernel != nullptr; }

private:
    std::uint64_t allocate(std::uint64_t size) override {
        return guest::addressOf(real::clCreateBuffer(m_context, CL_MEM_READ_WRITE, size, nullptr, nullptr));
    }

    void release(std::uint64_t memory) override { real::clReleaseMemObject(objectOf(memory)); }

    bool copy(std::uint64_t to, const spool::DumpedRegion& from) override {
        return real::clEnqueueCopyBuffer(m_queue, objectOf(from.address), objectOf(to), 0, 0, from.size, 0,
                                         nullptr, nullptr) == CL_SUCCESS &&
               real::clFinish(m_queue) == CL_SUCCESS;
    }

    bool run(const spool::DumpedRegion& region, guest::AddressRange pointers, std::uint64_t results,
             std::span<guest::ChunkSurvey> surveys) override {
        const auto flags =
            query<cl_mem_flags>(real::clGetMemObjectInfo, objectOf(region.address), CL_MEM_FLAGS);
        if ((flags.value_or(0) & CL_MEM_WRITE_ONLY) != 0) {
            const auto readable = copyOf(region);
            return readable && run(*readable, pointers, results, surveys);
        }
        cl_uint index = 0;
        for (const std::uint64_t word : {region.address, pointers.lowest, pointers.span, results}) {
            if (real::clSetKernelArg(m_kernel, index++, sizeof word, &word) != CL_SUCCESS) return false;
        }
        const std::size_t items = surveys.size() * guest::kSurveyGroupSize;
        const std::size_t size = surveys.size_bytes();
        return real::clEnqueueWriteBuffer(m_queue, objectOf(results), CL_TRUE, 0, size, surveys.data(), 0,
                                          nullptr, nullptr) == CL_SUCCESS &&
               real::clEnqueueNDRangeKernel(m_queue, m_kernel, 1, nullptr, &items, nullptr, 0, nullptr,
                                            nullptr) == CL_SUCCESS &&
               real::clEnqueueReadBuffer(m_queue, objectOf(results), CL_TRUE, 0, size, surveys.data(), 0,
                                         nullptr, nullptr) == CL_SUCCESS;
    }

    cl_context m_context;
    cl_command_queue m_queue;
    cl_kernel m_kernel = nullptr;
};

}  // namespace

guest::Scanner* scannerOf(cl_command_queue queue) {
    const auto context = query<cl_context>(real::clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    const auto device = query<cl_device_id>(real::clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    if (!context || !device) return nullptr;
    const bool isCpu = (query<cl_device_type>(real::clGetDeviceInfo, *device, CL_DEVICE_TYPE).value_or(0) &
                        CL_DEVICE_TYPE_CPU) != 0;
    if (!guest::scansOnDevice(spool::recording()->settings.dumpsOnNan && !isCpu)) return nullptr;
    auto& scanners = guest::immortal<std::map<std::pair<cl_context, cl_device_id>, Scanner>>();
    Scanner& scanner = scanners.try_emplace({*context, *device}, *context, *device).first->second;
    return scanner.works() ? &scanner : nullptr;
}

}  // namespace lanescope::opencl::data
