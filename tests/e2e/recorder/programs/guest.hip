// Does what programs do that makes life hard for a library preloaded into them.

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <thread>
#include <vector>

#include "tests/e2e/recorder/programs/scenario.h"

template <int Name>
__global__ void mark(int value) {}

namespace {

void launchAndWait(int count) {
    for (int i = 0; i < count; ++i) mark<0><<<1, 1>>>(i);
    CHECK(hipDeviceSynchronize());
}

void die() {
    launchAndWait(50);
    if (const int signal = std::atoi(parameter)) std::raise(signal);
    _exit(3);
}

/// Kills the collector between two runs of launches. It is this program's parent.
void killCollector() {
    launchAndWait(20);
    // It flushes once a second.
    usleep(1'500'000);
    const pid_t collector = getppid();
    kill(collector, SIGKILL);
    while (getppid() == collector) usleep(1000);
    launchAndWait(30);
}

void forkWorkers() {
    launchAndWait(2);
    for (int i = 0; i < 4; ++i) {
        const pid_t worker = fork();
        while (worker == 0) pause();
        int status = 0;
        kill(worker, SIGTERM);
        waitpid(worker, &status, 0);
        CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM ? 0 : 1);
    }
    const pid_t worker = fork();
    if (worker == 0) std::exit(0);
    waitpid(worker, nullptr, 0);
    launchAndWait(3);
}

/// Children that are forked before the runtime starts may use it.
void forkFirst() {
    const pid_t child = fork();
    launchAndWait(child == 0 ? 2 : 3);
    if (child != 0) waitpid(child, nullptr, 0);
}

void named() {
    void (*const marks[])(int) = {mark<0>, mark<1>, mark<2>, mark<3>};
    marks[std::atoi(parameter)]<<<1, 1>>>(0);
    CHECK(hipDeviceSynchronize());
}

/// Thread N asks for the device 5000 + N times, and launches 10 kernels with the value N.
void threads() {
    std::vector<std::thread> all;
    for (int n = 0; n < 8; ++n) {
        all.emplace_back([n] {
            pthread_setname_np(pthread_self(), ("worker " + std::to_string(n)).c_str());
            int device = 0;
            for (int i = 0; i < 5000 + n; ++i) {
                CHECK(hipGetDevice(&device));
                if (i < 10) mark<0><<<1, 1>>>(n);
            }
        });
    }
    for (std::thread& thread : all) thread.join();
    CHECK(hipDeviceSynchronize());
}

/// No file may grow, so new threads get no chunk.
void noRoom() {
    launchAndWait(1);
    const rlimit limit{4096, 4096};
    CHECK(setrlimit(RLIMIT_FSIZE, &limit));
    threads();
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
    return runScenario(argc, argv,
                       {{"nothing", [] {}},
                        {"die", die},
                        {"kill-collector", killCollector},
                        {"fork-workers", forkWorkers},
                        {"fork-first", forkFirst},
                        {"named", named},
                        {"threads", threads},
                        {"no-room", noRoom},
                        {"own-tracer", ownTracer}});
}
