// Programs that look functions up at run time would go round the wrappers, so their lookups are interposed
// too.

#include <dlfcn.h>

#include "capture/hip/hooks.h"
#include "capture/hip/hsa_loader.h"
#include "capture/hip/runtime.h"

namespace lanescope::hip {
namespace {

/// The answer to dlsym, unless the C library's stands.
[[gnu::noinline]] std::optional<void*> ownAnswer(void* handle, const char* name) {
    const std::optional<Function> function = functionWithSymbol(name);
    if (!function && !isInterposedHsaFunction(name)) return std::nullopt;
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) {
        void* address = systemDlsym()(handle, name);
        if (!address) return nullptr;
        // The main program's handle leads to us, and a library's does not.
        if (!function || address != kWrappers[toNumber(*function)]) {
            return function ? wrapperFor(*function, address) : address;
        }
    }
    if (function ? exists(*function) : findHiddenSymbol(name) != nullptr) return std::nullopt;
    // Only we define it. Looking past us fails, and leaves the reason for dlerror.
    return systemDlsym()(RTLD_NEXT, name);
}

/// Not inlined, so that dlsym has no variable in memory to keep it from ending in a jump.
[[gnu::noinline]] SymbolLookup chooseLookup(void* handle, const char* name) noexcept {
    if (!name || !ownAnswer(handle, name)) return systemDlsym();
    return [](void* sameHandle, const char* sameName) noexcept {
        return ownAnswer(sameHandle, sameName).value_or(nullptr);
    };
}

}  // namespace

void FindFunction::after(Call&) const {
    Dl_info place{};
    void* address = const_cast<void*>(valueAt<Handle>(found));
    if (::dladdr(address, &place) == 0 || !place.dli_sname) return;
    if (const std::optional<Function> function = functionWithSymbol(place.dli_sname)) {
        *found = wrapperFor(*function, address);
    }
}

}  // namespace lanescope::hip

/// The C library judges RTLD_NEXT and RTLD_DEFAULT by its return address. The jump that ends this function
/// leaves the caller's in place.
extern "C" [[gnu::visibility("default")]] void* dlsym(void* handle, const char* name) noexcept {
    return lanescope::hip::chooseLookup(handle, name)(handle, name);
}
