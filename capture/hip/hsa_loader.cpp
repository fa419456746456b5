#include "capture/hip/hsa_loader.h"

#include <cstdlib>

#include "capture/hip/batch_times.h"
#include "capture/hip/call.h"
#include "capture/hip/code_objects.h"
#include "capture/hip/runtime.h"
#include "capture/spool/guest.h"

namespace lanescope::hip {
namespace {

/// Every HSA handle is a structure of one 64-bit number, and is passed as that number is.
using HsaHandle = std::uint64_t;
using HsaStatus = std::int32_t;
constexpr HsaStatus kHsaSuccess = 0;
constexpr HsaStatus kHsaError = 0x1000;

enum SystemInfo : std::int32_t { kTimestamp = 2, kTimestampFrequency = 3 };
constexpr std::int32_t kSymbolInfoKernelObject = 22;

template <class Signature>
class HsaFunction;

template <class... Arguments>
class HsaFunction<HsaStatus(Arguments...)> {
public:
    explicit constexpr HsaFunction(const char* name) : m_name(name) {}

    const char* name() const { return m_name; }
    void find() {
        if (!m_address) m_address = findHiddenSymbol(m_name);
    }
    HsaStatus operator()(Arguments... arguments) {
        find();
        void* const address = m_address;
        return address ? reinterpret_cast<HsaStatus (*)(Arguments...)>(address)(arguments...) : kHsaError;
    }

private:
    const char* m_name;
    std::atomic<void*> m_address = nullptr;
};

constinit HsaFunction<HsaStatus(Handle, std::size_t, HsaHandle*)> createReader(
    "hsa_code_object_reader_create_from_memory");
constinit HsaFunction<HsaStatus(HsaHandle, HsaHandle, HsaHandle, const char*, Handle)> loadCodeObject(
    "hsa_executable_load_agent_code_object");
constinit HsaFunction<HsaStatus(HsaHandle, const char*)> freezeExecutable("hsa_executable_freeze");
constinit HsaFunction<HsaStatus(HsaHandle)> destroyExecutable("hsa_executable_destroy");
constinit HsaFunction<HsaStatus(HsaHandle, const char*, const HsaHandle*, HsaHandle*)> findSymbol(
    "hsa_executable_get_symbol_by_name");
constinit HsaFunction<HsaStatus(HsaHandle, std::int32_t, void*)> symbolInfo("hsa_executable_symbol_get_info");
constinit HsaFunction<HsaStatus(std::int32_t, void*)> systemInfo("hsa_system_get_info");
constinit HsaFunction<HsaStatus(void*, Handle, std::size_t)> copyMemory("hsa_memory_copy");
constinit HsaFunction<HsaStatus(HsaHandle, HsaHandle, DispatchTime*)> dispatchTime(
    "hsa_amd_profiling_get_dispatch_time");

/// The runtime makes a reader, loads it and freezes the executable in one go, on one thread.
struct LoadInProgress {
    ByteView image;
    HsaHandle reader = 0;
    HsaHandle executable = 0;
    HsaHandle agent = 0;
};
constinit thread_local LoadInProgress load;

std::uint64_t kernelAddress(const LoadInProgress& loaded, const std::string& descriptor) {
    HsaHandle symbol = 0;
    std::uint64_t address = 0;
    if (findSymbol(loaded.executable, descriptor.c_str(), &loaded.agent, &symbol) != kHsaSuccess) return 0;
    return symbolInfo(symbol, kSymbolInfoKernelObject, &address) == kHsaSuccess ? address : 0;
}

/// Today the two clocks are the same one, and then the offset is exactly 0.
std::uint64_t measureClockOffset() {
    constexpr int kSamples = 5;
    constexpr Time kRounding = 1000;
    const spool::ErrnoGuard errnoGuard;
    std::uint64_t frequency = 0;
    if (systemInfo(kTimestampFrequency, &frequency) != kHsaSuccess || frequency == 0) return 0;

    Time offset = 0;
    Time uncertainty = kMaxTime;
    for (int i = 0; i < kSamples; ++i) {
        std::uint64_t ticks = 0;
        const Time before = spool::now();
        if (systemInfo(kTimestamp, &ticks) != kHsaSuccess) return 0;
        const Time halfWidth = (spool::now() - before) / 2;
        if (halfWidth >= uncertainty) continue;
        uncertainty = halfWidth;
        offset = before + halfWidth - static_cast<Time>(static_cast<long double>(ticks) * 1e9L / frequency);
    }
    return std::abs(offset) <= uncertainty + kRounding ? 0 : static_cast<std::uint64_t>(offset);
}

}  // namespace

bool isInterposedHsaFunction(std::string_view name) {
    return name == createReader.name() || name == loadCodeObject.name() || name == freezeExecutable.name() ||
           name == destroyExecutable.name() || name == dispatchTime.name();
}

std::uint64_t deviceClockOffset() {
    static const std::uint64_t offset = measureClockOffset();
    return offset;
}

bool copyThroughHsa(std::span<std::byte> into, std::uint64_t address) {
    return copyMemory(into.data(), reinterpret_cast<Handle>(address), into.size()) == kHsaSuccess;
}

#pragma GCC visibility push(default)
extern "C" {

HsaStatus hsa_code_object_reader_create_from_memory(Handle image, std::size_t size, HsaHandle* reader) {
    const HsaStatus status = createReader(image, size, reader);
    if (status == kHsaSuccess) load = {{static_cast<const std::byte*>(image), size}, *reader};
    return status;
}

HsaStatus hsa_executable_load_agent_code_object(HsaHandle executable, HsaHandle agent, HsaHandle reader,
                                                const char* options, Handle loaded) {
    const HsaStatus status = loadCodeObject(executable, agent, reader, options, loaded);
    if (status == kHsaSuccess && reader == load.reader) load = {load.image, reader, executable, agent};
    return status;
}

HsaStatus hsa_executable_freeze(HsaHandle executable, const char* options) {
    const HsaStatus status = freezeExecutable(executable, options);
    // The runtime's own thread calls these two. It must not look them up: that waits for the loader's lock,
    // whose holder may be a library's constructor that is waiting for the device.
    systemInfo.find();
    dispatchTime.find();
    const LoadInProgress loaded = std::exchange(load, {});
    // Outside a HIP call, the code is another library's, such as OpenMP's.
    if (status == kHsaSuccess && loaded.executable == executable && guest::isInsideCall()) {
        const spool::ErrnoGuard errnoGuard;
        addLoadedCode(executable, loaded.image,
                      [&](const std::string& name) { return kernelAddress(loaded, name); });
    }
    return status;
}

HsaStatus hsa_executable_destroy(HsaHandle executable) {
    removeLoadedCode(executable);
    return destroyExecutable(executable);
}

HsaStatus hsa_amd_profiling_get_dispatch_time(HsaHandle agent, HsaHandle signal, DispatchTime* time) {
    const HsaStatus status = dispatchTime(agent, signal, time);
    if (status == kHsaSuccess) noteFetched(*time);
    return status;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace lanescope::hip
