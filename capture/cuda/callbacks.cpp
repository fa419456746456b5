#include "capture/cuda/callbacks.h"

#include <set>

#include "capture/cuda/cupti_library.h"
#include "capture/cuda/data/data.h"
#include "capture/cuda/devices.h"
#include "capture/cuda/graphs.h"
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
    DriverHook hook;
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
        list[id] = {function, true, inDriver && data::wantsDriverCall(id),
                    roleOf(kTable.text(kTable.functions[function].name))};
    }
    DriverHooks hooks;
    for (const auto add : {addKernelHooks, addLaunchHooks, addTransferHooks, addGraphHooks}) add(hooks);
    for (const DriverHook& hook : hooks) plans.driver.at(hook.function).hook = hook;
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

void beginCall(const Plan& plan, const CUpti_CallbackData& data) {
    if (plan.role.startsRecording) guest::startByProgram();
    if (plan.role.destroysContext) fetchTimes();
    if (!data.functionParams && kTable.functions[plan.function].argumentBytes != 0) return;
    if (!thread.call.begin(kTable, plan.function, data.functionParams, plan.role.gate)) return;
    thread.outermost = &plan;
    if (plan.role.submitsWork) prepareTiming(thread.call.isRecorded());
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
        if (!thread.outermost) beginCall(plan, data);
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
    if (thread.outermost == &plan && !guest::OwnCalls::active())
        guest::carefully([&] { endCall(plan, data); });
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
}

void unsubscribe() {
    if (!forked) cupti.cuptiUnsubscribe(subscriber);
}

}  // namespace lanescope::cuda
