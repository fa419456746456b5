#include "capture/collectives/rank_device.h"

#include <algorithm>
#include <thread>

namespace lanescope::collectives {
namespace {

/// The host may run this far ahead of the device, as it did in the job.
constexpr std::size_t kMostRunning = 1024;
constexpr unsigned kNonBlocking = 1;
constexpr int kNotReady = 600;
constexpr std::chrono::microseconds kPollingPause{50};

}  // namespace

template <typename Argument>
RankDevice::Owned RankDevice::make(runtimes::Runtime::Name create, runtimes::Runtime::Name destroy,
                                   Argument argument) const {
    Handle made = nullptr;
    m_runtime.call(create, &made, argument);
    return {made, m_runtime.function<Handle>(destroy)};
}

RankDevice::RankDevice(const runtimes::Runtime& runtime, const std::vector<std::uint64_t>& memory)
    : m_runtime(runtime) {
    for (const std::uint64_t size : memory) {
        m_streams.push_back(make({"hipStreamCreateWithFlags", "cuStreamCreate"},
                                 {"hipStreamDestroy", "cuStreamDestroy_v2"}, kNonBlocking));
        m_memory.push_back(make({"hipMalloc", "cuMemAlloc_v2"}, {"hipFree", "cuMemFree_v2"},
                                std::max<std::size_t>(size, 1)));
        // What was there before could be NaNs or denormals.
        runtime.call({"hipMemsetD8", "cuMemsetD8_v2"}, m_memory.back().get(), static_cast<unsigned char>(0),
                     std::size_t{size});
    }
    runtime.call({"hipDeviceSynchronize", "cuCtxSynchronize"});
}

RankDevice::Owned RankDevice::makeEvent() const {
    return make({"hipEventCreateWithFlags", "cuEventCreate"}, {"hipEventDestroy", "cuEventDestroy_v2"}, 0U);
}

void RankDevice::record(const Owned& event, std::size_t stream) const {
    m_runtime.call({"hipEventRecord", "cuEventRecord"}, event.get(), m_streams[stream].get());
}

void RankDevice::waitForCommunicator(std::uint32_t communicator, std::size_t stream) const {
    if (const auto release = m_releases.find(communicator); release != m_releases.end())
        m_runtime.call({"hipStreamWaitEvent", "cuStreamWaitEvent"}, m_streams[stream].get(),
                       release->second.get(), 0U);
}

void RankDevice::releaseCommunicator(std::uint32_t communicator, std::size_t stream) {
    if (!m_releases.contains(communicator)) m_releases.emplace(communicator, makeEvent());
    record(m_releases.at(communicator), stream);
}

void RankDevice::time(std::size_t stream, double& seconds, const std::function<void()>& submit) {
    if (m_running.size() == kMostRunning) finishOldest();
    if (m_spare.empty()) m_spare.push_back({makeEvent(), makeEvent()});
    Timer& timer = m_running.emplace_back(std::move(m_spare.back()));
    m_spare.pop_back();
    timer.seconds = &seconds;
    record(timer.start, stream);
    submit();
    record(timer.end, stream);
}

bool RankDevice::finishOldest() {
    if (m_running.empty()) return false;
    const Timer& timer = m_spare.emplace_back(std::move(m_running.front()));
    m_running.pop_front();
    float milliseconds = 0;
    // The runtime's own wait spins. Where the launcher has bound the rank to one core, as mpirun does, that
    // starves the library's network threads.
    const runtimes::Runtime::Name query{"hipEventQuery", "cuEventQuery"};
    int status = 0;
    while ((status = m_runtime.attempt(query, timer.end.get())) == kNotReady)
        std::this_thread::sleep_for(kPollingPause);
    m_runtime.check(status, query);
    m_runtime.call({"hipEventElapsedTime", "cuEventElapsedTime"}, &milliseconds, timer.start.get(),
                   timer.end.get());
    *timer.seconds += milliseconds / 1e3;
    return true;
}

}  // namespace lanescope::collectives
