// Preloaded between the recorder and a real runtime, it gives that runtime the habits of other releases and
// drivers. $QUIRK says which:
//
//     notice     each record is announced with the value 1
//     reversed   the second kernel ends before it starts, and the third gets no record
//     silent     no record ever comes
//     fragile    accepting an API callback crashes it

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace {

bool has(std::string_view quirk) {
    const char* chosen = std::getenv("QUIRK");
    return chosen && quirk == chosen;
}

/// False if the record is to be withheld.
bool spoil(std::uint32_t operation, void* record) {
    static std::atomic<int> kernels = 0;
    if (has("silent")) return false;
    if (operation != 0 || !has("reversed")) return true;
    auto* words = static_cast<std::uint64_t*>(record);
    const int number = kernels++;
    if (number == 1) words[4] = words[3] - 1000;
    return number != 2;
}

template <class Function>
Function* next(Function*, const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

#ifdef ONE_CALLBACK

using Tracer = int(std::uint32_t domain, std::uint32_t operation, void* data);

extern "C" [[gnu::visibility("default")]] void hipRegisterTracerCallback(Tracer* callback) {
    static Tracer* tracer;
    tracer = callback;
    next(hipRegisterTracerCallback, __func__)([](std::uint32_t domain, std::uint32_t operation, void* data) {
        if (domain == 2 && data) {
            if (has("notice")) tracer(domain, operation, reinterpret_cast<void*>(1));
            if (!spoil(operation, data)) return 0;
        }
        const int answer = tracer(domain, operation, data);
        if (domain == 3 && answer == 0 && has("fragile")) __builtin_trap();
        return answer;
    });
}

#else

using Tracer = void(std::uint32_t operation, void* record, void* argument);

extern "C" [[gnu::visibility("default")]] void hipInitActivityCallback(void* ids, Tracer* callback,
                                                                       void* argument) {
    static Tracer* tracer;
    tracer = callback;
    Tracer* const spoiler = [](std::uint32_t operation, void* record, void* given) {
        if (spoil(operation, record)) tracer(operation, record, given);
    };
    next(hipInitActivityCallback, __func__)(ids, spoiler, argument);
}

#endif
