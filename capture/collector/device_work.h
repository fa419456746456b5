#pragma once

// Joins what one process's calls gave the device to the Activity records that say when it ran.
//
// The two come in either order, from different threads. Work waits here, by its call's ticket, until the call
// has returned and all its records have come. What is still waiting when the process ends is stored untimed.

#include <deque>
#include <map>

#include "capture/collector/sink.h"
#include "capture/spool/records.h"

namespace lanescope::collector {

/// The call that some work comes from.
struct WorkOrigin {
    spool::Ticket ticket = 0;
    std::uint64_t correlation = 0;
    Time callTime = 0;
};

struct AnnouncedKernel {
    StringId name = StringId::Empty;
    /// Of its mangled name: see DeviceWork::hashName().
    std::uint64_t nameHash = 0;
    TrackId stream{};
};

struct AnnouncedTransfer {
    /// Other if only the Activity records will tell.
    EventKind kind = EventKind::Other;
    CopyDirection direction = CopyDirection::Unknown;
    std::uint64_t bytes = 0;
    std::optional<TrackId> stream;
};

class DeviceWork {
public:
    explicit DeviceWork(Sink& sink) : m_sink(&sink) {}

    static std::uint64_t hashName(std::string_view mangledName);

    void setProcess(TrackId process) { m_process = process; }
    void setTiming(TimingSource source) { m_timing = source; }
    TimingSource timing() const { return m_timing; }
    /// The track of work whose stream nobody named.
    TrackId unknownStream();

    /// A call's kernels are its parts, in this order.
    void addKernel(const WorkOrigin& origin, const AnnouncedKernel& kernel);
    void addTransfer(const WorkOrigin& origin, const AnnouncedTransfer& transfer);
    void addAlias(const spool::TicketAliasRecord& record);
    /// Marks the call's work as slowed by a dump.
    void markDisturbed(spool::Ticket ticket);
    /// `transfers` as in CallExitRecord.
    void endCall(spool::Ticket ticket, bool succeeded, std::uint32_t transfers);
    /// `reportedAt` is the time of the record itself.
    void addActivity(spool::ActivityRecord activity, std::string_view kernelName, Time reportedAt);
    void finish();

    auto members() {
        return std::tie(m_process, m_timing, m_unknownStream, m_waiting, m_waitingKernels, m_aliases,
                        m_graphLaunches, m_gaveUp);
    }

private:
    struct Kernel : AnnouncedKernel {
        bool stored = false;
    };
    struct Work {
        WorkOrigin origin;
        std::vector<Kernel> kernels;
        std::uint32_t kernelsLeft = 0;
        /// The kernels before this one are stored.
        std::uint32_t firstLeft = 0;
        /// Records of a call with several kernels that name none. They are matched in the order of
        /// submission.
        std::vector<spool::ActivityRecord> nameless;
        AnnouncedTransfer transfer;
        std::uint32_t transfersDue = 0;
        std::uint32_t transfersSeen = 0;
        /// Or its call failed, and so it must not be stored for want of a record.
        bool transferStored = false;
        bool callEnded = false;
        EventFlags flags = EventFlags::None;
        std::vector<std::uint64_t> aliases;

        bool isGraph() const { return transfer.kind == EventKind::Other && transfer.stream; }

        auto members() {
            return std::tie(origin, kernels, kernelsLeft, firstLeft, nameless, transfer, transfersDue,
                            transfersSeen, transferStored, callEnded, flags, aliases);
        }
    };
    using Waiting = std::map<spool::Ticket, Work>;

    Work& workOf(const WorkOrigin& origin);
    Waiting::iterator findWork(const spool::ActivityRecord& activity);
    void matchKernel(Work& work, const spool::ActivityRecord& activity, std::string_view name);
    void matchNameless(Work& work);
    void storeKernel(Work& work, std::size_t part, const spool::ActivityRecord& activity);
    void storeTransfer(Work& work, const spool::ActivityRecord& activity);
    void storeUnannounced(const Work& work, const spool::ActivityRecord& activity, std::string_view name);
    void retireIfDone(Waiting::iterator entry);
    void retire(Waiting::iterator entry);

    Sink* m_sink;
    TrackId m_process{};
    TimingSource m_timing = TimingSource::Unknown;
    std::optional<TrackId> m_unknownStream;
    Waiting m_waiting;
    std::uint64_t m_waitingKernels = 0;
    /// To tickets, or to 0 for the recorder's own work.
    std::map<std::uint64_t, spool::Ticket> m_aliases;
    /// Nobody says how many copies and fills a graph holds, so the latest launches stay waiting.
    std::deque<spool::Ticket> m_graphLaunches;
    /// Some work was stored untimed for want of room, so a record without a call may be a late one of that.
    bool m_gaveUp = false;
};

}  // namespace lanescope::collector
