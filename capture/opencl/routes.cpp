#include "capture/opencl/routes.h"

#include <dlfcn.h>

#include <array>

#include "capture/guest/lookup.h"
#include "capture/guest/process.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl {
namespace {

struct Origin {
    const void* key = nullptr;
    void* library = nullptr;
    std::optional<Route> parent;
};

constinit std::array<Origin, kMaxRoutes> origins{};

/// Keeps the first address that is offered, and returns it.
void* adopt(Route route, Function function, void* address) {
    void* known = nullptr;
    std::atomic<void*>& place = runtimeAddresses[toNumber(route)][toNumber(function)];
    return !address || place.compare_exchange_strong(known, address) ? address : known;
}

void* find(Route route, Function function) {
    const char* symbol = kTable.symbolOf(toNumber(function));
    if (route == Route::Exports) {
        void* address = guest::findHiddenSymbol(symbol, {"libOpenCL"});
        // A vendor's library can have any name, but it is no substitute for a loader that is merely old.
        if (address || guest::findHiddenSymbol("clGetPlatformIDs", {"libOpenCL"})) return address;
        return guest::findHiddenSymbol(symbol, {""});
    }
    const Origin& origin = origins[toNumber(route)];
    if (origin.parent) return resolve(*origin.parent, function);
    void* address = origin.library ? guest::systemDlsym()(origin.library, symbol) : nullptr;
    if (!address) ::dlerror();
    return address;
}

}  // namespace

constinit thread_local Route enteredBy = Route::Exports;
constinit thread_local Route currentRoute = Route::Exports;
constinit std::atomic<void*> runtimeAddresses[kMaxRoutes][kMaxFunctions];

std::optional<Route> routeFor(const void* key, void* library, std::optional<Route> parent) {
    {
        const std::lock_guard lock(guest::registryMutex());
        for (std::uint8_t i = 1; i < kMaxRoutes; ++i) {
            if (!origins[i].key) origins[i] = {key, library, parent};
            if (origins[i].key == key) return Route{i};
        }
    }
    static constinit std::atomic<bool> warned = false;
    if (!warned.exchange(true)) {
        guest::warn("The program finds OpenCL functions in more than " + std::to_string(kMaxRoutes - 1) +
                    " libraries and platforms, so calls to the later ones may be missing.");
    }
    return std::nullopt;
}

void* wrap(Route route, Function function, void* address) {
    return address && adopt(route, function, address) == address ? entryOf(route, function) : address;
}

void* resolve(Route route, Function function) {
    if (void* known = runtimeAddresses[toNumber(route)][toNumber(function)]) return known;
    const spool::ErrnoGuard errnoGuard;
    return adopt(route, function, find(route, function));
}

}  // namespace lanescope::opencl
