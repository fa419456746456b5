#pragma once

// Hands each record of one process, in the order of their times, to the part that turns it into a capture's
// tracks, events and launches.
//
// The records are untrusted: one that makes no sense is counted as lost. All that the parts remember is in
// members(), so that another collector can carry on from a checkpoint.

#include "capture/collector/calls.h"
#include "capture/collector/markers.h"

namespace lanescope::collector {

class ProcessDecoder {
public:
    ProcessDecoder(Sink& sink, BlobImporter& blobs);
    /// Its parts point at each other.
    ProcessDecoder(const ProcessDecoder&) = delete;
    ProcessDecoder& operator=(const ProcessDecoder&) = delete;

    /// Adds the process's track. A decoder that is restored from a checkpoint has one already.
    void start(std::uint32_t pid, const std::string& name);
    void take(const spool::Record& record);
    // These give the capture what changes too often to be stored at each change.
    /// All records before `readUpTo` have been taken.
    void preparePublishing(Time readUpTo);
    void prepareFlush();
    /// Stores what is unfinished. It lasts until `end`, or the last record if that is later.
    void finish(Time end);

    auto members() {
        return std::tie(m_lastTime, m_tracks, m_definitions, m_pauses, m_markers, m_allocations, m_graphs,
                        m_work, m_calls);
    }

private:
    /// False if the record is malformed.
    bool dispatch(const spool::Record& record);
    bool take(const spool::RenameRecord& record);
    bool take(const spool::PauseRecord& record, Time time);
    bool take(const spool::LossRecord& record);
    bool take(const spool::TypeQuestionRecord& record);
    bool take(const spool::NoticeRecord& record);
    bool take(const spool::WarningRecord& record);
    template <class Body, class Part>
    bool pass(const spool::Record& record, Part& part);

    Sink* m_sink;
    Time m_lastTime = 0;
    Tracks m_tracks;
    Definitions m_definitions;
    Pauses m_pauses;
    Markers m_markers;
    AllocationMap m_allocations;
    Graphs m_graphs;
    DeviceWork m_work;
    Calls m_calls;
};

}  // namespace lanescope::collector
