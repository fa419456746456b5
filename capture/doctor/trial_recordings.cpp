#include "capture/doctor/trial_recordings.h"

#include <fmt/format.h>

#include <array>

#include "capture/collector/collector.h"
#include "capture/doctor/probe.h"
#include "capture/launcher/preload.h"
#include "capture/runtimes/opencl_loader.h"

namespace lanescope {
namespace {

using Result = Check::Result;

struct Trial {
    /// The devices' names; absent if the probe crashed or hung.
    std::optional<std::string> devices;
    CollectedCapture capture;
};

/// The child is not started afresh, so the recorder gets in only through the runtime's own variable.
Trial recordTrial(const Installation& installation, const std::function<std::string()>& listDevices) {
    const TemporaryFolder folder("lanescope-doctor");
    Environment environment = Environment::ofThisProcess();
    const Preload preload(installation, {.recorder = true}, environment);
    Collector collector({.output = folder.path() / "trial.lsc"});
    for (const auto& [name, value] : collector.environment()) environment.set(name, value);
    auto devices = inChildProcess([&] {
        std::vector<char*> entries = execArray(environment.entries());
        ::clearenv();
        entries.pop_back();
        for (char* entry : entries) ::putenv(entry);
        return listDevices();
    });
    return {std::move(devices), collector.finish({})};
}

void append(std::string& list, const std::string& name) {
    list += (list.empty() ? "" : ", ") + name;
}

std::string openClDevices() {
    try {
        std::string list;
        for (cl_device_id device : runtimes::openClDevices()) append(list, runtimes::nameOf(device));
        return list;
    } catch (const Error&) {
        return "";
    }
}

std::string cudaDevices() {
    void* driver = ::dlopen("libcuda.so.1", RTLD_LAZY);
    int count = 0;
    if (!driver || !callByName(driver, "cuInit", 0U).empty()) return "";
    callByName(driver, "cuDeviceGetCount", &count);
    std::string list;
    for (int device = 0; device < count; ++device) {
        std::array<char, 256> name{};
        callByName(driver, "cuDeviceGetName", name.data(), int{name.size() - 1}, device);
        append(list, name.data());
    }
    // Queries alone are left out of a recording.
    void* context = nullptr;
    callByName(driver, "cuDevicePrimaryCtxRetain", &context, 0);
    return list;
}

bool recordsCuda(const Installation& installation) {
    return inChildProcess([&] {
               void* recorder = ::dlopen(installation.recorder().c_str(), RTLD_LAZY);
               return recorder && ::dlsym(recorder, "InitializeInjection") ? "yes" : "";
           }) == "yes";
}

}  // namespace

Check checkOpenCl(const Installation& installation) {
    const auto [devices, capture] = recordTrial(installation, openClDevices);
    if (!devices) return {"OpenCL", Result::Broken, "Listing the devices crashed or hung; try clinfo."};
    if (devices->empty()) {
        return {
            "OpenCL", Result::Absent,
            "No device was found; install your GPU's OpenCL driver, or pocl-opencl-icd for the processor."};
    }
    return {"OpenCL", Result::Ok,
            fmt::format("{}: {}", *devices,
                        capture.calls > 0 ? "recorded through the loader's layer interface"
                                          : "the loader has no layers, so programs must keep LD_PRELOAD")};
}

Check checkCuda(const Installation& installation) {
    const auto [devices, capture] = recordTrial(installation, cudaDevices);
    if (!devices) return {"CUDA", Result::Broken, "Listing the devices crashed or hung; try nvidia-smi."};
    if (devices->empty()) return {"CUDA", Result::Absent, "No NVIDIA driver with a GPU was found."};
    if (capture.calls > 0) return {"CUDA", Result::Ok, *devices + ": recorded through CUPTI"};
    if (!recordsCuda(installation)) {
        return {"CUDA", Result::Limited,
                *devices +
                    ": this build cannot record CUDA; build Lanescope where the CUDA toolkit is installed."};
    }
    return {"CUDA", Result::Limited,
            fmt::format("{}: nothing was recorded. {}", *devices, fmt::join(capture.warnings, " "))};
}

}  // namespace lanescope
