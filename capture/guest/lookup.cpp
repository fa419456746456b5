#include "capture/guest/lookup.h"

#include <dlfcn.h>

#include <algorithm>
#include <string>

#include "capture/guest/loaded_modules.h"
#include "capture/spool/guest.h"

namespace lanescope::guest {

[[gnu::visibility("hidden")]] extern const LookupAnswer kFirstAnswer[] asm("__start_lanescope_lookups");
[[gnu::visibility("hidden")]] extern const LookupAnswer kEndOfAnswers[] asm("__stop_lanescope_lookups");

namespace {

#ifdef LANESCOPE_SANITIZED
/// A sanitiser calls dlsym to set itself up, and until then no code that it checks can run. Were this not
/// volatile, the compiler would run the constructor itself.
constinit volatile bool mayAnswer = false;
[[gnu::constructor(101)]] void startAnswering() {
    mayAnswer = true;
}
#else
constexpr bool mayAnswer = true;
#endif

[[gnu::noinline]] std::optional<void*> ownAnswer(void* handle, const char* name) {
    for (const LookupAnswer answer : std::span(+kFirstAnswer, +kEndOfAnswers)) {
        if (const std::optional<void*> address = answer(handle, name)) return address;
    }
    return std::nullopt;
}

/// Not inlined, so that dlsym has no variable in memory to keep it from ending in a jump.
[[gnu::noinline]] SymbolLookup chooseLookup(void* handle, const char* name) noexcept {
    if (!mayAnswer || !name || !ownAnswer(handle, name)) return systemDlsym();
    return [](void* sameHandle, const char* sameName) noexcept {
        return ownAnswer(sameHandle, sameName).value_or(nullptr);
    };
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

bool isOwnAddress(const void* address) {
    Dl_info place{};
    Dl_info ours{};
    return ::dladdr(address, &place) != 0 && ::dladdr(kFirstAnswer, &ours) != 0 &&
           place.dli_fbase == ours.dli_fbase;
}

void pinLibraryOf(const void* address) {
    Dl_info place{};
    if (::dladdr(address, &place) != 0) ::dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

void* findHiddenSymbol(const char* name, std::initializer_list<std::string_view> stems) {
    const spool::ErrnoGuard errnoGuard;
    if (void* address = systemDlsym()(RTLD_NEXT, name)) {
        pinLibraryOf(address);
        return address;
    }
    for (const LoadedModule& module : loadedModules()) {
        const std::string& path = module.name;
        const std::string_view file = std::string_view(path).substr(path.rfind('/') + 1);
        if (std::ranges::none_of(stems, [&](std::string_view stem) { return file.starts_with(stem); }))
            continue;
        void* library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
        if (!library) continue;
        if (void* address = systemDlsym()(library, name); address && !isOwnAddress(address)) return address;
        ::dlclose(library);
    }
    ::dlerror();
    return nullptr;
}

}  // namespace lanescope::guest

/// The C library judges RTLD_NEXT and RTLD_DEFAULT by its return address. The jump that ends this function
/// leaves the caller's in place.
extern "C" [[gnu::visibility("default")]] void* dlsym(void* handle, const char* name) noexcept {
    return lanescope::guest::chooseLookup(handle, name)(handle, name);
}
