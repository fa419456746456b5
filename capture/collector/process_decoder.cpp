#include "capture/collector/process_decoder.h"

#include <algorithm>

#include "capture/collector/type_answers.h"
#include "capture/spool/codec.h"
#include "core/base/error.h"

namespace lanescope::collector {

using namespace spool;

ProcessDecoder::ProcessDecoder(Sink& sink, BlobImporter& blobs)
    : m_sink(&sink),
      m_tracks(sink),
      m_definitions(sink, blobs, m_tracks),
      m_pauses(sink, m_tracks),
      m_markers(sink, m_tracks, m_pauses),
      m_allocations(sink, m_tracks),
      m_work(sink, m_tracks, m_definitions, m_pauses),
      m_calls({sink, blobs, m_tracks, m_definitions, m_allocations, m_graphs, m_work}) {}

void ProcessDecoder::start(std::uint32_t pid, const std::string& name) {
    m_tracks.addProcess(pid, name);
    ++m_sink->counts.processes;
}

void ProcessDecoder::take(const Record& record) {
    try {
        if (record.time > 0 && record.time < kMaxTime && dispatch(record)) {
            m_lastTime = record.time;
        } else {
            m_sink->lose(kUnreadable);
        }
    } catch (const Error& refusal) {
        // A definition that the capture has no room for must not cost the records that follow.
        m_sink->warn(refusal.what());
        m_sink->lose("beyond the limits of a capture");
    }
}

/// Gives the part's take() the record's body, and as much else as it asks for: what follows the body, and
/// the record or its time.
template <class Body, class Part>
bool ProcessDecoder::pass(const Record& record, Part& part) {
    Body body{};
    ByteView rest = record.body;
    if (!decode(rest, body)) return false;
    if constexpr (requires { part.take(body, rest, record); }) {
        return part.take(body, rest, record);
    } else if constexpr (requires { part.take(body, rest, record.time); }) {
        return part.take(body, rest, record.time);
    } else if constexpr (requires { part.take(body, rest); }) {
        return part.take(body, rest);
    } else if constexpr (requires { part.take(body, record.time); }) {
        return part.take(body, record.time);
    } else {
        return part.take(body);
    }
}

bool ProcessDecoder::dispatch(const Record& record) {
    switch (record.type) {
    case RecordType::CallEntry: return pass<CallEntryRecord>(record, m_calls);
    case RecordType::CallExit: return pass<CallExitRecord>(record, m_calls);
    case RecordType::Launch: return pass<LaunchRecord>(record, m_calls);
    case RecordType::Transfer: return pass<TransferRecord>(record, m_calls);
    case RecordType::GraphLaunch: return pass<GraphLaunchRecord>(record, m_calls);
    case RecordType::Dump: return pass<DumpRecord>(record, m_calls);
    case RecordType::TicketAlias: return pass<TicketAliasRecord>(record, m_work);
    case RecordType::Activity: return pass<ActivityRecord>(record, m_work);
    case RecordType::Timing: return pass<TimingRecord>(record, m_work);
    case RecordType::Allocation: return pass<AllocationRecord>(record, m_allocations);
    case RecordType::Release: return pass<ReleaseRecord>(record, m_calls);
    case RecordType::GraphNode: return pass<GraphNodeRecord>(record, m_graphs);
    case RecordType::GraphRelease: return pass<GraphReleaseRecord>(record, m_graphs);
    case RecordType::Marker: return pass<MarkerRecord>(record, m_markers);
    case RecordType::MarkerEnd: return pass<MarkerEndRecord>(record, m_markers);
    case RecordType::Enumeration: return pass<EnumerationRecord>(record, m_definitions);
    case RecordType::Function: return pass<FunctionRecord>(record, m_definitions);
    case RecordType::Exclusion: return pass<ExclusionRecord>(record, m_definitions);
    case RecordType::ExcludedCalls: return pass<ExcludedCallsRecord>(record, m_definitions);
    case RecordType::Kernel: return pass<KernelRecord>(record, m_definitions);
    case RecordType::Program: return pass<ProgramRecord>(record, m_definitions);
    case RecordType::Module: return pass<ModuleRecord>(record, m_definitions);
    case RecordType::Stack: return pass<StackRecord>(record, m_definitions);
    case RecordType::Device: return pass<DeviceRecord>(record, m_tracks);
    case RecordType::Stream: return pass<StreamRecord>(record, m_tracks);
    case RecordType::Property: return pass<PropertyRecord>(record, m_tracks);
    case RecordType::Rename: return pass<RenameRecord>(record, *this);
    case RecordType::Pause: return pass<PauseRecord>(record, *this);
    case RecordType::TypeQuestion: return pass<TypeQuestionRecord>(record, *this);
    case RecordType::Loss: return pass<LossRecord>(record, *this);
    case RecordType::Notice: return pass<NoticeRecord>(record, *this);
    case RecordType::Warning: return pass<WarningRecord>(record, *this);
    }
    return false;
}

bool ProcessDecoder::take(const RenameRecord& record) {
    using Target = RenameRecord::Target;
    const bool isOfMarkers = record.target == Target::MarkerDomain || record.target == Target::MarkerCategory;
    return isOfMarkers ? m_markers.take(record) : m_tracks.take(record);
}

bool ProcessDecoder::take(const PauseRecord& record, Time time) {
    m_pauses.set(record.paused != 0, record.at > 0 ? std::min(record.at, time) : time);
    return true;
}

bool ProcessDecoder::take(const LossRecord& record) {
    constexpr std::size_t kMaxCauses = 64;
    const bool hasRoom = m_sink->builder.info().losses.size() < kMaxCauses;
    m_sink->lose(hasRoom ? record.cause : "lost in other ways", record.count);
    return true;
}

bool ProcessDecoder::take(const TypeQuestionRecord& record) {
    Launch launch{.kernel = m_definitions.kernel(record.kernel).id, .arguments = record.arguments};
    m_allocations.findPointedInto(launch.arguments, launch.allocations);
    if (m_sink->typeAnswers) m_sink->typeAnswers->answer(launch, record.answer);
    return true;
}

bool ProcessDecoder::take(const NoticeRecord& record) {
    if (m_sink->notify) m_sink->notify(record.sentence);
    return true;
}

bool ProcessDecoder::take(const WarningRecord& record) {
    ++m_sink->counts.recorderWarnings;
    m_sink->warn(record.sentence);
    return true;
}

void ProcessDecoder::preparePublishing(Time readUpTo) {
    m_pauses.storeOpenPause();
    m_calls.storeRunningCalls(std::max(readUpTo, m_lastTime));
}

void ProcessDecoder::prepareFlush() {
    m_definitions.storeExcludedCounts();
    m_calls.forgetIdleThreads();
}

void ProcessDecoder::finish(Time end) {
    const Time last = std::max(m_lastTime, end);
    m_calls.finish(last);
    m_work.finish();
    m_allocations.finish();
    m_markers.finish(last);
    m_pauses.finish(last);
    m_definitions.storeExcludedCounts();
}

}  // namespace lanescope::collector
