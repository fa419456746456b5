#include "core/replay/launch_run.h"

#include "core/replay/dispatch_setup.h"

namespace lanescope::replaying {

LaunchRun::LaunchRun(const PreparedLaunch& prepared)
    : m_prepared(prepared),
      m_memory(prepared.copyMemory()),
      m_runtimeMemory(m_addresses),
      m_hostcalls(m_runtimeMemory),
      m_dispatch(m_addresses, setUp(), hooks()) {}

interpreter::DispatchSettings LaunchRun::setUp() {
    m_prepared.map(m_memory, m_addresses);
    return setUpDispatch(m_prepared, m_runtimeMemory, m_hostcalls);
}

interpreter::HostHooks LaunchRun::hooks() {
    // The clock moves only when it is read, so that every run is the same and a timed wait still ends.
    constexpr std::uint64_t kTicksPerReading = 100;
    return {.interrupt = [this](std::uint32_t) { m_hostcalls.serve(); },
            .realTime = [this] { return m_clock += kTicksPerReading; }};
}

ByteView LaunchRun::contents(const PlacedRegion& region) const {
    return m_memory.bytes().subspan(region.offset, region.saved->allocation.size);
}

}  // namespace lanescope::replaying
