#include "capture/cuda/cupti_library.h"

#include <dlfcn.h>

#include <cstdlib>
#include <vector>

#include "capture/cuda/driver.h"
#include "capture/cuda/versions.h"
#include "capture/guest/lookup.h"

namespace lanescope::cuda {
namespace {

/// That of CUDA 11.8 and 12.0, from which on the activity records start with the fields that we read.
constexpr std::uint32_t kOldestVersion = 18;
constexpr int kOldestMajor = 12;

/// Where a libcupti may lie, each with its last slash. An empty one stands for the loader's path.
std::vector<std::string> searchFolders() {
    std::vector<std::string> folders;
    if (const std::string runtime = loadedLibrary("libcudart"); !runtime.empty()) {
        const std::string beside = runtime.substr(0, runtime.rfind('/') + 1);
        // The second is where Python's wheels of CUDA 12 have it.
        folders = {beside, beside + "../../cuda_cupti/lib/"};
    }
    folders.emplace_back();
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the driver reads the environment at this moment too.
    for (const char* toolkit : std::initializer_list<const char*>{
             std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"), "/usr/local/cuda", "/opt/cuda"}) {
        if (!toolkit) continue;
        folders.push_back(toolkit + std::string("/lib64/"));
        folders.push_back(toolkit + std::string("/extras/CUPTI/lib64/"));
    }
    return folders;
}

void* openCupti(int driverMajor) {
    if (const std::string loaded = loadedLibrary("libcupti"); !loaded.empty())
        return ::dlopen(loaded.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    for (const std::string& folder : searchFolders()) {
        // A driver serves the toolkits up to its own.
        for (int major = driverMajor; major >= kOldestMajor; --major) {
            const std::string path = folder + "libcupti.so." + std::to_string(major);
            if (void* library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
        }
    }
    return nullptr;
}

bool findFunctions(void* library) {
    bool complete = true;
    const auto find = [&]<class Pointer>(Pointer& function, const char* name) {
        function = reinterpret_cast<Pointer>(guest::systemDlsym()(library, name));
        complete = complete && function;
    };
#define LANESCOPE_FIND(name) find(cupti.name, #name);
    LANESCOPE_CUPTI_FUNCTIONS(LANESCOPE_FIND)
#undef LANESCOPE_FIND
    return complete;
}

}  // namespace

constinit Cupti cupti;

std::optional<std::string> loadCupti() {
    const int driverMajor = driverVersion() / 1000;
    if (driverMajor < kOldestMajor) return "the driver is older than CUDA 12. Install a newer one.";
    void* library = openCupti(driverMajor);
    const bool complete = library && findFunctions(library);
    ::dlerror();  // NOLINT(concurrency-mt-unsafe): it clears this thread's, which the program must not find.
    if (!library) {
        return "libcupti.so." + std::to_string(driverMajor) +
               " was not found. Install the CUDA toolkit's CUPTI, or add its folder to LD_LIBRARY_PATH.";
    }
    std::uint32_t version = 0;
    if (!complete || cupti.cuptiGetVersion(&version) != CUPTI_SUCCESS || version < kOldestVersion)
        return "the program's CUPTI is older than CUDA 12. Use a build of the program for CUDA 12 or later.";
    storeCuptiVersion(version);
    return std::nullopt;
}

std::string nameOf(CUptiResult result) {
    const char* name = nullptr;
    const bool known = cupti.cuptiGetResultString(result, &name) == CUPTI_SUCCESS && name;
    return known ? name : "error " + std::to_string(result);
}

}  // namespace lanescope::cuda
