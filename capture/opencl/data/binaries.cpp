#include "capture/opencl/data/binaries.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "capture/guest/call.h"
#include "capture/guest/process.h"
#include "capture/opencl/data/driver.h"
#include "capture/opencl/query.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

constexpr std::size_t kMaxKernelsToCompile = 64;
constexpr Time kCompilingBudget = 10'000'000'000;
constexpr std::string_view kNotYetKept =
    "The binary was not kept, because the process ended before PoCL was asked for it; record with --dump to "
    "keep it.";
constexpr std::string_view kTooDear =
    "The binary was not kept, because PoCL would have compiled every kernel for it; record with --dump to "
    "keep "
    "it.";

struct Asking {
    /// Held while the driver is asked, so that no other thread frees the program meanwhile.
    std::mutex mutex;
    /// Processor time.
    Time spent = 0;
    /// The driver's compiler may be partly destroyed.
    std::atomic<bool> isExiting = false;
};

/// A thread of the parent may have held the mutex.
void restartInChild() {
    new (&guest::immortal<Asking>()) Asking;
}

Time threadTime() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * Time{1'000'000'000} + time.tv_nsec;
}

void fetchBinaries(Build& build, std::string& problem) {
    const auto devices = queryList<cl_device_id>(real::clGetProgramInfo, build.program, CL_PROGRAM_DEVICES);
    const auto sizes = queryList<size_t>(real::clGetProgramInfo, build.program, CL_PROGRAM_BINARY_SIZES);
    std::vector<Bytes> binaries(sizes.begin(), sizes.end());
    std::vector<std::byte*> places;
    places.reserve(binaries.size());
    for (Bytes& binary : binaries) places.push_back(binary.data());
    if (sizes.empty() ||
        real::clGetProgramInfo(build.program, CL_PROGRAM_BINARIES, places.size() * sizeof(void*),
                               places.data(), nullptr) != CL_SUCCESS) {
        problem = "The driver did not give this program's binary.";
        return;
    }
    // PoCL lists binaries only for the devices of the last build.
    const auto& owners = devices.size() == sizes.size() ? devices : build.devices;
    for (std::size_t i = 0; i < std::min(owners.size(), binaries.size()); ++i) {
        const auto place = std::ranges::find(build.devices, owners[i]);
        if (place == build.devices.end()) continue;
        const spool::BlobId blob = keep(binaries[i], problem);
        const std::scoped_lock lock(guest::registryMutex());
        build.record.builds[static_cast<std::size_t>(place - build.devices.begin())].binary = blob;
    }
}

void settle(Build& build, bool mayCompile) {
    Asking& asking = guest::immortal<Asking>();
    const std::scoped_lock lock(asking.mutex);
    if (!std::exchange(build.binariesDue, false)) return;
    const RouteScope route(build.route);
    std::string problem;
    if (!mayCompile) {
        fetchBinaries(build, problem);
    } else if (asking.isExiting) {
        problem = kNotYetKept;
    } else if (asking.spent > kCompilingBudget ||
               query<size_t>(real::clGetProgramInfo, build.program, CL_PROGRAM_NUM_KERNELS) >
                   kMaxKernelsToCompile) {
        problem = kTooDear;
    } else {
        if (guest::Call* call = guest::Call::current()) call->markDisturbed();
        const Time start = threadTime();
        fetchBinaries(build, problem);
        asking.spent += threadTime() - start;
    }
    {
        const std::scoped_lock registryLock(guest::registryMutex());
        std::string& recorded = build.record.problem;
        if (recorded.empty() || recorded == kNotYetKept) recorded = std::move(problem);
    }
    storeBuild(build);
}

/// exit() destroys its thread's variables before any static one, so the driver's compiler is still whole.
struct AtExit {
    ~AtExit() {
        // A signal handler may have left the driver halfway through a call.
        if (!guest::isInsideCall()) {
            const guest::OwnCalls own;
            guest::carefully([] {
                for (const BuildPtr& build : allBuilds()) keepDueBinaries(*build);
            });
        }
        guest::immortal<Asking>().isExiting = true;
    }
};

/// False if this thread cannot see to it that binaries are kept when the process exits.
bool watchExit() {
    if (::gettid() != ::getpid() || guest::immortal<Asking>().isExiting) return false;
    static thread_local const AtExit atExit;
    // For an exit from another thread, after which static objects may still release programs.
    [[maybe_unused]] static const int once = std::atexit([] { guest::immortal<Asking>().isExiting = true; });
    return true;
}

}  // namespace

void keepBinariesInTime(Build& build) {
    guest::whenForked(restartInChild);
    build.binariesDue = true;
    const bool compiles = build.record.step != BuildStep::Compile && driverOf(build.program).isPocl;
    if (!compiles || spool::recording()->settings.dump) return settle(build, false);
    if (!watchExit()) return settle(build, true);
    {
        const std::scoped_lock lock(guest::registryMutex());
        if (build.record.problem.empty()) build.record.problem = kNotYetKept;
    }
    storeBuild(build);
}

void keepDueBinaries(Build& build) {
    settle(build, true);
}

void keepReadyBinaries(Build& build) {
    settle(build, false);
}

}  // namespace lanescope::opencl::data
