#pragma once

// Joins what one process's calls gave the device to the Activity records that say when it ran.
//
// The two come in either order, from different threads. Work waits here, by its call's ticket, until the call
// has returned and all its records have come. What is still waiting when the process ends is stored untimed.

#include <deque>
#include <map>
#include <unordered_map>

#include "capture/collector/definitions.h"
#include "capture/collector/pauses.h"
#include "capture/collector/waiting_work.h"

namespace lanescope::collector {

class DeviceWork {
public:
    DeviceWork(Sink& sink, Tracks& tracks, Definitions& definitions, const Pauses& pauses)
        : m_sink(&sink), m_tracks(&tracks), m_definitions(&definitions), m_pauses(&pauses) {}

    // What a call announces. `api` is absent where nothing tells it.

    /// A call's kernels are its parts, in this order.
    void addKernel(const WorkOrigin& origin, const AnnouncedKernel& kernel, Api api);
    /// One with a node belongs to a graph.
    void addTransfer(const WorkOrigin& origin, const AnnouncedTransfer& transfer, std::optional<Api> api);
    /// `whole` is of kind Other, unless only the whole is timed.
    void addGraph(const WorkOrigin& origin, const AnnouncedTransfer& whole, std::optional<Api> api);
    /// Marks the call's work as slowed by a dump.
    void markDisturbed(spool::Ticket ticket);
    /// `transfers` as in CallExitRecord.
    void endCall(spool::Ticket ticket, bool succeeded, std::uint32_t transfers);

    // As ProcessDecoder's: false if the record is malformed.
    bool take(const spool::TimingRecord& record);
    bool take(const spool::TicketAliasRecord& record);
    /// `reportedAt` is the time of the record itself.
    bool take(spool::ActivityRecord activity, ByteView name, Time reportedAt);

    void finish();

    auto members() {
        return std::tie(m_timing, m_latestTiming, m_waiting, m_waitingPieces, m_aliases, m_graphLaunches,
                        m_givenUp);
    }

private:
    using Waiting = std::unordered_map<spool::Ticket, WaitingWork>;

    TimingSource timingOf(const WaitingWork& work) const;
    WaitingWork& workOf(const WorkOrigin& origin, std::optional<Api> api);
    Waiting::iterator findWork(const spool::ActivityRecord& activity);

    void takeWithoutCall(spool::ActivityRecord activity, std::string_view name, Time reportedAt);
    bool matchNode(WaitingWork& work, const spool::ActivityRecord& activity);
    void matchKernel(WaitingWork& work, const spool::ActivityRecord& activity, std::string_view name);
    void matchHeld(WaitingWork& work);
    void matchTransfer(WaitingWork& work, const spool::ActivityRecord& activity, std::string_view name);

    void storeKernel(WaitingWork& work, AnnouncedKernel& kernel, const spool::ActivityRecord& activity);
    void storeNode(WaitingWork& work, AnnouncedTransfer& node, const spool::ActivityRecord& activity);
    void storeTransfer(const WorkState& work, const AnnouncedTransfer& transfer,
                       const spool::ActivityRecord& activity, std::string_view name = {});
    void storeUnannounced(const WorkState& work, const spool::ActivityRecord& activity,
                          std::string_view name);
    /// `event` lacks all that `work` and `activity` tell.
    void store(Event event, const WorkState& work, std::optional<TrackId> stream,
               const spool::ActivityRecord& activity);
    void storeRestUntimed(WaitingWork& work);
    StringId defaultName(const Event& event);

    void retireIfDone(Waiting::iterator entry);
    void retire(Waiting::iterator entry);
    /// Returns how many records were still due.
    std::uint64_t retireOldest(std::size_t count);

    Sink* m_sink;
    Tracks* m_tracks;
    Definitions* m_definitions;
    const Pauses* m_pauses;
    std::array<TimingSource, toNumber(Api::Cuda) + 1> m_timing{};
    TimingSource m_latestTiming = TimingSource::Unknown;
    Waiting m_waiting;
    /// Retired entries, kept for their memory.
    std::vector<Waiting::node_type> m_spare;
    std::uint64_t m_waitingPieces = 0;
    /// To tickets, or to 0 for the recorder's own work.
    std::map<std::uint64_t, spool::Ticket> m_aliases;
    /// Not every runtime says how many copies and fills a graph holds, so the latest launches stay waiting.
    std::deque<spool::Ticket> m_graphLaunches;
    /// How much work was stored untimed for want of room. So many records without a call may be late ones.
    std::uint64_t m_givenUp = 0;
    /// By direction, once they are used.
    std::array<StringId, toNumber(CopyDirection::HostToHost) + 1> m_copyNames{};
};

}  // namespace lanescope::collector
