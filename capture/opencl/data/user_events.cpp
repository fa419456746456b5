#include "capture/opencl/data/user_events.h"

#include <set>

#include "capture/guest/dump.h"
#include "capture/guest/process.h"
#include "capture/opencl/data/hooks.h"
#include "capture/spool/guest.h"

namespace lanescope::opencl::data {
namespace {

struct UserEvents {
    std::set<cl_event> open;
    std::set<cl_command_queue> heldUp;
};

}  // namespace

bool isAnyUserEventOpen() {
    const std::scoped_lock lock(guest::registryMutex());
    return !guest::immortal<UserEvents>().open.empty();
}

bool waitsForUserEvent(cl_command_queue queue, std::span<const cl_event> waitList) {
    const std::scoped_lock lock(guest::registryMutex());
    const auto& [open, heldUp] = guest::immortal<UserEvents>();
    for (cl_event event : waitList) {
        if (open.contains(event)) return true;
    }
    return heldUp.contains(queue);
}

void noteHeldUp(cl_command_queue queue) {
    const std::scoped_lock lock(guest::registryMutex());
    auto& [open, heldUp] = guest::immortal<UserEvents>();
    if (!open.empty()) heldUp.insert(queue);
}

void ExpectCallback::before(guest::Call& /*call*/) const {
    guest::noteWaitForHost();
}

void NewUserEvent::after(guest::Call& call) const {
    if (!spool::recording()->settings.dump) return;
    const std::scoped_lock lock(guest::registryMutex());
    guest::immortal<UserEvents>().open.insert(returned<cl_event>(call));
}

void SetUserEvent::before(guest::Call& /*call*/) const {
    if (!spool::recording()->settings.dump || status > CL_COMPLETE) return;
    const std::scoped_lock lock(guest::registryMutex());
    auto& [open, heldUp] = guest::immortal<UserEvents>();
    if (open.erase(event) != 0) heldUp.clear();
}

}  // namespace lanescope::opencl::data
