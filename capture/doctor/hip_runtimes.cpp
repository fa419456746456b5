#include "capture/doctor/hip_runtimes.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <llvm/Object/ELFObjectFile.h>

#include <algorithm>
#include <array>

#include "capture/doctor/probe.h"
#include "capture/runtimes/module_runtime.h"
#include "core/base/error.h"

namespace lanescope {
namespace {

namespace fs = std::filesystem;

std::string whereLoaderFinds(const std::string& name) {
    void* library = ::dlopen(name.c_str(), RTLD_LAZY);
    Dl_info where{};
    return library && ::dladdr(::dlsym(library, "hipMalloc"), &where) ? where.dli_fname : "";
}

/// hipMalloc, __hipRegisterFunction, or one of the few launch functions with C++ linkage (_Z24hipExt...).
bool isHipFunction(llvm::StringRef symbol) {
    if (symbol.consume_front("_Z")) symbol = symbol.ltrim("0123456789");
    return symbol.starts_with("hip") || symbol.starts_with("__hip");
}

std::string fillDeviceMemory(const fs::path& runtimePath, const fs::path& emulator) {
    // Loaded first, the emulated GPU answers to the name by which the runtime asks for the HSA library.
    void* runtime = ::dlopen(emulator.c_str(), RTLD_NOW | RTLD_GLOBAL)
                        ? ::dlopen(runtimePath.c_str(), RTLD_LAZY)
                        : nullptr;
    if (!runtime) return ::dlerror();

    constexpr int kValue = 0x5a;
    constexpr int kDeviceToHost = 2;
    std::array<unsigned char, 256> host{};
    void* device = nullptr;
    std::string failure = callByName(runtime, "hipMalloc", &device, host.size());
    if (failure.empty()) failure = callByName(runtime, "hipMemset", device, kValue, host.size());
    if (failure.empty())
        failure = callByName(runtime, "hipMemcpy", host.data(), device, host.size(), kDeviceToHost);
    if (failure.empty() && std::ranges::count(host, kValue) != std::ssize(host))
        return "a fill gave the wrong bytes";
    return failure;
}

}  // namespace

std::vector<fs::path> installedHipRuntimes() {
    std::vector<fs::path> found;
    for (const std::string& name : runtimes::hipLibraryNames()) {
        std::error_code missing;
        const fs::path path =
            fs::canonical(inChildProcess([&] { return whereLoaderFinds(name); }).value_or(""), missing);
        if (!missing && std::ranges::find(found, path) == found.end()) found.push_back(path);
    }
    return found;
}

std::vector<std::string> hipExports(const fs::path& runtime) {
    auto file = llvm::object::ObjectFile::createObjectFile(runtime.native());
    if (!file) {
        throw Error(fmt::format("Cannot read '{}' as a library ({}); name a libamdhip64.so.",
                                runtime.string(), llvm::toString(file.takeError())));
    }
    std::vector<std::string> names;
    if (const auto* elf = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(file->getBinary())) {
        for (const llvm::object::ELFSymbolRef symbol : elf->getDynamicSymbolIterators()) {
            const auto name = llvm::expectedToStdOptional(symbol.getName());
            const auto flags = llvm::expectedToStdOptional(symbol.getFlags());
            const bool defined = flags && !(*flags & llvm::object::SymbolRef::SF_Undefined);
            if (name && defined && symbol.getELFType() == llvm::ELF::STT_FUNC && isHipFunction(*name)) {
                names.push_back(name->str());
            }
        }
    }
    if (names.empty())
        throw Error(fmt::format("'{}' exports no HIP function; name a libamdhip64.so.", runtime.string()));
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

std::optional<std::string> tryOnEmulator(const fs::path& runtime, const fs::path& emulator) {
    std::string failure = inChildProcess([&] {
                              return fillDeviceMemory(fs::absolute(runtime), emulator);
                          }).value_or("it crashed or hung");
    if (failure.empty()) return std::nullopt;
    return failure;
}

}  // namespace lanescope
