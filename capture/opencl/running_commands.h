#pragma once

// The commands of one queue whose times are still to be collected.
//
// An enqueue only appends its event here. Times are read in batches: when the program has waited for its
// work, when very many have gathered, and every so often by a thread of ours. A callback for each event would
// cost the driver several times as much. An enqueue never waits for a thread that is collecting.
//
// NVIDIA's driver takes four times as long over an event while its queue has not been flushed. So the
// program's thread flushes before a large batch, and ours keeps away from a queue that the program sees to.

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include "capture/opencl/routes.h"
#include "capture/spool/records.h"

namespace lanescope::opencl {

struct Device;

struct Command {
    /// We hold a reference to it, and to `opening`.
    cl_event event = nullptr;
    /// If not null, the command cannot have started later than this one ended.
    cl_event opening = nullptr;
    spool::Ticket ticket = 0;
    Time callBegan = 0;
    Time callEnded = 0;
    EventKind kind = EventKind::Other;
    /// Of the call that enqueued it.
    Route route = Route::Exports;
};

/// It is never destroyed.
class RunningCommands {
public:
    enum class Effort : std::uint8_t {
        /// Gives way to another thread that is collecting.
        IfFree,
        /// The program knows that some work has finished, and could end at any moment.
        AfterWait,
        /// Also looks behind any number of unfinished commands.
        Thorough,
        /// The same, unless a thread of the program's has collected since the last such time.
        Periodic,
    };

    void belongTo(Device& device, bool outOfOrder);
    void add(const Command& command, cl_command_queue queue);
    /// Stores the times of the finished commands, and releases their events.
    void collect(Effort effort);
    void collectIfMany(cl_command_queue queue);
    /// Asks for the event's reference count, and leaves out ours.
    cl_int countReferences(cl_event event, size_t room, void* value, size_t* size);

    /// In every queue. False if there were no commands.
    static bool collectEverywhere(Effort effort);
    static bool isAnyBusy();

private:
    struct Finished;

    std::unique_lock<std::timed_mutex> lockForCollecting(Effort effort);
    void takeNew();
    void flushAndCollect(cl_command_queue queue);
    void report(std::span<const Finished> batch);

    std::atomic<Device*> m_device = nullptr;
    std::atomic<bool> m_outOfOrder = false;
    /// Whether either list has a command.
    std::atomic<bool> m_busy = false;
    std::atomic<bool> m_collectedLately = false;
    /// All that have ever had one form a chain.
    RunningCommands* m_next = nullptr;
    bool m_chained = false;

    std::mutex m_newMutex;
    std::vector<Command> m_new;

    /// It is held across calls to the runtime, none of which waits.
    std::timed_mutex m_collectingMutex;
    /// Those before m_first are gone.
    std::vector<Command> m_waiting;
    std::size_t m_first = 0;
    /// When the last command ended, on the device's clock and on ours.
    std::uint64_t m_lastDeviceEnd = 0;
    Time m_lastEnd = 0;
};

}  // namespace lanescope::opencl
