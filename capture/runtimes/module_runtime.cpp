#include "capture/runtimes/module_runtime.h"

#include "core/codeobject/hip_properties.h"

namespace lanescope::runtimes {

std::vector<std::string> hipLibraryNames() {
    constexpr int kOldestMajor = 5;
    constexpr int kNewestMajor = 12;
    std::vector<std::string> names;
    if (const char* rocm = std::getenv("ROCM_PATH"))
        names.push_back(fmt::format("{}/lib/libamdhip64.so", rocm));
    names.insert(names.end(), {"libamdhip64.so", "/opt/rocm/lib/libamdhip64.so"});
    for (int major = kNewestMajor; major >= kOldestMajor; --major)
        names.push_back(fmt::format("libamdhip64.so.{}", major));
    return names;
}

const Runtime& Runtime::of(Api api) {
    if (api == Api::Hip) {
        static const Runtime hip(
            true, {hipLibraryNames(),
                   "HIP's runtime (libamdhip64.so) is not installed; install ROCm, or set ROCM_PATH."});
        return hip;
    }
    static const Runtime cuda(false, {{"libcuda.so.1"}, "CUDA's driver (libcuda.so.1) is not installed."});
    return cuda;
}

int Runtime::countDevices(std::string_view remedy) const {
    int count = 0;
    int status = m_isHip ? 0 : attempt({"", "cuInit"}, 0U);
    if (status == 0) status = attempt({"hipGetDeviceCount", "cuDeviceGetCount"}, &count);
    if (status == 0 && count > 0) return count;
    throw Error(fmt::format("{} finds no GPU{}{}.", m_isHip ? "HIP" : "CUDA",
                            status == 0 ? "" : " (" + nameOf(status) + ')', m_isHip ? remedy : ""));
}

void Runtime::useDevice(int device) const {
    if (m_isHip) return call({"hipSetDevice"}, device);
    void* context = nullptr;
    call({"", "cuDevicePrimaryCtxRetain"}, &context, device);
    call({"", "cuCtxSetCurrent"}, context);
}

std::string Runtime::hipTargetOf(int device) const {
    HipProperties properties{};
    attempt({"hipGetDeviceProperties"}, properties.data(), device);
    return targetIn(properties);
}

}  // namespace lanescope::runtimes
