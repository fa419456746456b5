#include "capture/babel/device.h"
#include "capture/runtimes/hip_compiler.h"

namespace lanescope::babel {
namespace {

using runtimes::Runtime;
using Handle = void*;
using Address = std::uint64_t;

class ModuleDevice final : public Device {
public:
    explicit ModuleDevice(const DeviceFacts& facts)
        : m_runtime(Runtime::of(facts.api)), m_device(static_cast<int>(facts.number)) {
        m_runtime.useDevice(m_device);
    }

    ~ModuleDevice() override {
        for (const Address buffer : m_buffers) {
            if (buffer != 0) m_free(buffer);
        }
        if (m_module) m_unload(m_module);
        if (m_release) m_release(m_device);
    }

    Room room() override {
        std::size_t free = 0;
        std::size_t total = 0;
        m_runtime.call({"hipMemGetInfo", "cuMemGetInfo_v2"}, &free, &total);
        return {free, free};
    }

    void compile(const Shape& shape) override {
        m_shape = shape;
        const std::string code = m_runtime.isHip()
                                     ? compileHip(m_runtime, hipSource(shape), "babel.hip", m_device)
                                     : ptxSource(shape);
        m_runtime.call({"hipModuleLoadData", "cuModuleLoadData"}, &m_module, code.c_str());
        for (std::size_t i = 0; i < kKernels.size(); ++i)
            m_runtime.call({"hipModuleGetFunction", "cuModuleGetFunction"}, &m_kernels[i], m_module,
                           std::string(kKernels[i].symbol).c_str());
    }

    void allocate(const std::array<std::uint64_t, kBufferCount>& sizes) override {
        for (std::size_t i = 0; i < sizes.size(); ++i)
            m_runtime.call({"hipMalloc", "cuMemAlloc_v2"}, &m_buffers[i], sizes[i]);
    }

    void launch(Kernel kernel, std::uint64_t groups, std::uint64_t elements) override {
        auto narrow = static_cast<float>(kScalar);
        double wide = kScalar;
        std::array<void*, kBufferCount + 2> arguments{};
        for (std::size_t i = 0; i < kBufferCount; ++i) arguments[i] = &m_buffers[i];
        arguments[kBufferCount] = &elements;
        arguments.back() = m_shape.isFloat ? static_cast<void*>(&narrow) : &wide;
        m_runtime.check(m_launch(m_kernels[toNumber(kernel)], static_cast<unsigned>(groups), 1, 1,
                                 m_shape.groupSize, 1, 1, 0, nullptr, arguments.data(), nullptr),
                        kLaunch);
    }

    void copy(Buffer to, Buffer from, std::uint64_t size) override {
        m_runtime.check(m_copy(at(to), at(from), size, nullptr), kCopy);
    }

    void finish() override { m_runtime.check(m_finish(), kFinish); }

    void write(Buffer to, std::uint64_t offset, ByteView bytes) override {
        m_runtime.call({"hipMemcpyHtoD", "cuMemcpyHtoD_v2"}, at(to) + offset, bytes.data(), bytes.size());
    }

    void read(Buffer from, std::uint64_t offset, std::span<std::byte> into) override {
        m_runtime.check(m_read(into.data(), at(from) + offset, into.size()), kRead);
    }

private:
    static constexpr Runtime::Name kLaunch{"hipModuleLaunchKernel", "cuLaunchKernel"};
    static constexpr Runtime::Name kCopy{"hipMemcpyDtoDAsync", "cuMemcpyDtoDAsync_v2"};
    static constexpr Runtime::Name kFinish{"hipDeviceSynchronize", "cuCtxSynchronize"};
    static constexpr Runtime::Name kRead{"hipMemcpyDtoH", "cuMemcpyDtoH_v2"};

    Address at(Buffer buffer) const { return m_buffers[toNumber(buffer)]; }

    const Runtime& m_runtime;
    int m_device;
    // Those that are timed, or that the destructor calls, are looked up beforehand.
    using U = unsigned;
    int (*m_launch)(Handle, U, U, U, U, U, U, U, Handle, void**, void**) =
        m_runtime.function<Handle, U, U, U, U, U, U, U, Handle, void**, void**>(kLaunch);
    int (*m_copy)(Address, Address, std::size_t,
                  Handle) = m_runtime.function<Address, Address, std::size_t, Handle>(kCopy);
    int (*m_finish)() = m_runtime.function<>(kFinish);
    int (*m_read)(void*, Address, std::size_t) = m_runtime.function<void*, Address, std::size_t>(kRead);
    int (*m_free)(Address) = m_runtime.function<Address>({"hipFree", "cuMemFree_v2"});
    int (*m_unload)(Handle) = m_runtime.function<Handle>({"hipModuleUnload", "cuModuleUnload"});
    int (*m_release)(int) = m_runtime.isHip() ? nullptr
                                              : m_runtime.function<int>({"", "cuDevicePrimaryCtxRelease_v2"});
    Shape m_shape;
    Handle m_module = nullptr;
    std::array<Handle, kKernels.size()> m_kernels{};
    std::array<Address, kBufferCount> m_buffers{};
};

}  // namespace

std::vector<DeviceFacts> listModuleDevices(Api api) {
    constexpr Runtime::Both<int> kCacheSize{19, 38};
    constexpr Runtime::Both<int> kUnitCount{63, 16};
    constexpr Runtime::Both<int> kMaxGroupSize{56, 1};
    const Runtime& runtime = Runtime::of(api);
    const int count = runtime.countDevices("; add --emulate to run on the emulated one");
    std::vector<DeviceFacts> devices;
    for (int device = 0; device < count; ++device) {
        DeviceFacts facts{.api = api,
                          .number = static_cast<std::uint32_t>(device),
                          .name = runtime.text({"hipDeviceGetName", "cuDeviceGetName"}, device),
                          .pciAddress = runtime.text({"hipDeviceGetPCIBusId", "cuDeviceGetPCIBusId"}, device),
                          .cache = runtime.attribute(kCacheSize, device),
                          .units = runtime.attribute(kUnitCount, device),
                          .maxGroupSize = runtime.attribute(kMaxGroupSize, device)};
        runtime.attempt({"hipDeviceTotalMem", "cuDeviceTotalMem_v2"}, &facts.memory, device);
        facts.isEmulated = facts.name.starts_with("Lanescope emulated");
        if (runtime.isHip()) facts.cache = std::max(facts.cache, lastCacheOfAmd(runtime.hipTargetOf(device)));
        devices.push_back(std::move(facts));
    }
    return devices;
}

std::unique_ptr<Device> openModuleDevice(const DeviceFacts& facts) {
    return std::make_unique<ModuleDevice>(facts);
}

}  // namespace lanescope::babel
