#include "capture/opencl/running_commands.h"

#include <algorithm>
#include <array>

#include "capture/guest/call.h"
#include "capture/guest/handle.h"
#include "capture/guest/process.h"
#include "capture/opencl/collecting_thread.h"
#include "capture/opencl/devices.h"
#include "capture/opencl/query.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl {
namespace {

constexpr std::size_t kBatchSize = 64;
/// An enqueue collects when so many have come since anyone did.
constexpr std::size_t kMaxNew = 2048;
/// How many unfinished commands to look behind. Threads that share a queue in order may add theirs out of it.
constexpr std::size_t kPatienceInOrder = 4;
constexpr std::size_t kPatienceOutOfOrder = 256;
/// Releasing an event can run a callback of the program's, which may wait for the thread that wants the lock.
constexpr std::chrono::seconds kLockLimit{1};
constexpr Time kHostClockLifetime = 1'000'000;

constinit std::atomic<RunningCommands*> chain = nullptr;

struct ThreadState {
    bool collecting = false;
    Time clocksMeasured = 0;
    HostClockOffsets clocks{};
};

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadState thread;

std::uint64_t timeOf(cl_event event, cl_profiling_info name) {
    return query<cl_ulong>(real::clGetEventProfilingInfo, event, name).value_or(0);
}

DeviceTimes timesOf(cl_event event, std::uint64_t ended) {
    return {timeOf(event, CL_PROFILING_COMMAND_QUEUED), timeOf(event, CL_PROFILING_COMMAND_SUBMIT),
            timeOf(event, CL_PROFILING_COMMAND_START), ended};
}

}  // namespace

struct RunningCommands::Finished {
    Command command;
    DeviceTimes times;
    cl_int error = CL_SUCCESS;

    /// False if the command has not finished.
    bool read(const Command& running) {
        const RouteScope route(running.route);
        const std::optional<cl_int> status =
            query<cl_int>(real::clGetEventInfo, running.event, CL_EVENT_COMMAND_EXECUTION_STATUS);
        if (status > CL_COMPLETE) return false;
        *this = {.command = running, .error = status.value_or(CL_SUCCESS)};
        if (status != CL_COMPLETE) return true;
        times = timesOf(command.event, timeOf(command.event, CL_PROFILING_COMMAND_END));
        const std::uint64_t opened = command.opening ? timeOf(command.opening, CL_PROFILING_COMMAND_END) : 0;
        if (opened != 0 && opened < times.started) {
            times = timesOf(command.opening, times.ended);
            times.started = opened;
        }
        return true;
    }
};

void RunningCommands::belongTo(Device& device, bool outOfOrder) {
    m_device = &device;
    m_outOfOrder = outOfOrder;
}

void RunningCommands::add(const Command& command, cl_command_queue queue) {
    std::unique_lock lock(m_newMutex);
    m_new.push_back(command);
    const bool many = m_new.size() % kMaxNew == 0;
    if (!m_busy.load(std::memory_order_relaxed)) {
        if (!std::exchange(m_chained, true)) {
            guest::whenForked([] { chain = nullptr; });
            for (m_next = chain; !chain.compare_exchange_weak(m_next, this);) {
            }
        }
        m_busy = true;
        lock.unlock();
        needCollectingThread();
    } else if (many) {
        lock.unlock();
        flushAndCollect(queue);
    }
}

void RunningCommands::collectIfMany(cl_command_queue queue) {
    std::unique_lock lock(m_newMutex);
    const bool many = m_new.size() >= kBatchSize;
    lock.unlock();
    if (many) flushAndCollect(queue);
}

void RunningCommands::flushAndCollect(cl_command_queue queue) {
    const guest::OwnCalls own;
    real::clFlush(queue);
    collect(Effort::IfFree);
}

std::unique_lock<std::timed_mutex> RunningCommands::lockForCollecting(Effort effort) {
    if (thread.collecting) return {};
    std::unique_lock lock(m_collectingMutex, std::try_to_lock);
    if (!lock && effort != Effort::IfFree) static_cast<void>(lock.try_lock_for(kLockLimit));
    return lock;
}

void RunningCommands::takeNew() {
    if (2 * m_first >= m_waiting.size()) {
        m_waiting.erase(m_waiting.begin(), m_waiting.begin() + static_cast<std::ptrdiff_t>(m_first));
        m_first = 0;
    }
    const std::lock_guard lock(m_newMutex);
    if (m_waiting.empty()) return m_waiting.swap(m_new);
    m_waiting.insert(m_waiting.end(), m_new.begin(), m_new.end());
    m_new.clear();
}

void RunningCommands::collect(Effort effort) {
    if (!m_busy) return;
    const bool periodic = effort == Effort::Periodic;
    // Only a thorough look finds what has finished behind a stuck command of a queue that is out of order.
    if (m_collectedLately.exchange(!periodic, std::memory_order_relaxed) && periodic && !m_outOfOrder) return;
    const std::unique_lock lock = lockForCollecting(effort);
    if (!lock) return;
    takeNew();
    const guest::OwnCalls own;
    thread.collecting = true;

    const bool thorough = effort == Effort::Thorough || periodic;
    const std::size_t patience = !m_outOfOrder ? kPatienceInOrder : thorough ? SIZE_MAX : kPatienceOutOfOrder;
    std::array<Finished, kBatchSize> batch;
    std::size_t batchSize = 0;
    std::size_t next = m_first;
    for (std::size_t unfinished = 0; next < m_waiting.size() && unfinished < patience; ++next) {
        if (!batch[batchSize].read(m_waiting[next])) {
            ++unfinished;
            continue;
        }
        m_waiting[next].event = nullptr;
        if (++batchSize == kBatchSize) report(std::span(batch).first(std::exchange(batchSize, 0)));
    }
    if (batchSize > 0) report(std::span(batch).first(batchSize));

    // The unfinished ones move up to those that were not looked at.
    const std::size_t first = std::exchange(m_first, next);
    while (next-- > first) {
        if (m_waiting[next].event) m_waiting[--m_first] = m_waiting[next];
    }
    thread.collecting = false;
    const std::lock_guard newLock(m_newMutex);
    if (m_first == m_waiting.size() && m_new.empty()) m_busy = false;
}

void RunningCommands::report(std::span<const Finished> batch) {
    const Time now = spool::now();
    if (now - thread.clocksMeasured > kHostClockLifetime) {
        thread.clocks = measureHostClocks();
        thread.clocksMeasured = now;
    }
    Device& device = *m_device;
    std::unique_lock clockLock(device.clockMutex);
    for (const auto& [command, raw, error] : batch) {
        HostTimes times =
            device.clock.convert(raw, {command.callBegan, command.callEnded, now}, thread.clocks)
                .value_or(HostTimes{});
        if (times.ended != 0) {
            // A correction of the clock must not make neighbours overlap.
            const Time overlap = raw.started >= m_lastDeviceEnd ? m_lastEnd - times.started : 0;
            if (overlap > 0)
                times = {times.queued, times.submitted, m_lastEnd, std::min(times.ended + overlap, now)};
            m_lastDeviceEnd = raw.ended;
            m_lastEnd = times.ended;
        }
        spool::store(spool::ActivityRecord{.ticket = command.ticket,
                                           .start = times.started,
                                           .end = times.ended,
                                           .kind = command.kind,
                                           .queued = times.queued,
                                           .submitted = times.submitted,
                                           .error = error},
                     now);
    }
    clockLock.unlock();
    for (const Finished& finished : batch) {
        const RouteScope route(finished.command.route);
        if (finished.command.opening) real::clReleaseEvent(finished.command.opening);
        real::clReleaseEvent(finished.command.event);
    }
}

cl_int RunningCommands::countReferences(cl_event event, size_t room, void* value, size_t* size) {
    const std::unique_lock lock = lockForCollecting(Effort::AfterWait);
    const cl_int status = real::clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, room, value, size);
    if (!lock || status != CL_SUCCESS || !value) return status;
    const std::lock_guard newLock(m_newMutex);
    const auto holds = [&](std::span<const Command> commands) {
        return std::ranges::find(commands.rbegin(), commands.rend(), event, &Command::event) !=
               commands.rend();
    };
    if (!holds(m_new) && !holds(std::span(m_waiting).subspan(m_first))) return status;
    const cl_uint others = guest::valueAt<cl_uint>(value) - 1;
    return answerQuery(spool::bytesOf(others), room, value, size);
}

bool RunningCommands::collectEverywhere(Effort effort) {
    bool any = false;
    for (RunningCommands* it = chain; it; it = it->m_next) {
        any |= it->m_busy;
        it->collect(effort);
    }
    return any;
}

bool RunningCommands::isAnyBusy() {
    const RunningCommands* it = chain;
    while (it && !it->m_busy) it = it->m_next;
    return it != nullptr;
}

}  // namespace lanescope::opencl
