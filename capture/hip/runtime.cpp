#include "capture/hip/runtime.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <string>
#include <vector>

#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

std::int64_t notSupported() {
    return kNotSupported;
}

std::vector<std::string> loadedRocmLibraries() {
    std::vector<std::string> paths;
    ::dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t, void* result) {
            const std::string_view path = object->dlpi_name;
            const std::string_view name = path.substr(path.rfind('/') + 1);
            for (const std::string_view stem : {"libamdhip64", "libhiprtc", "libhsa-runtime64"}) {
                if (name.starts_with(stem))
                    static_cast<std::vector<std::string>*>(result)->emplace_back(path);
            }
            return 0;
        },
        &paths);
    return paths;
}

/// Keeps the library that holds `address` loaded, since the address is kept too.
void pinLibraryOf(const void* address) {
    Dl_info place{};
    if (::dladdr(address, &place) != 0) ::dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

/// Keeps the first address that is offered, and returns it.
void* adopt(Function function, void* address) {
    void* known = nullptr;
    if (!address || runtimeAddresses[toNumber(function)].compare_exchange_strong(known, address))
        return address;
    return known;
}

void* find(Function function) {
    if (void* known = runtimeAddresses[toNumber(function)]) return known;
    return adopt(function, findHiddenSymbol(infoOf(function).symbol));
}

}  // namespace

SymbolLookup systemDlsym() {
    // No guarded static: this runs before any constructor, and inside other libraries' allocators.
    static constinit std::atomic<void*> found = nullptr;
    for (const char* version : {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"}) {
        if (!found) found = ::dlvsym(RTLD_NEXT, "dlsym", version);
    }
    return reinterpret_cast<SymbolLookup>(found.load());
}

void* findHiddenSymbol(const char* name) {
    const spool::ErrnoGuard errnoGuard;
    if (void* address = systemDlsym()(RTLD_NEXT, name)) {
        pinLibraryOf(address);
        return address;
    }
    for (const std::string& path : loadedRocmLibraries()) {
        void* library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
        if (!library) continue;
        if (void* address = systemDlsym()(library, name)) return address;
        ::dlclose(library);
    }
    ::dlerror();
    return nullptr;
}

std::optional<Function> functionWithSymbol(std::string_view symbol) {
    const std::span functions(kFunctions, kFunctionCount);
    const auto found = std::ranges::lower_bound(
        functions, symbol, {}, [](const FunctionInfo& info) { return std::string_view(info.symbol); });
    if (found == functions.end() || found->symbol != symbol) return std::nullopt;
    return static_cast<Function>(found - functions.begin());
}

bool exists(Function function) {
    return find(function) != nullptr;
}

void* resolve(Function function) {
    void* address = find(function);
    return address ? address : reinterpret_cast<void*>(&notSupported);
}

void* wrapperFor(Function function, void* address) {
    const spool::ErrnoGuard errnoGuard;
    if (!find(function)) pinLibraryOf(adopt(function, address));
    return find(function) == address ? kWrappers[toNumber(function)] : address;
}

}  // namespace lanescope::hip
