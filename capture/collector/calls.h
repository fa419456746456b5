#pragma once

// Follows each thread of one process through its calls, and stores them with the launches that they made.

#include <map>

#include "capture/collector/device_work.h"
#include "capture/collector/graphs.h"
#include "capture/collector/pending_dump.h"

namespace lanescope::collector {

class Calls {
public:
    /// The rest of the process's state.
    struct Context {
        Sink& sink;
        BlobImporter& blobs;
        Tracks& tracks;
        Definitions& definitions;
        AllocationMap& allocations;
        const Graphs& graphs;
        DeviceWork& work;
    };

    explicit Calls(const Context& context) : m_in(context) {}

    // As ProcessDecoder's: false if the record is malformed. `rest` follows the record's own fields.
    bool take(const spool::CallEntryRecord& entry, ByteView rest, const spool::Record& record);
    bool take(const spool::CallExitRecord& exit, ByteView rest, const spool::Record& record);
    bool take(const spool::LaunchRecord& launch, ByteView rest, const spool::Record& record);
    bool take(const spool::TransferRecord& transfer, ByteView rest, const spool::Record& record);
    bool take(const spool::GraphLaunchRecord& launch, ByteView rest, const spool::Record& record);
    bool take(const spool::DumpRecord& dump, ByteView rest, const spool::Record& record);
    bool take(const spool::ReleaseRecord& release, ByteView rest, const spool::Record& record);

    /// Frees what is kept for threads that are in no call, which may have ended.
    void forgetIdleThreads();
    /// Tells those who read the unfinished capture of the calls that have long been running at `now`.
    void storeRunningCalls(Time now);
    /// Stores those that never returned.
    void finish(Time end);

    auto members() { return std::tie(m_threads, m_running); }

private:
    /// It becomes a launch unless its call fails.
    struct OpenLaunch {
        spool::LaunchRecord record{};
        /// How many of its call's `launchBytes` followed the record.
        std::uint32_t size = 0;
    };
    /// A graph can free the memory that its kernels use, and their pointers are matched when its call ends.
    struct LateRelease {
        spool::ReleaseRecord record{};
        Time time = 0;
    };
    struct OpenCall {
        /// Absent for work whose call was not stored.
        std::optional<std::uint32_t> function;
        TrackId track{};
        /// Its correlation is 0 until it gives the device work.
        WorkOrigin origin;
        bool hasTransfer = false;
        Bytes entry;
        std::vector<OpenLaunch> launches;
        Bytes launchBytes;
        /// By part.
        std::map<std::uint32_t, PendingDump> dumps;
        std::vector<LateRelease> releases;

        auto members() {
            return std::tie(function, track, origin, hasTransfer, entry, launches, launchBytes, dumps,
                            releases);
        }
    };
    struct Thread {
        /// The outermost first. Those from `depth` on are empty, and kept for their memory.
        std::vector<OpenCall> calls;
        std::size_t depth = 0;

        OpenCall* innermost() { return depth > 0 ? &calls.at(depth - 1) : nullptr; }
        auto members() { return std::tie(calls, depth); }
    };
    /// How a call ended.
    struct Outcome {
        Time time = 0;
        EventFlags flags = EventFlags::None;
        spool::CallExitRecord record{};
        ByteView outValues;
    };

    Thread& threadOf(const spool::Record& record) { return m_threads[record.thread.lane]; }
    static OpenCall& beginCall(Thread& thread, Time time);
    /// The call that the work with this ticket belongs to.
    OpenCall& callOfWork(spool::Ticket ticket, const spool::Record& record);
    bool addLaunch(OpenCall& call, const spool::LaunchRecord& launch, ByteView rest);
    bool addTransfer(OpenCall& call, const spool::TransferRecord& transfer, ByteView name,
                     std::uint64_t node);
    bool addNode(OpenCall& call, const GraphNode& node, const spool::GraphLaunchRecord& launch);
    StringId commandName(const OpenCall& call, ByteView given);

    // These end the thread's innermost call.
    void endCall(Thread& thread, const Outcome& outcome);
    void endWithoutExit(Thread& thread);

    void storeCall(const OpenCall& call, KnownFunction& function, const Outcome& outcome);
    void storeLaunches(const OpenCall& call);

    Context m_in;
    /// By lane.
    CachedMap<Thread> m_threads;
    /// The tracks that name a running call.
    std::vector<TrackId> m_running;
    // Kept only for their memory.
    std::vector<Value> m_values;
    Launch m_launch;
};

}  // namespace lanescope::collector
