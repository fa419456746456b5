// A HIP or CUDA launch on a device.

#include "capture/replay/device_launch.h"
#include "capture/replay/module_memory.h"
#include "core/codeobject/elf_file.h"
#include "core/codeobject/metadata.h"
#include "core/codeobject/unpack.h"

namespace lanescope::replaying {
namespace {

using runtimes::Runtime;
using Handle = void*;
/// Each parameter's offset and size.
using Layout = std::vector<std::pair<std::size_t, std::size_t>>;

constexpr const char* kOtherArguments =
    "The given code's kernel takes other arguments than the recorded one.";

// CUlaunchAttribute and CUlaunchConfig.
struct LaunchAttribute {
    enum Kind : std::uint64_t { Cooperative = 2, Cluster = 4 };
    Kind kind;
    std::array<std::uint32_t, 16> value;
};
struct LaunchConfig {
    Dim3 grid;
    Dim3 block;
    std::uint32_t sharedBytes = 0;
    Handle stream = nullptr;
    const LaunchAttribute* attributes = nullptr;
    std::uint32_t attributeCount = 0;
};

Layout layoutIn(ByteView amdCode, const Kernel& kernel) {
    const CodeObjectMetadata metadata = readMetadata(ElfFile(amdCode));
    const KernelMetadata* found = metadata.findKernel(kernel.mangledName);
    if (found == nullptr) throw Error(fmt::format("The code object has no kernel {}.", kernel.name));
    Layout layout;
    for (const ArgumentSlot& slot : found->arguments) layout.emplace_back(slot.offset, slot.size);
    return layout;
}

class ModuleLaunch final : public DeviceLaunch {
public:
    ModuleLaunch(const SavedLaunch& saved, ByteView otherCode, std::optional<std::uint64_t> wanted)
        : m_saved(saved), m_runtime(Runtime::of(saved.kernel.api)) {
        const int device = openDevice(wanted);
        const Handle module = load(otherCode.empty() ? saved.codeObject : otherCode, device);
        const ModuleMemory& memory = m_memory.emplace(m_runtime, saved, device, module);
        isRelocated = memory.isRelocated();
        missingInput = memory.missingVariable();
        m_arguments = memory.relocation().actualArguments(saved.launch.arguments);
        for (const auto& [offset, size] : m_layout) {
            if (offset + size > m_arguments.size())
                throw Error("The capture is damaged: the launch lacks some of its arguments.");
            m_pointers.push_back(m_arguments.data() + offset);
        }
        for (Handle& event : m_events)
            m_runtime.call({"hipEventCreateWithFlags", "cuEventCreate"}, &event, 0U);
    }

    void restore() override {
        m_memory.value().restore();
        m_runtime.call(kSynchronise);
    }

    double run() override {
        constexpr Runtime::Name kRecord{"hipEventRecord", "cuEventRecord"};
        m_runtime.call(kRecord, m_events[0], Handle{});
        if (const int status = m_runtime.isHip() ? launchHip() : launchCuda(); status != 0)
            throw Error(
                fmt::format("{} would not start the kernel: {}.", deviceName, m_runtime.nameOf(status)));
        m_runtime.attempt(kRecord, m_events[1], Handle{});
        if (const int status = m_runtime.attempt(kSynchronise); status != 0)
            throw KernelFault("the device reported " + m_runtime.nameOf(status));
        float milliseconds = 0;
        m_runtime.call({"hipEventElapsedTime", "cuEventElapsedTime"}, &milliseconds, m_events[0],
                       m_events[1]);
        return milliseconds / 1e3;
    }

    bool read(std::size_t region, std::uint64_t offset, std::span<std::byte> into) override {
        return m_memory.value().read(region, offset, into);
    }

private:
    static constexpr Runtime::Name kSynchronise{"hipDeviceSynchronize", "cuCtxSynchronize"};

    int openDevice(std::optional<std::uint64_t> wanted) {
        std::vector<std::string> names(m_runtime.countDevices("; use --on emulator"));
        for (std::size_t i = 0; i < names.size(); ++i)
            names[i] = m_runtime.text({"hipDeviceGetName", "cuDeviceGetName"}, static_cast<int>(i));
        const auto device = static_cast<int>(chooseDevice(m_saved, names, wanted));
        deviceName = names[device];
        m_runtime.useDevice(device);
        return device;
    }

    Handle load(ByteView given, int device) {
        m_code = m_runtime.isHip() ? unpackCodeObject(given, TargetId::parse(m_runtime.hipTargetOf(device)))
                                   : Bytes(given.begin(), given.end());
        if (m_runtime.isHip()) {
            m_layout = layoutIn(m_saved.codeObject, m_saved.kernel);
            if (layoutIn(m_code, m_saved.kernel) != m_layout) throw Error(kOtherArguments);
        }
        // PTX is a C string.
        m_code.emplace_back();
        Handle module = nullptr;
        if (const int status =
                m_runtime.attempt({"hipModuleLoadData", "cuModuleLoadData"}, &module, m_code.data());
            status != 0) {
            throw Error(
                fmt::format("{} cannot load the code ({}); it was recorded on {} ({}). Give the kernel's "
                            "source with --code.",
                            deviceName, m_runtime.nameOf(status), m_saved.deviceName, m_saved.architecture));
        }
        if (m_runtime.attempt({"hipModuleGetFunction", "cuModuleGetFunction"}, &m_function, module,
                              m_saved.kernel.mangledName.c_str()) != 0)
            throw Error(fmt::format("The code has no kernel {}.", m_saved.kernel.name));
        if (!m_runtime.isHip()) prepareCudaFunction();
        return module;
    }

    void prepareCudaFunction() {
        for (const KernelParameter& parameter :
             m_saved.kernel.parameters.value_or(std::vector<KernelParameter>()))
            m_layout.emplace_back(parameter.offset, parameter.size);
        Layout loaded;
        for (std::pair<std::size_t, std::size_t> slot;
             m_runtime.attempt({"", "cuFuncGetParamInfo"}, m_function, loaded.size(), &slot.first,
                               &slot.second) == 0;)
            loaded.push_back(slot);
        if (loaded != m_layout) throw Error(kOtherArguments);
        // The program must have raised these limits, if the launch is beyond them.
        constexpr int kMostDynamicShared = 8;
        constexpr int kAllowsLargeClusters = 14;
        const Launch& launch = m_saved.launch;
        m_runtime.attempt({"", "cuFuncSetAttribute"}, m_function, kMostDynamicShared,
                          static_cast<int>(launch.dynamicLds));
        if (launch.cluster.volume() > 8)
            m_runtime.attempt({"", "cuFuncSetAttribute"}, m_function, kAllowsLargeClusters, 1);
    }

    int launchCuda() {
        const Launch& launch = m_saved.launch;
        std::vector<LaunchAttribute> attributes;
        if (launch.cooperative) attributes.push_back({LaunchAttribute::Cooperative, {1}});
        if (launch.cluster.volume() != 0)
            attributes.push_back(
                {LaunchAttribute::Cluster, {launch.cluster.x, launch.cluster.y, launch.cluster.z}});
        const LaunchConfig config{launch.grid,       launch.block,
                                  launch.dynamicLds, nullptr,
                                  attributes.data(), static_cast<std::uint32_t>(attributes.size())};
        return m_runtime.attempt({"", "cuLaunchKernelEx"}, &config, m_function, m_pointers.data(), Handle{});
    }

    int launchHip() {
        const Launch& launch = m_saved.launch;
        const auto start = [&](const char* name, Dim3 grid, auto lds, auto... rest) {
            return m_runtime.attempt({name}, m_function, grid.x, grid.y, grid.z, launch.block.x,
                                     launch.block.y, launch.block.z, lds, Handle{}, m_pointers.data(),
                                     rest...);
        };
        if (launch.cooperative)
            return start("hipModuleLaunchCooperativeKernel", launch.grid, launch.dynamicLds);
        if (!launch.workItems)
            return start("hipModuleLaunchKernel", launch.grid, launch.dynamicLds, Handle{});
        const char* name = m_runtime.library().find("hipExtModuleLaunchKernel")
                               ? "hipExtModuleLaunchKernel"
                               : "_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_"
                                 "tPPvS4_P11ihipEvent_tS6_j";
        return start(name, *launch.workItems, std::size_t{launch.dynamicLds}, Handle{}, Handle{}, Handle{},
                     0U);
    }

    const SavedLaunch& m_saved;
    const Runtime& m_runtime;
    Bytes m_code;
    Handle m_function = nullptr;
    Layout m_layout;
    std::optional<ModuleMemory> m_memory;
    Bytes m_arguments;
    std::vector<void*> m_pointers;
    std::array<Handle, 2> m_events{};
};

}  // namespace

std::unique_ptr<DeviceLaunch> prepareModuleLaunch(const SavedLaunch& saved, ByteView otherCode,
                                                  std::optional<std::uint64_t> device) {
    return std::make_unique<ModuleLaunch>(saved, otherCode, device);
}

}  // namespace lanescope::replaying
