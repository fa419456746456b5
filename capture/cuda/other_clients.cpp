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

int take(Step step, void* first, void* second, void* third, void* fourth) {
    if (!step) return kNotInitialized;
    guest::carefully(yieldCupti);
    return step(first, second, third, fourth);
}

}  // namespace

#define LANESCOPE_EXPORT(name)                                                                        \
    extern "C" [[gnu::visibility("default")]] int name(void* first, void* second, void* third,        \
                                                       void* fourth) {                                \
        return take(findFor(__builtin_return_address(0), #name, name), first, second, third, fourth); \
    }
LANESCOPE_FIRST_STEPS(LANESCOPE_EXPORT)
#undef LANESCOPE_EXPORT

namespace {

struct Wrappers {
    Step exported = nullptr;
    /// For whoever asks CUPTI's own library, and may be an interposer too.
    Step direct = nullptr;
};

Wrappers wrappersNamed(std::string_view name) {
#define LANESCOPE_COMPARE(step) \
    if (name == #step)          \
        return {step, [](auto... arguments) { return take(findInCupti(#step), arguments...); }};
    LANESCOPE_FIRST_STEPS(LANESCOPE_COMPARE)
#undef LANESCOPE_COMPARE
    return {};
}

std::optional<void*> ownAnswer(void* handle, const char* name) {
    const auto [exported, direct] = name[0] == 'c' ? wrappersNamed(name) : Wrappers();
    if (!exported) return std::nullopt;
    const Step real = findInCupti(name);
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) {
        const auto step = reinterpret_cast<Step>(guest::systemDlsym()(handle, name));
        // The main program's handle leads to us, and a library's does not.
        if (step != exported) return reinterpret_cast<void*>(step && step == real ? direct : step);
    }
    if (real) return std::nullopt;
    // Only we define it. Looking past us fails, and leaves the reason for dlerror.
    return guest::systemDlsym()(RTLD_NEXT, name);
}

LANESCOPE_ANSWERS_LOOKUPS(ownAnswer);

}  // namespace
}  // namespace lanescope::cuda
