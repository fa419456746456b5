// ROCTX is interposed, and each call goes on to the program's own library, whose result it returns.
//
// There are two such libraries, and a process may have both. The exported functions serve the first, and a
// second set of wrappers is for programs that look the other's functions up.

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "capture/guest/lookup.h"
#include "capture/guest/switch.h"
#include "capture/markers/ranges.h"
#include "capture/spool/guest.h"

namespace lanescope::markers {
namespace {

using Target = spool::RenameRecord::Target;

enum Function : std::uint8_t {
    kMark,
    kPush,
    kPop,
    kStart,
    kStop,
    kPause,
    kResume,
    kThread,
    kDevice,
    kStream
};

constexpr std::array kSymbols{"roctxMarkA",          "roctxRangePushA",   "roctxRangePop",
                              "roctxRangeStartA",    "roctxRangeStop",    "roctxProfilerPause",
                              "roctxProfilerResume", "roctxNameOsThread", "roctxNameHipDevice",
                              "roctxNameHipStream"};
constexpr std::size_t kLibraryCount = 2;

/// By library and Function; null until found.
constinit std::array<std::array<std::atomic<void*>, kSymbols.size()>, kLibraryCount> addresses{};

void* findInLibraries(const char* symbol) {
    return guest::findHiddenSymbol(symbol, {"libroctx64", "librocprofiler-sdk-roctx"});
}

/// Keeps the first address that is offered, and returns it.
void* adopt(std::size_t library, std::size_t function, void* address) {
    void* known = nullptr;
    return addresses[library][function].compare_exchange_strong(known, address) ? address : known;
}

/// For a program that has no library, and found our functions through weak references.
std::uint64_t standIn() {
    return 0;
}

void* resolve(Function function) {
    void* address = findInLibraries(kSymbols[function]);
    // A plugin may have brought its copy under any name.
    if (!address) address = guest::findHiddenSymbol(kSymbols[function], {""});
    if (!address) address = reinterpret_cast<void*>(function == kStart ? &newRangeId : &standIn);
    return adopt(0, function, address);
}

template <std::size_t Library>
struct Wrappers {
    template <class Result, class... Arguments>
    static Result real(Function function, Arguments... arguments) {
        void* address = addresses[Library][function].load(std::memory_order_acquire);
        return reinterpret_cast<Result (*)(Arguments...)>(address ? address
                                                                  : resolve(function))(arguments...);
    }

    /// Each library counts its ranges by itself, and so does NVTX.
    static std::uint64_t uniqueId(std::uint64_t id) { return id | std::uint64_t{Library + 1} << 62; }

    static void markInstant(const char* text) {
        real<void>(kMark, text);
        mark({textOf(text)});
    }
    static int pushRange(const char* text) {
        const int level = real<int>(kPush, text);
        push({textOf(text)});
        return level;
    }
    static int popRange() {
        pop();
        return real<int>(kPop);
    }
    static std::uint64_t startRange(const char* text) {
        const auto id = real<std::uint64_t>(kStart, text);
        start(uniqueId(id), {textOf(text)});
        return id;
    }
    static void stopRange(std::uint64_t id) {
        stop(uniqueId(id));
        real<void>(kStop, id);
    }
    // The switch is the process's, whichever thread these two name.
    static int pause(std::uint64_t thread) {
        guest::stopByProgram();
        return real<int>(kPause, thread);
    }
    static int resume(std::uint64_t thread) {
        const int result = real<int>(kResume, thread);
        guest::startByProgram();
        return result;
    }
    static int nameThread(const char* name) {
        rename({.target = Target::Thread, .number = static_cast<std::uint64_t>(::gettid())}, textOf(name));
        return real<int>(kThread, name);
    }
    static int nameDevice(const char* name, int device) {
        rename({.target = Target::Device, .number = static_cast<std::uint32_t>(device)}, textOf(name));
        return real<int>(kDevice, name, device);
    }
    static int nameStream(const char* name, std::uint64_t stream) {
        rename({.target = Target::Stream, .number = stream}, textOf(name));
        return real<int>(kStream, name, stream);
    }

    static void* of(std::size_t function) {
        const auto list = [](auto*... wrappers) { return std::array{reinterpret_cast<void*>(wrappers)...}; };
        return list(markInstant, pushRange, popRange, startRange, stopRange, pause, resume, nameThread,
                    nameDevice, nameStream)[function];
    }
};

/// What to give a program that looked `function` up in a library, and found `address`.
void* wrapperFor(std::size_t function, void* address) {
    guest::pinLibraryOf(address);
    void* first = findInLibraries(kSymbols[function]);
    if (adopt(0, function, first ? first : address) == address) return Wrappers<0>::of(function);
    return adopt(1, function, address) == address ? Wrappers<1>::of(function) : address;
}

std::optional<void*> answerLookup(void* handle, const char* name) {
    if (std::strncmp(name, "roctx", 5) != 0) return std::nullopt;
    const auto* symbol = std::ranges::find(kSymbols, std::string_view(name));
    if (symbol == kSymbols.end()) return std::nullopt;
    const spool::ErrnoGuard errnoGuard;
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) {
        void* address = guest::systemDlsym()(handle, name);
        if (!address) return nullptr;
        // The main program's handle leads to us, and a library's does not.
        if (!guest::isOwnAddress(address))
            return wrapperFor(static_cast<std::size_t>(symbol - kSymbols.begin()), address);
    }
    if (findInLibraries(name)) return std::nullopt;
    // Only we define it. Looking past us fails, and leaves the reason for dlerror.
    return guest::systemDlsym()(RTLD_NEXT, name);
}

LANESCOPE_ANSWERS_LOOKUPS(answerLookup);

using Exported = Wrappers<0>;

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// clang-format off
void roctxMarkA(const char* text) { Exported::markInstant(text); }
int roctxRangePushA(const char* text) { return Exported::pushRange(text); }
int roctxRangePop() { return Exported::popRange(); }
std::uint64_t roctxRangeStartA(const char* text) { return Exported::startRange(text); }
void roctxRangeStop(std::uint64_t id) { Exported::stopRange(id); }
int roctxProfilerPause(std::uint64_t thread) { return Exported::pause(thread); }
int roctxProfilerResume(std::uint64_t thread) { return Exported::resume(thread); }
int roctxNameOsThread(const char* name) { return Exported::nameThread(name); }
int roctxNameHipDevice(const char* name, int device) { return Exported::nameDevice(name, device); }
int roctxNameHipStream(const char* name, std::uint64_t stream) { return Exported::nameStream(name, stream); }
// clang-format on

}  // extern "C"
#pragma GCC visibility pop

}  // namespace lanescope::markers
