// opencl_storm call|launch COUNT [THREADS]
// Repeats the cheapest OpenCL call, or launches a kernel of one work-item, COUNT times on each thread. Prints
// the time of one for `lanescope overhead`: by the clock for launches, which the driver's threads share in,
// and as the calling thread's processor time for calls, so that threads can outnumber the cores.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <barrier>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int kLaunchesPerWait = 1000;

void check(cl_int status) {
    if (status == CL_SUCCESS) return;
    std::fprintf(stderr, "An OpenCL call failed with %d.\n", status);
    std::exit(1);
}

/// Calls a function that gives its status through its last parameter.
template <class Function, class... Arguments>
auto make(Function function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    const auto object = function(arguments..., &status);
    check(status);
    return object;
}

double nanoseconds(clockid_t clock) {
    timespec time{};
    ::clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

/// A queue and a kernel of one thread's own, which have run once.
class Worker {
public:
    Worker(cl_context context, cl_device_id device, cl_program program)
        : m_queue(make(clCreateCommandQueueWithProperties, context, device, nullptr)),
          m_kernel(make(clCreateKernel, program, "store")) {
        cl_mem cell = make(clCreateBuffer, context, CL_MEM_WRITE_ONLY, sizeof(cl_int), nullptr);
        check(clSetKernelArg(m_kernel, 0, sizeof(cl_mem), static_cast<void*>(&cell)));
        timeCalls(1);
        timeLaunches(1);
    }

    double timeCalls(int count) {
        const double start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        for (cl_int i = 0; i < count; ++i) check(clSetKernelArg(m_kernel, 1, sizeof i, &i));
        return (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start) / count;
    }

    double timeLaunches(int count) {
        const std::size_t size = 1;
        const double start = nanoseconds(CLOCK_MONOTONIC);
        for (int i = 1; i <= count; ++i) {
            check(clEnqueueNDRangeKernel(m_queue, m_kernel, 1, nullptr, &size, &size, 0, nullptr, nullptr));
            if (i % kLaunchesPerWait == 0 || i == count) check(clFinish(m_queue));
        }
        return (nanoseconds(CLOCK_MONOTONIC) - start) / count;
    }

private:
    cl_command_queue m_queue;
    cl_kernel m_kernel;
};

}  // namespace

int main(int argc, char** argv) {
    const std::string work = argc > 2 ? argv[1] : "";
    const auto count = static_cast<int>(argc > 2 ? std::strtol(argv[2], nullptr, 10) : 0);
    const auto threads = static_cast<int>(argc > 3 ? std::strtol(argv[3], nullptr, 10) : 1);
    if ((work != "call" && work != "launch") || count < 1 || threads < 1) {
        std::fputs("Usage: opencl_storm call|launch COUNT [THREADS]\n", stderr);
        return 2;
    }

    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    cl_context context = make(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    const char* source = "kernel void store(global int* cell, int number) { *cell = number; }";
    cl_program program = make(clCreateProgramWithSource, context, 1, &source, nullptr);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));

    std::vector<double> times(threads);
    std::barrier ready(threads);
    {
        std::vector<std::jthread> running;
        running.reserve(times.size());
        for (double& time : times) {
            running.emplace_back([&, worker = Worker(context, device, program)]() mutable {
                ready.arrive_and_wait();
                time = work == "call" ? worker.timeCalls(count) : worker.timeLaunches(count);
            });
        }
    }
    std::printf("ns_per_op=%.2f\n", std::reduce(times.begin(), times.end()) / threads);
}
