// cost call|launch COUNT
// Prints the CPU time that the calling thread spends on one call, that which a read of the clock takes, and
// that which the parent process has spent on each call by the time it has caught up. All are in nanoseconds.

#include <hip/hip_runtime.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <vector>

__global__ void idle(int, float, int*) {}

namespace {

constexpr int kBatches = 100;

double nanoseconds(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

/// The median of the batches, so that those which another process disturbed do not count.
template <class Action>
double costOf(int count, Action action) {
    const int batch = count / kBatches;
    std::vector<double> costs;
    for (int round = 0; round < kBatches; ++round) {
        const double start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        for (int i = 0; i < batch; ++i) action();
        costs.push_back((nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start) / batch);
        if (hipDeviceSynchronize() != hipSuccess) std::exit(1);
    }
    std::sort(costs.begin(), costs.end());
    return costs[kBatches / 2];
}

double costOnceCaughtUp(clockid_t clock) {
    for (double before = nanoseconds(clock);;) {
        usleep(300'000);
        const double now = nanoseconds(clock);
        if (now - before < 10e6) return now;
        before = now;
    }
}

}  // namespace

int main(int argc, char** argv) {
    clockid_t parent{};
    int* memory = nullptr;
    if (argc != 3 || clock_getcpuclockid(getppid(), &parent) != 0 || hipMalloc(&memory, 4) != hipSuccess)
        return 1;
    const int count = std::atoi(argv[2]);
    int number = 0;
    float real = 0;
    void* arguments[] = {&number, &real, &memory};
    const auto call = [&] { (void)hipGetDevice(&number); };
    const auto launch = [&] {
        (void)hipLaunchKernel(reinterpret_cast<void*>(idle), 1, 1, arguments, 0, nullptr);
    };
    launch();

    const double clock = costOf(1'000'000, [] { nanoseconds(CLOCK_BOOTTIME); });
    const double parentStart = nanoseconds(parent);
    const double cost = argv[1] == std::string("call") ? costOf(count, call) : costOf(count, launch);
    std::printf("%f %f %f\n", cost, clock, (costOnceCaughtUp(parent) - parentStart) / count);
}
