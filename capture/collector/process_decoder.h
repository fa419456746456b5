#pragma once

// Turns the records of one process, in the order of their times, into a capture's tracks, events and
// launches.
//
// The records are untrusted: one that makes no sense is counted as lost. All that the decoder remembers is in
// members(), so that another collector can carry on from a checkpoint.

#include <map>

#include "capture/collector/allocation_map.h"
#include "capture/collector/blob_importer.h"
#include "capture/collector/device_work.h"
#include "capture/spool/reader.h"

namespace lanescope::collector {

class ProcessDecoder {
public:
    ProcessDecoder(Sink& sink, BlobImporter& blobs)
        : m_sink(&sink), m_blobs(&blobs), m_allocations(sink), m_work(sink) {}

    /// Adds the process's track. A decoder that is restored from a checkpoint has one already.
    void start(std::uint32_t pid, const std::string& name);
    void take(const spool::Record& record);
    /// Stores what is unfinished. `end` is when the process was seen to be gone, if it was.
    void finish(std::optional<Time> end);

    auto members() {
        return std::tie(m_process, m_lastTime, m_enumerations, m_functions, m_kernels, m_devices, m_streams,
                        m_threads, m_allocations, m_work);
    }

private:
    struct Function {
        StringId name = StringId::Empty;
        SignatureId signature = SignatureId::None;
        std::vector<spool::ValueLayout> layouts;
        std::uint32_t argumentBytes = 0;
        bool excluded = false;
        bool implicit = false;

        auto members() { return std::tie(name, signature, layouts, argumentBytes, excluded, implicit); }
    };
    struct KnownKernel {
        KernelId id = KernelId::None;
        StringId name = StringId::Empty;
        std::uint64_t nameHash = 0;
        std::string problem;

        auto members() { return std::tie(id, name, nameHash, problem); }
    };
    struct DumpSoFar {
        bool wanted = false;
        std::vector<spool::DumpedRegion> regions;
        std::vector<Blob> before;
        std::vector<Blob> after;
        std::string skipped;

        auto members() { return std::tie(wanted, regions, before, after, skipped); }
    };
    /// It becomes a launch unless its call fails.
    struct OpenLaunch {
        spool::LaunchRecord record{};
        Bytes arguments;
        DumpSoFar dump;

        auto members() { return std::tie(record, arguments, dump); }
    };
    struct OpenCall {
        /// Absent between calls, and for work whose call found no room in the spool.
        std::optional<std::uint32_t> function;
        /// Its correlation is 0 until it gives the device work.
        WorkOrigin origin;
        Bytes entry;
        std::vector<OpenLaunch> launches;

        auto members() { return std::tie(function, origin, entry, launches); }
    };
    struct Thread {
        std::optional<TrackId> track;
        OpenCall call;

        auto members() { return std::tie(track, call); }
    };
    /// How a call ended.
    struct Outcome {
        Time time = 0;
        EventFlags flags = EventFlags::None;
        spool::CallExitRecord record{};
        ByteView outValues;
    };

    /// False if the record is malformed.
    bool dispatch(const spool::Record& record);
    template <class Body>
    bool decodeAndTake(const spool::Record& record);

    // `rest` is what follows the record's own fields.
    bool take(const spool::CallEntryRecord& entry, ByteView rest, const spool::Record& record);
    bool take(const spool::CallExitRecord& exit, ByteView rest, const spool::Record& record);
    bool take(const spool::LaunchRecord& launch, ByteView rest, const spool::Record& record);
    bool take(const spool::TransferRecord& transfer, ByteView rest, const spool::Record& record);
    bool take(const spool::TicketAliasRecord& alias, ByteView rest, const spool::Record& record);
    bool take(const spool::ActivityRecord& activity, ByteView rest, const spool::Record& record);
    bool take(const spool::AllocationRecord& allocation, ByteView rest, const spool::Record& record);
    bool take(const spool::ReleaseRecord& release, ByteView rest, const spool::Record& record);
    bool take(const spool::DumpRecord& dump, ByteView rest, const spool::Record& record);
    bool take(const spool::EnumerationRecord& enumeration, ByteView rest, const spool::Record& record);
    bool take(const spool::FunctionRecord& function, ByteView rest, const spool::Record& record);
    bool take(const spool::KernelRecord& kernel, ByteView rest, const spool::Record& record);
    bool take(const spool::StreamRecord& stream, ByteView rest, const spool::Record& record);
    bool take(const spool::TimingRecord& timing, ByteView rest, const spool::Record& record);
    bool take(const spool::NoticeRecord& notice, ByteView rest, const spool::Record& record);
    bool take(const spool::WarningRecord& warning, ByteView rest, const spool::Record& record);

    Thread& threadOf(const spool::Record& record) { return m_threads[record.thread.lane]; }
    void nameThread(Thread& thread, const spool::ThreadIdentity& identity);
    const WorkOrigin& originOfWork(spool::Ticket ticket, const spool::Record& record);
    const KnownKernel& kernelOf(std::uint32_t id);
    TrackId streamOf(std::uint32_t id);
    void endCall(Thread& thread, const Outcome& outcome);
    void storeCall(const Thread& thread, const Outcome& outcome);
    void storeLaunch(const WorkOrigin& origin, std::uint32_t part, OpenLaunch& open);
    void storeDump(const Launch& launch, const DumpSoFar& saved);

    Sink* m_sink;
    BlobImporter* m_blobs;
    TrackId m_process{};
    Time m_lastTime = 0;
    // By the recorder's numbers.
    std::map<std::uint32_t, EnumId> m_enumerations;
    std::map<std::uint32_t, Function> m_functions;
    std::map<std::uint32_t, KnownKernel> m_kernels;
    std::map<std::int32_t, TrackId> m_devices;
    std::map<std::uint32_t, TrackId> m_streams;
    std::map<std::uint64_t, Thread> m_threads;
    AllocationMap m_allocations;
    DeviceWork m_work;
    /// Kept only for its capacity.
    std::vector<Value> m_values;
};

}  // namespace lanescope::collector
