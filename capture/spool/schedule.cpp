#include "capture/spool/schedule.h"

#include <algorithm>
#include <condition_variable>

#include "capture/spool/guest.h"
#include "capture/spool/undisturbed.h"

namespace lanescope::spool {
namespace {

constexpr Time kPollInterval = 2'000'000;

/// False if the thread is to stop.
bool sleepUntil(const std::stop_token& stop, Time time) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    // In steps, since the capture's clock runs on while the machine is suspended, and the wait's does not.
    constexpr Time kLongestStep = 1'000'000'000;
    while (!stop.stop_requested() && now() < time) {
        const std::chrono::nanoseconds step(std::min(time - now(), kLongestStep));
        std::condition_variable_any().wait_for(lock, stop, step, [] { return false; });
    }
    return !stop.stop_requested();
}

Time after(Time time, std::chrono::nanoseconds span) {
    return time + std::min(span.count(), INT64_MAX - time);
}

}  // namespace

Schedule::Schedule(const std::string& folder, const Plan& plan) : m_control(Control::open(folder)) {
    if (!m_control) return;
    if (plan.paused || plan.delay) m_control->set(false);
    if (!plan.delay && !plan.duration) return;
    // The thread inherits the mask, and so leaves all signals to the launcher.
    const Undisturbed undisturbed;
    m_thread =
        std::jthread([this, plan, begun = now()](const std::stop_token& stop) { run(stop, plan, begun); });
}

void Schedule::run(const std::stop_token& stop, const Plan& plan, Time begun) {
    std::optional<Time> start = after(begun, plan.delay.value_or(std::chrono::nanoseconds(0)));
    if (plan.delay) {
        if (!sleepUntil(stop, *start)) return;
        m_control->set(true);
    }
    if (!plan.duration) return;
    if (plan.waitsForRange || (plan.paused && !plan.delay)) {
        for (start = m_control->firstStart(); !start; start = m_control->firstStart()) {
            if (!plan.waitsForRange && m_control->isOn()) m_control->noteStart(now());
            if (!sleepUntil(stop, now() + kPollInterval)) return;
        }
    }
    if (sleepUntil(stop, after(*start, *plan.duration))) m_control->set(false);
}

}  // namespace lanescope::spool
