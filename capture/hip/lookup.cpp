#include <dlfcn.h>

#include "capture/guest/lookup.h"
#include "capture/hip/hooks.h"
#include "capture/hip/hsa_loader.h"
#include "capture/hip/runtime.h"

namespace lanescope::hip {
namespace {

/// The answer to dlsym, unless the C library's stands.
std::optional<void*> ownAnswer(void* handle, const char* name) {
    const std::optional<Function> function = functionWithSymbol(name);
    if (!function && !isInterposedHsaFunction(name)) return std::nullopt;
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) {
        void* address = guest::systemDlsym()(handle, name);
        if (!address) return nullptr;
        // The main program's handle leads to us, and a library's does not.
        if (!function || address != kWrappers[toNumber(*function)]) {
            return function ? wrapperFor(*function, address) : address;
        }
    }
    if (function ? exists(*function) : findHiddenSymbol(name) != nullptr) return std::nullopt;
    // Only we define it. Looking past us fails, and leaves the reason for dlerror.
    return guest::systemDlsym()(RTLD_NEXT, name);
}

LANESCOPE_ANSWERS_LOOKUPS(ownAnswer);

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
