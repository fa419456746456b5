#include "capture/cuda/launch_inference.h"

#include <array>
#include <atomic>
#include <mutex>
#include <tuple>
#include <utility>

#include "capture/cuda/cupti_library.h"
#include "capture/guest/handle.h"

namespace lanescope::cuda::inference {
namespace {

/// The per-thread version has the same.
using Arguments = cudaLaunchKernel_v7000_params;

constexpr std::uint32_t kLaunchesToTrust = 1024;

enum class Mode : std::uint8_t { Watching, Inferring, Never };

/// Whose function the program launches a kernel with.
enum class Launcher : std::uint8_t { New, Runtime, Driver, NoRoom };

class Launchers {
public:
    /// Returns what was known, and stores `seen` if nothing was.
    Launcher note(CUfunction kernel, Launcher seen) {
        const std::uint64_t key = guest::addressOf(kernel) << kLauncherBits;
        const std::size_t first = key * kGoldenRatio >> (64 - kIndexBits);
        for (std::size_t step = 0; step < kMaxSteps; ++step) {
            std::atomic<std::uint64_t>& entry = m_entries[(first + step) % m_entries.size()];
            std::uint64_t found = entry.load(std::memory_order_relaxed);
            if (found == 0 && entry.compare_exchange_strong(found, key | static_cast<std::uint64_t>(seen)))
                return Launcher::New;
            if ((found ^ key) >> kLauncherBits == 0) return static_cast<Launcher>(found ^ key);
        }
        return Launcher::NoRoom;
    }

private:
    static constexpr unsigned kLauncherBits = 2;
    static constexpr unsigned kIndexBits = 12;
    static constexpr std::size_t kMaxSteps = 32;
    static constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

    std::array<std::atomic<std::uint64_t>, std::size_t{1} << kIndexBits> m_entries{};
};

struct ThreadState {
    /// The runtime's launch that this thread is in, if that is one of `openCalls`.
    const Arguments* watched = nullptr;
    bool perThreadStream = false;
    /// Inference would have got it right.
    bool confirmed = false;
    Arguments inferred{};
};

constinit CUpti_SubscriberHandle subscriberHandle = nullptr;
constinit Launchers launchers;
/// Held to change the mode and the callbacks.
constinit std::mutex switching;
constinit std::atomic<Mode> mode = Mode::Never;
constinit bool callbacksOn = true;
constinit std::atomic<bool> hasInferred = false;
/// CUPTI makes no exit callback once they are off, so they stay on until these have ended.
constinit std::atomic<std::uint32_t> openCalls = 0;
constinit std::atomic<std::uint32_t> confirmedInARow = 0;
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadState thread;

const cuLaunchKernel_params& driverArguments(const CUpti_CallbackData& data) {
    return *static_cast<const cuLaunchKernel_params*>(data.functionParams);
}

Arguments infer(const cuLaunchKernel_params& it) {
    return {it.f,
            {it.gridDimX, it.gridDimY, it.gridDimZ},
            {it.blockDimX, it.blockDimY, it.blockDimZ},
            it.kernelParams,
            it.sharedMemBytes,
            it.hStream};
}

auto fieldsOf(const Arguments& it) {
    return std::tuple(it.func, it.gridDim.x, it.gridDim.y, it.gridDim.z, it.blockDim.x, it.blockDim.y,
                      it.blockDim.z, it.args, it.sharedMem, it.stream);
}

/// Call it with the lock.
void setCallbacks(bool on) {
    if (std::exchange(callbacksOn, on) == on) return;
    for (const auto id : {CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000,
                          CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_ptsz_v7000})
        cupti.cuptiEnableCallback(on ? 1 : 0, subscriberHandle, CUPTI_CB_DOMAIN_RUNTIME_API, id);
}

void watchAgain(Mode next) {
    if (mode == Mode::Never) return;
    const std::lock_guard lock(switching);
    if (mode == Mode::Never) return;
    setCallbacks(true);
    confirmedInARow = 0;
    mode = next;
}

void beginInferring() {
    const std::lock_guard lock(switching);
    if (mode != Mode::Watching || confirmedInARow < kLaunchesToTrust) return;
    hasInferred = true;
    mode = Mode::Inferring;
}

void closeCall() {
    if (--openCalls != 0 || mode != Mode::Inferring) return;
    const std::lock_guard lock(switching);
    if (mode == Mode::Inferring && openCalls == 0) setCallbacks(false);
}

}  // namespace

Part partOf(std::string_view name) {
    if (name == "cudaLaunchKernel") return Part::RuntimeLaunch;
    if (name == "cuLaunchKernel") return Part::DriverLaunch;
    if (name == "cuLibraryGetKernel" || name == "cuModuleGetFunction") return Part::FindsKernel;
    if (name == "cuLibraryUnload" || name == "cuModuleUnload") return Part::UnloadsCode;
    return Part::None;
}

void allow(CUpti_SubscriberHandle subscriber) {
    subscriberHandle = subscriber;
    mode = Mode::Watching;
}

void forbid() {
    watchAgain(Mode::Never);
}

bool enterRuntimeLaunch(const CUpti_CallbackData& data, bool perThreadStream) {
    if (mode == Mode::Never) return true;
    ++openCalls;
    if (mode == Mode::Inferring) {
        closeCall();
        return false;
    }
    thread = {static_cast<const Arguments*>(data.functionParams), perThreadStream};
    return true;
}

void leaveRuntimeLaunch(bool succeeded) {
    if (!std::exchange(thread.watched, nullptr)) return;
    if (!succeeded || !thread.confirmed) {
        watchAgain(Mode::Never);
    } else if (++confirmedInARow >= kLaunchesToTrust) {
        beginInferring();
    }
    closeCall();
}

void checkDriverLaunch(const CUpti_CallbackData& data, bool perThreadStream) {
    if (!thread.watched) return;
    const cuLaunchKernel_params& arguments = driverArguments(data);
    const Launcher known = launchers.note(arguments.f, Launcher::Runtime);
    thread.confirmed = (known == Launcher::New || known == Launcher::Runtime) &&
                       perThreadStream == thread.perThreadStream &&
                       fieldsOf(infer(arguments)) == fieldsOf(*thread.watched);
}

const void* inferRuntimeLaunch(const CUpti_CallbackData& data) {
    if (mode == Mode::Never) return nullptr;
    const cuLaunchKernel_params& arguments = driverArguments(data);
    const Launcher known = launchers.note(arguments.f, Launcher::Driver);
    if (known == Launcher::Runtime && hasInferred) return &(thread.inferred = infer(arguments));
    if (known != Launcher::Driver) watchAgain(known == Launcher::New ? Mode::Watching : Mode::Never);
    return nullptr;
}

void onKernelFound() {
    watchAgain(Mode::Watching);
}

}  // namespace lanescope::cuda::inference
