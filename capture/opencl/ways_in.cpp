// Besides the exports, calls come in through the loader's layer interface and through dlsym.

#include <dlfcn.h>

#include <array>
#include <cstring>

#include "capture/guest/call.h"
#include "capture/guest/lookup.h"
#include "capture/opencl/query.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl {
namespace {

// As in CL/cl_layer.h, whose declarations would keep the definitions below from being exported.
constexpr cl_uint kLayerApiVersion = 0x4240;
constexpr cl_uint kLayerName = 0x4241;
constexpr cl_uint kVersion100 = 100;

using DispatchTable = std::array<void*, kMaxFunctions>;
constinit std::array<DispatchTable, kMaxRoutes> layerTables{};

/// A function of a library that the program opened.
void* wrapFound(Function function, void* address) {
    // The loader looks into the drivers' libraries during the program's first call.
    if (guest::isInsideCall() || !spool::recording()) return address;
    const spool::ErrnoGuard errnoGuard;
    if (address == runtimeAddresses[toNumber(Route::Exports)][toNumber(function)])
        return entryOf(Route::Exports, function);
    Dl_info place{};
    void* library =
        ::dladdr(address, &place) != 0 ? ::dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    // A driver without this function serves only loaders, such as one that is linked into the program.
    if (!library || !guest::systemDlsym()(library, "clGetPlatformIDs")) {
        ::dlerror();
        return address;
    }
    const std::optional<Route> route = routeFor(library, library, std::nullopt);
    return route ? wrap(*route, function, address) : address;
}

std::optional<void*> answerLookup(void* handle, const char* name) {
    if (name[0] != 'c' || name[1] != 'l') return std::nullopt;
    const std::optional<std::uint16_t> index = kTable.find(name);
    if (!index || !dispatchSlotOf(Function{*index})) return std::nullopt;
    const Function function{*index};
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) {
        void* address = guest::systemDlsym()(handle, name);
        if (!address) return std::nullopt;
        // The main program's handle leads to us, and a library's does not.
        if (address != entryOf(Route::Exports, function)) return wrapFound(function, address);
    }
    if (resolve(Route::Exports, function)) return std::nullopt;
    // Only we define it. Looking past us fails, and leaves the reason for dlerror.
    return guest::systemDlsym()(RTLD_NEXT, name);
}

LANESCOPE_ANSWERS_LOOKUPS(answerLookup);

}  // namespace

extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_uint name, size_t room, void* value,
                                                                size_t* size) {
    static constexpr char kName[] = "Lanescope";
    if (name == kLayerApiVersion) return answerQuery(spool::bytesOf(kVersion100), room, value, size);
    return name == kLayerName ? answerQuery(spool::bytesOf(kName), room, value, size) : CL_INVALID_VALUE;
}

/// The loader passes over the entries that are left null.
extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(cl_uint count, void* const* next,
                                                             cl_uint* ownCount, void* const** own) {
    if (!next || !ownCount || !own) return CL_INVALID_VALUE;
    const spool::ErrnoGuard errnoGuard;
    const std::optional<Route> route =
        spool::recording() ? routeFor(next, nullptr, std::nullopt) : std::nullopt;
    DispatchTable& table = layerTables[route ? toNumber(*route) : 0];
    for (std::uint16_t i = 0; route && i < kFunctionCount; ++i) {
        const std::optional<std::size_t> slot = dispatchSlotOf(Function{i});
        if (slot && *slot < count) table[*slot] = wrap(*route, Function{i}, next[*slot]);
    }
    if (route) guest::pinLibraryOf(resolve(*route, Function::clGetPlatformIDs));
    *ownCount = std::min<cl_uint>(count, table.size());
    *own = table.data();
    return CL_SUCCESS;
}

}  // namespace lanescope::opencl
