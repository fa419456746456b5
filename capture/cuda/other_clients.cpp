// A program that profiles itself, as with torch.profiler, would be refused by CUPTI while the recorder is its
// client, or would take its buffers. So the functions with which a client begins are interposed.

#include <dlfcn.h>

#include "capture/cuda/injection.h"
#include "capture/guest/lookup.h"
#include "capture/guest/process.h"

// clang-format off
#define LANESCOPE_FIRST_STEPS(X)               \
    X(cuptiActivityEnable)                     \
    X(cuptiActivityEnableAndDump)              \
    X(cuptiActivityEnableContext)              \
    X(cuptiActivityRegisterCallbacks)          \
    X(cuptiActivityRegisterTimestampCallback)  \
    X(cuptiActivitySetAttribute)               \
    X(cuptiFinalize)                           \
    X(cuptiSubscribe)                          \
    X(cuptiSubscribe_v2)
// clang-format on

namespace lanescope::cuda {
namespace {

/// Each takes at most four integers or pointers, which are passed on as they are.
using Step = int (*)(void*, void*, void*, void*);

/// CUPTI_ERROR_NOT_INITIALIZED.
constexpr int kNotInitialized = 15;

Step findInCupti(const char* name) {
    return reinterpret_cast<Step>(guest::findHiddenSymbol(name, {"libcupti"}));
}

/// What `caller` would have reached without us. Its library may have a CUPTI of its own linked in.
Step findFor(const void* caller, const char* name, Step wrapper) {
    Dl_info place{};
    void* library =
        ::dladdr(caller, &place) != 0 ? ::dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    const auto step = reinterpret_cast<Step>(library ? guest::systemDlsym()(library, name) : nullptr);
    if (library) ::dlclose(library);
    return step && step != wrapper ? step : findInCupti(name);
}

}  // namespace

#define LANESCOPE_WRAPPER(name)                                                                \
    extern "C" [[gnu::visibility("default")]] int name(void* first, void* second, void* third, \
                                                       void* fourth) {                         \
        const Step step = findFor(__builtin_return_address(0), #name, name);                   \
        if (!step) return kNotInitialized;                                                     \
        guest::carefully(yieldCupti);                                                          \
        return step(first, second, third, fourth);                                             \
    }
LANESCOPE_FIRST_STEPS(LANESCOPE_WRAPPER)
#undef LANESCOPE_WRAPPER

namespace {

Step wrapperNamed(std::string_view name) {
#define LANESCOPE_COMPARE(step) \
    if (name == #step) return step;
    LANESCOPE_FIRST_STEPS(LANESCOPE_COMPARE)
#undef LANESCOPE_COMPARE
    return nullptr;
}

std::optional<void*> ownAnswer(void* handle, const char* name) {
    const Step wrapper = name[0] == 'c' ? wrapperNamed(name) : nullptr;
    if (!wrapper) return std::nullopt;
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) {
        // The main program's handle leads to us, and a library's does not.
        void* address = guest::systemDlsym()(handle, name);
        if (address != reinterpret_cast<void*>(wrapper))
            return address && address == reinterpret_cast<void*>(findInCupti(name))
                       ? reinterpret_cast<void*>(wrapper)
                       : address;
    }
    if (findInCupti(name)) return std::nullopt;
    // Only we define it. Looking past us fails, and leaves the reason for dlerror.
    return guest::systemDlsym()(RTLD_NEXT, name);
}

LANESCOPE_ANSWERS_LOOKUPS(ownAnswer);

}  // namespace
}  // namespace lanescope::cuda
