#include "capture/runtimes/hip_compiler.h"

#include <filesystem>
#include <mutex>

#include "core/base/strings.h"

namespace lanescope::runtimes {
namespace {

/// From ROCm 5.3 on, the compiler is a library of its own, beside the runtime.
Library hipCompiler(const Runtime& hip) {
    if (hip.library().find("hiprtcCreateProgram")) return hip.library();
    Dl_info runtime{};
    ::dladdr(hip.library().find("hipMalloc"), &runtime);
    const std::filesystem::path file = runtime.dli_fname ? runtime.dli_fname : "";
    const std::string versioned =
        "libhiprtc" + std::string(textAfter(file.filename().native(), "libamdhip64"));
    return {{file.parent_path() / versioned, file.parent_path() / "libhiprtc.so", versioned, "libhiprtc.so"},
            "HIP's run-time compiler (libhiprtc.so) is not installed beside its runtime."};
}

}  // namespace

std::string compileHip(const Runtime& hip, const std::string& source, const char* fileName, int device) {
    // Old releases of it are not safe for threads.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    const Library compiler = hipCompiler(hip);
    const auto call = [&]<typename... Arguments>(const char* name, Arguments... arguments) {
        return compiler.function<int(Arguments...)>(name)(arguments...) == 0;
    };
    void* program = nullptr;
    const auto fetch = [&](const char* sizeFunction, const char* function) {
        std::size_t size = 0;
        call(sizeFunction, program, &size);
        std::string bytes(size, '\0');
        if (size > 0) call(function, program, bytes.data());
        return bytes;
    };
    const std::string target = "--gpu-architecture=" + hip.hipTargetOf(device);
    std::array options{"-O3", target.c_str()};
    const bool isBuilt =
        call("hiprtcCreateProgram", &program, source.c_str(), fileName, 0, nullptr, nullptr) &&
        call("hiprtcCompileProgram", program, static_cast<int>(options.size()), options.data());
    std::string result = isBuilt ? fetch("hiprtcGetCodeSize", "hiprtcGetCode")
                                 : fetch("hiprtcGetProgramLogSize", "hiprtcGetProgramLog");
    call("hiprtcDestroyProgram", &program);
    if (!isBuilt)
        throw Error(fmt::format("HIP could not compile the kernels: {}",
                                trimmed(result.substr(0, result.find('\0')))));
    return result;
}

}  // namespace lanescope::runtimes
