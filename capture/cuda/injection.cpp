#include "capture/cuda/injection.h"

#include <dlfcn.h>

#include <cstdlib>

#include "capture/cuda/callbacks.h"
#include "capture/cuda/cupti_library.h"
#include "capture/cuda/driver.h"
#include "capture/cuda/timing.h"
#include "capture/cuda/versions.h"
#include "capture/guest/lookup.h"
#include "capture/guest/process.h"
#include "capture/spool/guest.h"

namespace lanescope::cuda {
namespace {

enum class Client : std::uint8_t { Nobody, Recorder, Program };

constinit std::mutex clientMutex;
constinit std::atomic<Client> client = Client::Nobody;

/// The launcher puts the recorder in the place of a library that the user named.
void startUsersInjection() {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the driver reads the environment at this moment too.
    const char* path = std::getenv("LANESCOPE_DISPLACED_CUDA_INJECTION");
    if (!path || *path == '\0') return;
    void* library = ::dlopen(path, RTLD_LAZY);
    auto* start =
        reinterpret_cast<int (*)()>(library ? guest::systemDlsym()(library, "InitializeInjection") : nullptr);
    if (start) {
        start();
    } else {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): it is the thread's own.
        guest::warn("The library in CUDA_INJECTION64_PATH was not started: " + std::string(::dlerror()) +
                    '.');
    }
}

/// NVIDIA's OpenCL starts the same driver. Its work is not CUPTI's to time, but CUDA's may follow.
bool isStartedForOpenCl() {
    return !loadedLibrary("libnvidia-opencl").empty() && loadedLibrary("libcudart").empty();
}

TimingSource chooseTiming() {
    if (spool::recording()->settings.timing == spool::TimingRequest::Off) return TimingSource::Off;
    const CUptiResult result = startTiming(!isStartedForOpenCl());
    if (result == CUPTI_SUCCESS) return TimingSource::Activity;
    guest::warn("CUDA's device work has no times, because CUPTI refused with " + nameOf(result) + '.');
    return TimingSource::Off;
}

/// Returns what stood in the way, as the end of a sentence.
std::optional<std::string> becomeClient() {
    const std::lock_guard lock(clientMutex);
    if (client == Client::Program)
        return "the program uses CUPTI itself. Record it with its own profiler off.";
    if (auto problem = loadCupti()) return problem;
    const OwnWork own;
    const CUptiResult subscribed = subscribe();
    if (subscribed == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return "another profiler or debugger has CUPTI. Record the program without that.";
    if (subscribed != CUPTI_SUCCESS) {
        return "CUPTI refused with " + nameOf(subscribed) + ". Check that " + loadedLibrary("libcupti") +
               " supports this driver and GPU.";
    }
    spool::store(spool::TimingRecord{chooseTiming(), Api::Cuda});
    enableCallbacks();
    client = Client::Recorder;
    return std::nullopt;
}

}  // namespace

void yieldCupti() {
    if (client == Client::Program) return;
    const std::lock_guard lock(clientMutex);
    if (client == Client::Recorder) {
        const OwnWork own;
        unsubscribe();
        stopTiming();
        guest::warn(
            "The program began to use CUPTI itself, so its CUDA calls and work after that are missing. "
            "Record it with its own profiler off.");
    }
    client = Client::Program;
}

}  // namespace lanescope::cuda

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
    using namespace lanescope;
    static constinit std::atomic<bool> started = false;
    if (started.exchange(true)) return 1;
    guest::carefully([] {
        cuda::startUsersInjection();
        if (!spool::recording()) return;
        const auto problem = cuda::becomeClient();
        if (problem && !cuda::isStartedForOpenCl()) guest::warn("CUDA was not recorded: " + *problem);
    });
    return 1;
}
