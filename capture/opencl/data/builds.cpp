// Building, compiling and linking. A build is stored before the driver starts, since its compiler may crash,
// and again when it has ended: at the driver's callback, if the program gave one, or else on return.

#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>

#include "capture/guest/handle.h"
#include "capture/guest/process.h"
#include "capture/opencl/data/argument_info.h"
#include "capture/opencl/data/binaries.h"
#include "capture/opencl/data/headers.h"
#include "capture/opencl/data/hooks.h"
#include "capture/opencl/query.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

/// A null list is the driver's to refuse.
template <class T>
std::span<const T> listOf(const T* items, cl_uint count) {
    return {items, items == nullptr ? 0 : count};
}

}  // namespace

/// One call that builds.
class Attempt {
public:
    /// `previous` is null for a link, which makes a new program.
    Attempt(BuildPtr previous, const Driver& driver, BuildStep step, std::span<const cl_device_id> devices,
            const char* options)
        : m_previous(std::move(previous)), m_devices(devices.begin(), devices.end()), m_step(step) {
        spool::ProgramRecord& record = m_build->record;
        record = {.origin = ProgramOrigin::Linked};
        if (m_previous) takeOver(*m_previous);
        if (record.id == 0) record.id = newProgramId();
        record.step = step;
        record.options = options == nullptr ? "" : options;
        m_build->addedOption = chooseAddedOption(driver, record, options);
        if (m_build->addedOption == AddedOption::None) return;
        m_options = withAddedOption(options);
        m_build->addedOptionMayFail = !driver.isPocl;
    }

    Build& build() { return *m_build; }
    /// What to give the driver.
    const char* options(const char* given) const { return m_options.empty() ? given : m_options.c_str(); }

    void start() {
        spool::ProgramRecord unfinished = m_build->record;
        unfinished.step = BuildStep::None;
        unfinished.problem = "The driver had not finished building this program.";
        spool::store(unfinished);
        if (m_previous) replaceBuild(m_build);
    }

    /// The driver has called back.
    void notified(cl_program program) {
        attach(program);
        if (!m_ended.exchange(true)) finish(std::nullopt);
    }

    void returned(cl_program program, cl_int status, bool willNotify) {
        attach(program);
        const bool wasRefused = status == CL_INVALID_OPERATION || status == CL_INVALID_VALUE ||
                                status == CL_INVALID_DEVICE || status == CL_INVALID_PROGRAM;
        if (status == CL_SUCCESS && willNotify) return;
        if (!m_ended.exchange(true) && !wasRefused) return finish(status);
        if (status == CL_SUCCESS) return;
        // The code that the call returns is exact, where the callback's was inferred.
        if (wasRefused && m_previous) replaceBuild(m_previous);
        {
            const std::scoped_lock lock(guest::registryMutex());
            m_build->record.status = status;
            m_build->binariesDue = false;
            if (wasRefused) m_build->record.problem.clear();
        }
        storeBuild(*m_build);
    }

private:
    void takeOver(Build& previous) {
        keepDueBinaries(previous);
        const std::scoped_lock lock(guest::registryMutex());
        const spool::ProgramRecord& old = previous.record;
        m_build->program = previous.program;
        m_build->record = {.handle = old.handle,
                           .origin = old.origin,
                           .source = old.source,
                           .intermediate = old.intermediate};
        if (old.step == BuildStep::None) m_build->record.id = std::exchange(previous.record.id, 0);
        if (old.step == BuildStep::None) m_build->record.problem = old.problem;
        if (old.origin != ProgramOrigin::Binary) return;
        m_build->devices = previous.devices;
        m_build->record.builds = old.builds;
    }

    void attach(cl_program program) {
        const std::scoped_lock lock(m_attaching);
        if (m_previous || program == nullptr || m_build->program != nullptr) return;
        m_build->program = program;
        m_build->record.handle = guest::addressOf(program);
        addProgram(m_build);
    }

    void finish(std::optional<cl_int> status) {
        Build& build = *m_build;
        std::vector<cl_device_id> devices;
        if (build.program != nullptr)
            devices = queryList<cl_device_id>(real::clGetProgramInfo, build.program, CL_PROGRAM_DEVICES);
        // A device that the program named may be no device at all, or part of one that the driver lists.
        const auto isListed = [&](cl_device_id it) {
            return std::ranges::find(devices, it) != devices.end();
        };
        if (!m_devices.empty() && std::ranges::all_of(m_devices, isListed)) devices = m_devices;
        addDevices(build, devices);

        bool succeeded = !devices.empty();
        std::string problem = build.record.problem;
        for (std::size_t i = 0; i < build.devices.size(); ++i) {
            cl_device_id device = build.devices[i];
            if (!isListed(device)) continue;
            succeeded =
                succeeded && query<cl_build_status>(real::clGetProgramBuildInfo, build.program, device,
                                                    CL_PROGRAM_BUILD_STATUS) == CL_BUILD_SUCCESS;
            std::string log =
                queryText(real::clGetProgramBuildInfo, build.program, device, CL_PROGRAM_BUILD_LOG);
            if (!m_options.empty()) log = withoutAddedOption(std::move(log));
            const spool::BlobId blob = keep(log, problem);
            const std::scoped_lock lock(guest::registryMutex());
            build.record.builds[i].log = blob;
        }
        {
            const std::scoped_lock lock(guest::registryMutex());
            build.record.problem = std::move(problem);
            build.record.status = status.value_or(succeeded ? CL_SUCCESS : failureCode());
            succeeded = build.record.status == CL_SUCCESS;
        }
        const ProgramOrigin origin = build.record.origin;
        if (!succeeded || origin == ProgramOrigin::Binary || origin == ProgramOrigin::BuiltIn)
            return storeBuild(build);
        keepBinariesInTime(build);
    }

    cl_int failureCode() const {
        if (m_step == BuildStep::Build) return CL_BUILD_PROGRAM_FAILURE;
        return m_step == BuildStep::Compile ? CL_COMPILE_PROGRAM_FAILURE : CL_LINK_PROGRAM_FAILURE;
    }

    BuildPtr m_previous;
    BuildPtr m_build = std::make_shared<Build>();
    std::vector<cl_device_id> m_devices;
    BuildStep m_step;
    /// Empty unless they differ from the program's.
    std::string m_options;
    std::mutex m_attaching;
    std::atomic<bool> m_ended = false;
};

namespace {

using AttemptPtr = std::shared_ptr<Attempt>;

/// It is never freed: nothing says whether a driver that refused a build will call back, or how often.
struct Notification {
    cl_program_callback notify;
    void* data;
    Route route;
    AttemptPtr attempt;

    void finishAttempt(cl_program program) {
        std::unique_lock lock(guest::registryMutex());
        const AttemptPtr first = std::move(attempt);
        lock.unlock();
        const RouteScope scope(route);
        const guest::OwnCalls own;
        if (first) first->notified(program);
    }

    static void deliver(cl_program program, void* self) {
        auto& notification = *static_cast<Notification*>(self);
        guest::carefully([&] { notification.finishAttempt(program); });
        notification.notify(program, notification.data);
    }
};

/// Null for a program that is not known.
AttemptPtr prepareBuild(const BuildProgram& request) {
    BuildPtr previous = buildOf(request.program);
    if (!previous) return nullptr;
    const Driver driver = driverOf(request.program);
    auto attempt = std::make_shared<Attempt>(std::move(previous), driver, request.step,
                                             listOf(request.devices, request.deviceCount), request.options);
    spool::ProgramRecord& record = attempt->build().record;
    if (record.origin != ProgramOrigin::Source) return attempt;

    std::vector<EmbeddedHeader> embedded;
    const auto names = listOf(request.headerNames, request.inputs == nullptr ? 0 : request.inputCount);
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] != nullptr && buildOf(request.inputs[i]))
            embedded.push_back(
                {names[i], queryText(real::clGetProgramInfo, request.inputs[i], CL_PROGRAM_SOURCE)});
    }
    keepHeaders(record, queryText(real::clGetProgramInfo, request.program, CL_PROGRAM_SOURCE), embedded,
                driver.isPocl);
    return attempt;
}

AttemptPtr prepareLink(const BuildProgram& request) {
    std::vector<BuildPtr> parts;
    for (cl_program input : listOf(request.inputs, request.inputCount)) {
        if (BuildPtr part = buildOf(input)) parts.push_back(std::move(part));
    }
    auto attempt = std::make_shared<Attempt>(nullptr, parts.empty() ? Driver{} : driverOf(parts[0]->program),
                                             BuildStep::Link, listOf(request.devices, request.deviceCount),
                                             request.options);
    for (const BuildPtr& part : parts) {
        if (part->record.id != 0) attempt->build().record.inputs.push_back(part->record.id);
    }
    return attempt;
}

}  // namespace

void BuildProgram::before(guest::Call& /*call*/) {
    attempt = step == BuildStep::Link ? prepareLink(*this) : prepareBuild(*this);
    if (!attempt) return;
    attempt->start();
    options = attempt->options(options);
    if (notify == nullptr) return;
    const std::scoped_lock lock(guest::registryMutex());
    data = &guest::immortal<std::deque<Notification>>().emplace_back(
        Notification{notify, data, currentRoute, attempt});
    notify = &Notification::deliver;
}

void BuildProgram::after(guest::Call& call) const {
    if (!attempt) return;
    attempt->returned(step == BuildStep::Link ? returned<cl_program>(call) : program, call.status(),
                      notify != nullptr);
}

cl_int buildAndStore(guest::Call& call, cl_program program, const char* options) {
    cl_program_callback notify = nullptr;
    void* data = nullptr;
    BuildProgram request{BuildStep::Build, program, 0, nullptr, options, notify, data};
    request.before(call);
    const cl_int status = buildProgram(program, 0, nullptr, options, nullptr, nullptr);
    if (request.attempt) request.attempt->returned(program, status, false);
    return status;
}

}  // namespace lanescope::opencl::data
