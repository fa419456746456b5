#include "capture/opencl/data/binaries.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "capture/guest/call.h"
#include "capture/guest/process.h"
#include "capture/opencl/data/driver.h"
#include "capture/opencl/data/rehearsal.h"
#include "capture/opencl/query.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

constexpr std::size_t kMaxKernelsToCompile = 64;
constexpr Time kCompilingBudget = 10'000'000'000;
/// For one program. A compiler can also loop for ever.
constexpr Time kCompilingLimit = 30'000'000'000;
constexpr Time kCompilingLimitForDump = 600'000'000'000;
constexpr std::string_view kNotYetKept =
    "The binary was not kept, because the process ended before PoCL was asked for it; record with --dump to "
    "keep it.";
constexpr std::string_view kTooDear =
    "The binary was not kept, because PoCL would have compiled every kernel for it; record with --dump to "
    "keep it.";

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

void fetchBinaries(Build& build, std::string& problem) {
    const guest::OwnCalls own;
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

/// PoCL crashes on some kernels that it builds without complaint, and the program may never launch those. So
/// a copy of the process compiles them into PoCL's cache. Returns the problem, if there is one.
std::string_view compileKernels(const Build& build, Asking& asking) {
    const bool dumps = spool::recording()->settings.dump;
    if (!dumps && asking.isExiting) return kNotYetKept;
    if (!dumps &&
        (asking.spent > kCompilingBudget ||
         query<size_t>(real::clGetProgramInfo, build.program, CL_PROGRAM_NUM_KERNELS) > kMaxKernelsToCompile))
        return kTooDear;
    if (guest::Call* call = guest::Call::current()) call->markDisturbed();
    const Rehearsal rehearsal =
        rehearse([&] { queryList<size_t>(real::clGetProgramInfo, build.program, CL_PROGRAM_BINARY_SIZES); },
                 dumps ? kCompilingLimitForDump : kCompilingLimit);
    asking.spent += rehearsal.processorTime;
    switch (rehearsal.outcome) {
    case Rehearsal::Outcome::Passed: return {};
    case Rehearsal::Outcome::Crashed:
        return "The binary was not kept, because PoCL crashes when it compiles one of the program's kernels.";
    case Rehearsal::Outcome::TooLong:
        return "The binary was not kept, because PoCL took too long to compile it.";
    case Rehearsal::Outcome::Stuck: return "The binary was not kept, because PoCL's compiler stayed busy.";
    case Rehearsal::Outcome::NoProcess: break;
    }
    return "The binary was not kept, because no process could be started to compile it.";
}

void settle(Build& build, bool needsCompiling) {
    Asking& asking = guest::immortal<Asking>();
    const std::scoped_lock lock(asking.mutex);
    if (!std::exchange(build.binariesDue, false)) return;
    const RouteScope route(build.route);
    std::string problem(needsCompiling ? compileKernels(build, asking) : "");
    if (problem.empty()) fetchBinaries(build, problem);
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
    if (!compiles || spool::recording()->settings.dump || !watchExit()) return settle(build, compiles);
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
