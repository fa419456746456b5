#include "core/replay/launch_run.h"

#include "core/base/deadline.h"
#include "core/base/error.h"
#include "core/replay/dispatch_setup.h"

namespace lanescope::replaying {

LaunchRun::LaunchRun(const PreparedLaunch& prepared, interpreter::Observer* observer,
                     interpreter::WriteJournal* journal)
    : m_prepared(prepared),
      m_memory(prepared.copyMemory()),
      m_runtimeMemory(m_addresses),
      m_hostcalls(m_runtimeMemory, journal),
      m_dispatch(m_addresses, setUp(journal != nullptr), hooks(observer, journal)) {}

interpreter::DispatchSettings LaunchRun::setUp(bool keepsCallers) {
    m_prepared.map(m_memory, m_addresses);
    interpreter::DispatchSettings settings = setUpDispatch(m_prepared, m_runtimeMemory, m_hostcalls);
    settings.keepsCallers = keepsCallers;
    return settings;
}

LaunchRun::State LaunchRun::state() const {
    return {m_hostcalls.state(), m_runtimeMemory.mark(), m_clock, m_dispatch.globalSync().state()};
}

void LaunchRun::restore(const State& state) {
    m_hostcalls.restore(state.hostcalls);
    m_runtimeMemory.goBackTo(state.runtimeMemory);
    m_clock = state.clock;
    m_dispatch.globalSync().restore(state.barriers);
}

interpreter::HostHooks LaunchRun::hooks(interpreter::Observer* observer, interpreter::WriteJournal* journal) {
    // The clock moves only when it is read, so that every run is the same and a timed wait still ends.
    constexpr std::uint64_t kTicksPerReading = 100;
    return {.interrupt = [this](std::uint32_t) { m_hostcalls.serve(); },
            .realTime = [this] { return m_clock += kTicksPerReading; },
            .observer = observer,
            .journal = journal};
}

ByteView LaunchRun::contents(const PlacedRegion& region) const {
    return m_memory.bytes().subspan(region.offset, region.saved->allocation.size);
}

std::optional<Outcome> runWithin(const LaunchRun& run, interpreter::Order order, std::optional<Seconds> limit,
                                 const std::stop_token& stop, const Progress::Listener& listener) {
    using Clock = std::chrono::steady_clock;
    const Deadline deadline(limit, stop);
    const auto start = Clock::now();
    try {
        auto fault = interpreter::runInOrder(run.dispatch(), order, deadline.stop(), listener);
        return Outcome{std::move(fault), Clock::now() - start};
    } catch (const Cancelled&) {
        if (stop.stop_requested()) throw;
        return std::nullopt;
    }
}

}  // namespace lanescope::replaying
