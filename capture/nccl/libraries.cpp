#include "capture/nccl/libraries.h"

#include <dlfcn.h>

#include <map>

#include "capture/guest/lookup.h"
#include "capture/guest/process.h"
#include "capture/guest/thread_cache.h"

namespace lanescope::nccl {
namespace {

/// Every version has it.
constexpr const char* kLandmark = "ncclAllReduce";

struct CallSite : guest::Cached {
    Library* library = nullptr;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local guest::ThreadCache<CallSite, 6> recentSites;

/// For a program that has no library, and found our functions through weak references.
constinit Library noLibrary;

Status refuse() {
    return kInvalidUsage;
}

/// As dlsym, but never one of ours, and with no error left for the program to find.
void* lookUp(void* handle, const char* symbol) {
    void* address = guest::systemDlsym()(handle, symbol);
    if (!address) ::dlerror();  // NOLINT(concurrency-mt-unsafe): it is the thread's own.
    return address && !guest::isOwnAddress(address) ? address : nullptr;
}

/// The library stays loaded from then on. Null for the main program.
void* handleOfLibraryAt(const void* address) {
    Dl_info place{};
    return address && ::dladdr(address, &place) != 0 ? ::dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                                                     : nullptr;
}

/// Nothing once all slots are taken.
std::optional<std::size_t> slotOf(void* handle) {
    for (std::size_t slot = 0; handle && slot < libraries.size(); ++slot) {
        if (libraries[slot].claim(handle)) return slot;
    }
    return std::nullopt;
}

void* findAnywhere(const char* symbol) {
    void* address = guest::findHiddenSymbol(symbol, {"libnccl", "librccl"});
    // A framework may have linked it into a library of its own.
    return address ? address : guest::findHiddenSymbol(symbol, {""});
}

/// As the loader does, it looks in the global scope, and then among what the caller's library depends on.
void* scopeOf(const void* caller) {
    if (void* address = lookUp(RTLD_NEXT, kLandmark)) {
        guest::pinLibraryOf(address);
        return RTLD_NEXT;
    }
    void* address = nullptr;
    if (void* own = handleOfLibraryAt(caller)) {
        address = lookUp(own, kLandmark);
        ::dlclose(own);
    }
    return handleOfLibraryAt(address ? address : findAnywhere(kLandmark));
}

[[gnu::noinline]] Library& findLibraryFor(const void* caller) {
    const spool::ErrnoGuard errnoGuard;
    auto& sites = guest::immortal<std::map<const void*, CallSite>>();
    std::unique_lock lock(guest::registryMutex());
    CallSite& site = sites[caller];
    if (!site.library) {
        // The loader has a lock of its own, under which constructors make calls.
        lock.unlock();
        const std::optional<std::size_t> slot = slotOf(scopeOf(caller));
        if (!slot) return noLibrary;
        lock.lock();
        site.handle = caller;
        site.library = &libraries[*slot];
    }
    recentSites.remember(caller, -1, &site);
    return *site.library;
}

std::optional<void*> answerLookup(void* handle, const char* name) {
    if (std::strncmp(name, "nccl", 4) != 0) return std::nullopt;
    const std::optional<std::uint16_t> function = kTable.find(name);
    if (!function) return std::nullopt;
    const spool::ErrnoGuard errnoGuard;
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) {
        void* address = guest::systemDlsym()(handle, name);
        if (!address) return nullptr;
        // The main program's handle leads to us, and a library's does not.
        if (!guest::isOwnAddress(address)) {
            const std::optional<std::size_t> slot = slotOf(handleOfLibraryAt(address));
            return slot ? wrapperOf(*slot, static_cast<Function>(*function)) : address;
        }
    }
    if (guest::findHiddenSymbol(name, {"libnccl", "librccl"})) return std::nullopt;
    // Only we define it. Looking past us fails, and leaves the reason for dlerror.
    return guest::systemDlsym()(RTLD_NEXT, name);
}

LANESCOPE_ANSWERS_LOOKUPS(answerLookup);

}  // namespace

constinit std::array<Library, kLibraryCount> libraries;

void* Library::find(const char* symbol) const {
    const spool::ErrnoGuard errnoGuard;
    void* handle = m_handle;
    return handle ? lookUp(handle, symbol) : findAnywhere(symbol);
}

bool Library::claim(void* handle) {
    void* known = nullptr;
    return m_handle.compare_exchange_strong(known, handle) || known == handle;
}

void* Library::resolve(Function function) {
    void* address = find(kTable.symbolOf(toNumber(function)));
    if (!address) return reinterpret_cast<void*>(&refuse);
    m_addresses[toNumber(function)] = address;
    return address;
}

Library& libraryCalledFrom(const void* caller) {
    const CallSite* site = recentSites.find(caller, -1);
    return site ? *site->library : findLibraryFor(caller);
}

}  // namespace lanescope::nccl
