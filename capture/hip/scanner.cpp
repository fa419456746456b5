#include "capture/hip/scanner.h"

#include <dlfcn.h>

#include "capture/guest/process.h"
#include "capture/hip/call.h"
#include "capture/hip/devices.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

constexpr const char* kPrelude = R"(
#define KERNEL extern "C" __global__
#define GLOBAL
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define ITEM __builtin_amdgcn_workitem_id_x()
#define ADD(to, value) __atomic_fetch_add(to, value, __ATOMIC_RELAXED)
#define OR(to, value) __atomic_fetch_or(to, value, __ATOMIC_RELAXED)
)";

/// From ROCm 5.3 on, the compiler is a library of its own, beside the runtime.
bool loadCompiler() {
    Dl_info runtime{};
    if (::dladdr(resolve(Function::hipMalloc), &runtime) == 0 || !runtime.dli_fname) return false;
    std::string path = runtime.dli_fname;
    const std::size_t at = path.rfind("libamdhip64");
    if (at != std::string::npos && !::dlopen(path.replace(at, 11, "libhiprtc").c_str(), RTLD_LAZY))
        ::dlerror();  // NOLINT(concurrency-mt-unsafe): the program must not find our error.
    return exists(Function::hiprtcCreateProgram);
}

Handle buildKernel(int device) {
    const std::string source = guest::surveySource(kPrelude);
    const std::string target = "--gpu-architecture=" + targetOf(device);
    const std::array options{"-O3", target.c_str()};
    Handle program = nullptr;
    if (!loadCompiler() ||
        real::hiprtcCreateProgram(&program, source.c_str(), "survey.hip", 0, nullptr, nullptr) != kSuccess)
        return nullptr;
    std::uint64_t size = 0;
    if (real::hiprtcCompileProgram(program, options.size(), options.data()) == kSuccess)
        real::hiprtcGetCodeSize(program, &size);
    Bytes& code = guest::immortal<std::map<int, Bytes>>()[device] = Bytes(size);
    Handle module = nullptr;
    Handle kernel = nullptr;
    if (size > 0 && real::hiprtcGetCode(program, code.data()) == kSuccess &&
        real::hipModuleLoadData(&module, code.data()) == kSuccess)
        real::hipModuleGetFunction(&kernel, module, guest::kSurveyKernel);
    real::hiprtcDestroyProgram(&program);
    return kernel;
}

Handle pointerTo(std::uint64_t address) {
    return reinterpret_cast<Handle>(address);
}

class Scanner final : public guest::Scanner {
public:
    explicit Scanner(int device)
        : guest::Scanner(MemoryKind::Device), m_device(device), m_kernel(buildKernel(device)) {
        if (!m_kernel)
            guest::warn(
                "HIP's run-time compiler could not build the kernel that scans memory, so that is done on "
                "the host.");
    }

    bool works() const { return m_kernel != nullptr; }

private:
    std::uint64_t allocate(std::uint64_t size) override {
        OwnCalls own;
        own.useDevice(m_device);
        Handle memory = nullptr;
        return real::hipMalloc(&memory, size) == kSuccess ? addressOf(memory) : 0;
    }

    void release(std::uint64_t memory) override {
        const OwnCalls own;
        real::hipFree(pointerTo(memory));
    }

    bool copy(std::uint64_t to, const spool::DumpedRegion& from) override {
        OwnCalls own;
        own.useDevice(m_device);
        return real::hipMemcpy(pointerTo(to), pointerTo(from.address), from.size, kDeviceToDevice) ==
                   kSuccess &&
               real::hipStreamSynchronize(nullptr) == kSuccess;
    }

    bool run(const spool::DumpedRegion& region, guest::AddressRange pointers, std::uint64_t results,
             std::span<guest::ChunkSurvey> surveys) override {
        OwnCalls own;
        own.useDevice(m_device);
        const std::array<Handle, 4> arguments{&region.address, &pointers.lowest, &pointers.span, &results};
        return real::hipMemcpy(pointerTo(results), surveys.data(), surveys.size_bytes(), kHostToDevice) ==
                   kSuccess &&
               real::hipModuleLaunchKernel(m_kernel, surveys.size(), 1, 1, guest::kSurveyGroupSize, 1, 1, 0,
                                           nullptr, arguments.data(), nullptr) == kSuccess &&
               real::hipMemcpy(surveys.data(), pointerTo(results), surveys.size_bytes(), kDeviceToHost) ==
                   kSuccess;
    }

    int m_device;
    Handle m_kernel;
};

struct Scanners : std::map<int, Scanner> {};

}  // namespace

guest::Scanner* scannerFor(const spool::DumpedRegion& region, int device) {
    OwnCalls own;
    own.useDevice(device);
    // In every release, hipPointerAttribute_t starts with the kind of memory and the device.
    std::array<std::int32_t, 32> attributes{};
    if (region.kind != MemoryKind::Device ||
        real::hipPointerGetAttributes(attributes.data(), pointerTo(region.address)) != kSuccess ||
        attributes[1] != device)
        return nullptr;
    Scanner& scanner = guest::immortal<Scanners>().try_emplace(device, device).first->second;
    return scanner.works() ? &scanner : nullptr;
}

void forgetScanner(int device) {
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Scanners>().erase(device);
}

}  // namespace lanescope::hip
