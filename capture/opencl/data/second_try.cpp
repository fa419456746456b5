// The option that a build is given must never be what makes it fail, as it can on NVIDIA's driver. So a build
// that fails with it is made again without, and the program hears only of the second.

#include <algorithm>
#include <atomic>
#include <deque>

#include "capture/guest/process.h"
#include "capture/opencl/data/hooks.h"
#include "capture/opencl/data/programs.h"
#include "capture/opencl/query.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

/// One with a callback is never freed: nothing says whether the driver will call back.
struct FirstTry {
    enum class State { Calling, Returned, Failed, Replaced };

    cl_program program = nullptr;
    Route route = currentRoute;
    std::vector<cl_device_id> devices;
    /// The program's own.
    std::optional<std::string> options;
    cl_program_callback notify = nullptr;
    void* data = nullptr;
    std::atomic<State> state = State::Calling;

    cl_int buildAgain() const {
        if (const BuildPtr build = buildOf(program)) build->addedOption = AddedOption::None;
        return real::clBuildProgram(program, static_cast<cl_uint>(devices.size()),
                                    devices.empty() ? nullptr : devices.data(),
                                    options ? options->c_str() : nullptr, notify, data);
    }

    bool hasFailed() const {
        const auto all = queryList<cl_device_id>(real::clGetProgramInfo, program, CL_PROGRAM_DEVICES);
        return std::ranges::any_of(all, [&](cl_device_id device) {
            return query<cl_build_status>(real::clGetProgramBuildInfo, program, device,
                                          CL_PROGRAM_BUILD_STATUS) == CL_BUILD_ERROR;
        });
    }

    /// Whether the program is to hear of it. The second try is up to the caller, unless that has returned.
    bool settle() {
        const RouteScope scope(route);
        const guest::OwnCalls own;
        if (state == State::Replaced) return false;
        if (!hasFailed()) return true;
        if (state.exchange(State::Failed) == State::Returned) buildAgain();
        return false;
    }

    static void deliver(cl_program program, void* self) {
        auto& first = *static_cast<FirstTry*>(self);
        bool isFinal = true;
        guest::carefully([&] { isFinal = first.settle(); });
        if (isFinal) first.notify(program, first.data);
    }
};

}  // namespace

cl_int buildProgram(cl_program program, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                    cl_program_callback notify, void* data) {
    FirstTry local;
    FirstTry* first = nullptr;
    guest::carefully([&] {
        const BuildPtr build = buildOf(program);
        if (!build || !build->addedOptionMayFail) return;
        const std::scoped_lock lock(guest::registryMutex());
        FirstTry& it = notify == nullptr ? local : guest::immortal<std::deque<FirstTry>>().emplace_back();
        it.program = program;
        if (devices != nullptr) it.devices.assign(devices, devices + deviceCount);
        if (build->addedOption == AddedOption::ToText) it.options = build->record.options;
        it.notify = notify;
        it.data = data;
        first = &it;
    });
    if (first == nullptr) return real::clBuildProgram(program, deviceCount, devices, options, notify, data);

    const bool hasCallback = notify != nullptr;
    const cl_int status =
        real::clBuildProgram(program, deviceCount, devices, options,
                             hasCallback ? &FirstTry::deliver : nullptr, hasCallback ? first : data);
    using enum FirstTry::State;
    const bool failed = status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS;
    const bool reportedFailure = first->state.exchange(failed ? Replaced : Returned) == Failed;
    return failed || reportedFailure ? first->buildAgain() : status;
}

}  // namespace lanescope::opencl::data
