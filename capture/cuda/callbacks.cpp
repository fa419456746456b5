#include "capture/cuda/callbacks.h"

#include <set>

#include "capture/cuda/cupti_library.h"
#include "capture/cuda/data/data.h"
#include "capture/cuda/devices.h"
#include "capture/cuda/graphs.h"
#include "capture/cuda/launch_inference.h"
#include "capture/cuda/launches.h"
#include "capture/cuda/resources.h"
#include "capture/cuda/roles.h"
#include "capture/cuda/tickets.h"
#include "capture/cuda/timing.h"
#include "capture/cuda/transfers.h"
#include "capture/cuda/versions.h"
#include "capture/guest/process.h"
#include "capture/guest/switch.h"
#include "capture/spool/guest.h"
#include "cuda_functions.h"

namespace lanescope::cuda {
namespace {

/// What to do at one function's callbacks.
struct Plan {
    /// In kTable.
    std::uint16_t function = 0;
    bool known = false;
    bool wantedForData = false;
    Role role;
    inference::Part part = inference::Part::None;
    DriverHook hook;
    /// For cuLaunchKernel, the runtime's function that calls it.
    std::uint16_t runtimeLaunch = 0;
};

/// By callback id. They do not change once the callbacks have started.
struct Plans {
    std::vector<Plan> driver;
    std::vector<Plan> runtime;
};

struct ThreadState {
    guest::Call call;
    /// Of `call`, while that is open.
    const Plan* outermost;
};

constinit CUpti_SubscriberHandle subscriber = nullptr;
constinit std::atomic<bool> devicesDescribed = false;
constinit std::atomic<bool> runtimeDescribed = false;
/// The driver does not work in a forked child. Its calls fail, and are recorded as such.
constinit bool forked = false;
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadState thread{};

Plans makePlans() {
    Plans plans;
    for (std::uint16_t function = 0; function < kFunctionCount; ++function) {
        const auto [inDriver, id] = kCallbacks[function];
        std::vector<Plan>& list = inDriver ? plans.driver : plans.runtime;
        list.resize(std::max<std::size_t>(list.size(), id + 1));
        const std::string_view name = kTable.text(kTable.functions[function].name);
        list[id] = {function, true, inDriver && data::wantsDriverCall(id), roleOf(name),
                    inference::partOf(name)};
    }
    plans.driver.at(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel).runtimeLaunch =
        plans.runtime.at(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000).function;
    plans.driver.at(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz).runtimeLaunch =
        plans.runtime.at(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_ptsz_v7000).function;
    DriverHooks hooks;
    for (const auto add : {addKernelHooks, addLaunchHooks, addTransferHooks, addGraphHooks}) add(hooks);
    for (const DriverHook& hook : hooks) {
        // One part may want a function's entry, and another its exit.
        DriverHook& known = plans.driver.at(hook.function).hook;
        known = {hook.function, hook.enter ? hook.enter : known.enter, hook.exit ? hook.exit : known.exit};
    }
    return plans;
}

DriverCall driverCallOf(const Plan& plan, const CUpti_CallbackData& data) {
    return {thread.outermost && thread.call.isRecorded() ? &thread.call : nullptr, data,
            kTable.functions[plan.function].perThreadStream};
}

bool isLeftOut(std::size_t function) {
    return kTable.functions[function].trivial && !spool::recording()->settings.allCalls;
}

void storeLeftOut() {
    std::set<std::string> names;
    for (std::size_t function = 0; function < kFunctionCount; ++function) {
        if (isLeftOut(function)) names.insert(kTable.text(kTable.functions[function].name));
    }
    if (!names.empty()) spool::store(spool::ExclusionRecord{{names.begin(), names.end()}});
}

/// The driver can be asked only once it has started, and the runtime only after one of its own calls.
void describeProcess(bool runtimeWorks) {
    if (!devicesDescribed && describeDevices()) {
        devicesDescribed = true;
        storeDriverVersion();
        storeLeftOut();
        prepareTiming(true);
    }
    if (runtimeWorks && !runtimeDescribed && !runtimeDescribed.exchange(true)) storeRuntimeVersion();
}

void beginCall(const Plan& plan, std::uint16_t function, const void* arguments) {
    if (plan.role.startsRecording) guest::startByProgram();
    if (plan.role.destroysContext) fetchTimes();
    if (!arguments && kTable.functions[function].argumentBytes != 0) return;
    if (!thread.call.begin(kTable, function, arguments, plan.role.gate)) return;
    thread.outermost = &plan;
    if (plan.role.submitsWork) prepareTiming(thread.call.isRecorded());
}

/// Begins the program's call, if this is that or stands for it.
void enterCall(const Plan& plan, const CUpti_CallbackData& data) {
    const bool perThreadStream = kTable.functions[plan.function].perThreadStream;
    switch (forked || !data.functionParams ? inference::Part::None : plan.part) {
    case inference::Part::None: break;
    case inference::Part::RuntimeLaunch:
        if (thread.outermost || !inference::enterRuntimeLaunch(data, perThreadStream)) return;
        break;
    case inference::Part::DriverLaunch:
        if (thread.outermost) return inference::checkDriverLaunch(data, perThreadStream);
        if (const void* arguments = inference::inferRuntimeLaunch(data))
            return beginCall(plan, plan.runtimeLaunch, arguments);
        break;
    case inference::Part::FindsKernel: inference::onKernelFound(); break;
    // Its kernels' handles may come to name others.
    case inference::Part::UnloadsCode: inference::forbid(); break;
    }
    if (!thread.outermost) beginCall(plan, plan.function, data.functionParams);
}

void endCall(const Plan& plan, const CUpti_CallbackData& data) {
    const bool hasResult = kTable.functions[plan.function].results != 0;
    thread.call.setResult(hasResult ? guest::valueAt<std::uint32_t>(data.functionReturnValue) : 0);
    const bool succeeded = thread.call.succeeded();
    thread.call.end();
    thread.outermost = nullptr;

    if (plan.role.stopsRecording) guest::stopByProgram();
    if (plan.role.waits || (plan.role.polls && succeeded)) fetchTimesWithinBudget();
    if (plan.role.destroysContext) fetchTimes();
    if (forked) return;
    describeProcess(!kCallbacks[plan.function].inDriver && succeeded);
    disableUnwantedEvents(subscriber);
}

void enterFunction(const Plan& plan, CUpti_CallbackId id, const CUpti_CallbackData& data) {
    if (guest::OwnCalls::active()) {
        if (plan.role.submitsWork) hideTransfers(data.correlationId);
        return;
    }
    guest::carefully([&] {
        enterCall(plan, data);
        if (forked) return;
        if (plan.wantedForData) data::onDriverCall(id, data);
        if (plan.hook.enter) plan.hook.enter(driverCallOf(plan, data));
    });
}

void leaveFunction(const Plan& plan, CUpti_CallbackId id, const CUpti_CallbackData& data) {
    if ((plan.hook.exit || plan.wantedForData) && !forked && !guest::OwnCalls::active()) {
        guest::carefully([&] {
            if (plan.hook.exit) plan.hook.exit(driverCallOf(plan, data));
            if (plan.wantedForData) data::onDriverCall(id, data);
        });
    }
    if (guest::OwnCalls::active()) return;
    if (thread.outermost == &plan) guest::carefully([&] { endCall(plan, data); });
    if (plan.part == inference::Part::RuntimeLaunch && !thread.outermost && !forked) {
        guest::carefully(
            [&] { inference::leaveRuntimeLaunch(guest::valueAt<int>(data.functionReturnValue) == 0); });
    }
}

void callback(void* context, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API && domain != CUPTI_CB_DOMAIN_RUNTIME_API) {
        if (!forked) guest::carefully([&] { onEvent(domain, id, data); });
        return;
    }
    const auto& plans = *static_cast<const Plans*>(context);
    const std::vector<Plan>& list = domain == CUPTI_CB_DOMAIN_DRIVER_API ? plans.driver : plans.runtime;
    if (id >= list.size() || !list[id].known) return;
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    call.callbackSite == CUPTI_API_ENTER ? enterFunction(list[id], id, call)
                                         : leaveFunction(list[id], id, call);
}

}  // namespace

CUptiResult subscribe() {
    Plans& plans = guest::immortal<Plans>() = makePlans();
    guest::whenForked([] { forked = true; });
    return cupti.cuptiSubscribe(&subscriber, callback, &plans);
}

void enableCallbacks() {
    for (std::size_t function = 0; function < kFunctionCount; ++function) {
        if (isLeftOut(function)) continue;
        const auto [inDriver, id] = kCallbacks[function];
        // An older CUPTI refuses the functions that it does not know.
        cupti.cuptiEnableCallback(1, subscriber,
                                  inDriver ? CUPTI_CB_DOMAIN_DRIVER_API : CUPTI_CB_DOMAIN_RUNTIME_API, id);
    }
    enableEvents(subscriber);
    if (!spool::recording()->settings.allCalls) inference::allow(subscriber);
}

void unsubscribe() {
    if (forked) return;
    inference::forbid();
    cupti.cuptiUnsubscribe(subscriber);
}

}  // namespace lanescope::cuda
