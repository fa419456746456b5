#include "capture/cuda/versions.h"

#include <optional>

#include "capture/cuda/driver.h"
#include "capture/guest/loaded_modules.h"
#include "capture/guest/lookup.h"
#include "capture/spool/guest.h"

namespace lanescope::cuda {
namespace {

void storeVersion(const char* name, std::string version) {
    spool::store(spool::PropertyRecord{spool::PropertyRecord::Kind::Version, name, std::move(version)});
}

std::string releaseOf(int version) {
    return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

std::string fileOf(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

std::optional<guest::LoadedModule> findLibrary(std::string_view stem) {
    for (const guest::LoadedModule& module : guest::loadedModules()) {
        if (fileOf(module.name).starts_with(stem)) return module;
    }
    return std::nullopt;
}

}  // namespace

std::string loadedLibrary(std::string_view stem) {
    const auto library = findLibrary(stem);
    return library ? library->name : "";
}

int driverVersion() {
    const OwnWork own;
    int version = 0;
    LANESCOPE_CU(cuDriverGetVersion)(&version);
    return version;
}

std::string driverRelease() {
    constexpr std::string_view kStem = "libcuda.so.";
    const auto driver = findLibrary(kStem);
    const std::string name = driver ? fileOf(driver->realPath()) : "";
    const bool hasRelease = name.starts_with(kStem) && name.find('.', kStem.size()) != std::string_view::npos;
    return hasRelease ? name.substr(kStem.size()) : releaseOf(driverVersion());
}

void storeCuptiVersion(std::uint32_t version) {
    // Before CUDA 13, it counted the changes to its interface.
    storeVersion("CUPTI", version < 130'000
                              ? "API " + std::to_string(version)
                              : std::to_string(version / 10'000) + '.' + std::to_string(version / 100 % 100) +
                                    '.' + std::to_string(version % 100));
}

void storeDriverVersion() {
    storeVersion("CUDA driver", releaseOf(driverVersion()));
}

void storeRuntimeVersion() {
    if (loadedLibrary("libcudart").empty()) return;
    const OwnWork own;
    auto* getVersion =
        reinterpret_cast<int (*)(int*)>(guest::findHiddenSymbol("cudaRuntimeGetVersion", {"libcudart"}));
    if (int version = 0; getVersion && getVersion(&version) == 0)
        storeVersion("CUDA runtime", releaseOf(version));
}

}  // namespace lanescope::cuda
