// Does what programs do that makes life hard for a library preloaded into them.

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>

#include "tests/e2e/recorder/programs/scenario.h"

__global__ void mark(int value) {}

namespace {

void launchAndWait(int count) {
    for (int i = 0; i < count; ++i) mark<<<1, 1>>>(i);
    CHECK(hipDeviceSynchronize());
}

std::atomic<int> dispatchRecords = 0;
std::atomic<int> recordsWithOwnId = 0;
std::atomic<int> notices = 0;
std::atomic<int> apiCallbacks = 0;
bool tracesCalls = false;
std::atomic<std::uint64_t> lastId = 0;

void countRecord(std::uint32_t operation, const void* record) {
    if (operation != 0) return;
    const std::uint64_t id = static_cast<const std::uint64_t*>(record)[2];
    if (id <= lastId) ++recordsWithOwnId;
    ++dispatchRecords;
}

/// Gives a call an id and two callbacks. Where those lie in `data` differs by release; this is ROCm 6.3's
/// place.
int onApiCall(void* data) {
    constexpr std::size_t kFirstCallback = 192;
    auto* words = static_cast<std::uint64_t*>(data);
    words[0] = ++lastId;
    words[kFirstCallback] = words[kFirstCallback + 1] =
        reinterpret_cast<std::uintptr_t>(+[] { ++apiCallbacks; });
    return 0;
}

int onTrace(std::uint32_t domain, std::uint32_t operation, void* data) {
    if (domain == 3 && tracesCalls) return onApiCall(data);
    if (domain != 2 || operation != 0) return -1;
    if (reinterpret_cast<std::uintptr_t>(data) == 1) {
        ++notices;
    } else if (data) {
        countRecord(operation, data);
    }
    return 0;
}

template <class... Arguments>
bool callIfPresent(const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<void (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name));
    if (function) function(arguments...);
    return function;
}

/// Registers a tracer as AMD's roctracer does, and takes it away again.
void ownTracer() {
    int version = 0;
    CHECK(hipRuntimeGetVersion(&version));
    tracesCalls = parameter == std::string("calls") && version / 100'000 == 603;
    const bool modern = callIfPresent("hipRegisterTracerCallback", onTrace);
    if (!modern) {
        callIfPresent(
            "hipInitActivityCallback", +[](std::uint64_t id) { lastId = id; },
            +[](std::uint32_t operation, void* record, void*) { countRecord(operation, record); }, nullptr);
        callIfPresent("hipEnableActivityCallback", 0, true);
    }
    launchAndWait(5);
    for (int i = 0; i < 20'000 && dispatchRecords < 5; ++i) usleep(1000);
    modern ? callIfPresent("hipRegisterTracerCallback", nullptr)
           : callIfPresent("hipEnableActivityCallback", 0, false);
    launchAndWait(2);
    report("records", dispatchRecords);
    report("known", recordsWithOwnId);
    report("notices", notices);
    report("callbacks", apiCallbacks);
}

}  // namespace

int main(int argc, char** argv) {
    return runScenario(argc, argv, {{"nothing", [] {}}, {"own-tracer", ownTracer}});
}
