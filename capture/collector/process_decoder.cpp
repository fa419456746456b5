#include "capture/collector/process_decoder.h"

#include <fmt/core.h>

#include <algorithm>

#include "capture/collector/call_values.h"
#include "capture/spool/codec.h"
#include "core/debuginfo/names.h"

namespace lanescope::collector {
namespace {

using namespace spool;

std::uint32_t groupsFor(std::uint32_t workItems, std::uint32_t groupSize) {
    return groupSize == 0
               ? 0
               : static_cast<std::uint32_t>((std::uint64_t{workItems} + groupSize - 1) / groupSize);
}

bool isValid(EventKind kind, CopyDirection direction) {
    return (kind == EventKind::Other || isDeviceWork(kind)) && direction <= CopyDirection::HostToHost;
}

}  // namespace

void ProcessDecoder::start(std::uint32_t pid, const std::string& name) {
    m_process = m_sink->builder.addTrack({TrackKind::Process, std::nullopt, pid, name});
    m_allocations.setProcess(m_process);
    m_work.setProcess(m_process);
    ++m_sink->counts.processes;
}

void ProcessDecoder::take(const Record& record) {
    if (record.time > 0 && record.time < kMaxTime && dispatch(record)) {
        m_lastTime = record.time;
    } else {
        m_sink->lose(kUnreadable);
    }
}

template <class Body>
bool ProcessDecoder::decodeAndTake(const Record& record) {
    Body body{};
    ByteView rest = record.body;
    return decode(rest, body) && take(body, rest, record);
}

bool ProcessDecoder::dispatch(const Record& record) {
    switch (record.type) {
    case RecordType::CallEntry: return decodeAndTake<CallEntryRecord>(record);
    case RecordType::CallExit: return decodeAndTake<CallExitRecord>(record);
    case RecordType::Launch: return decodeAndTake<LaunchRecord>(record);
    case RecordType::Transfer: return decodeAndTake<TransferRecord>(record);
    case RecordType::TicketAlias: return decodeAndTake<TicketAliasRecord>(record);
    case RecordType::Activity: return decodeAndTake<ActivityRecord>(record);
    case RecordType::Allocation: return decodeAndTake<AllocationRecord>(record);
    case RecordType::Release: return decodeAndTake<ReleaseRecord>(record);
    case RecordType::Dump: return decodeAndTake<DumpRecord>(record);
    case RecordType::Enumeration: return decodeAndTake<EnumerationRecord>(record);
    case RecordType::Function: return decodeAndTake<FunctionRecord>(record);
    case RecordType::Kernel: return decodeAndTake<KernelRecord>(record);
    case RecordType::Stream: return decodeAndTake<StreamRecord>(record);
    case RecordType::Timing: return decodeAndTake<TimingRecord>(record);
    case RecordType::Notice: return decodeAndTake<NoticeRecord>(record);
    case RecordType::Warning: return decodeAndTake<WarningRecord>(record);
    default: break;
    }
    return false;
}

void ProcessDecoder::finish(std::optional<Time> end) {
    for (auto& [lane, thread] : m_threads) {
        endCall(thread, {std::max(m_lastTime, end.value_or(0)), EventFlags::NeverReturned});
    }
    m_work.finish();
    m_allocations.finish();
}

// Calls

void ProcessDecoder::nameThread(Thread& thread, const ThreadIdentity& identity) {
    TraceBuilder& builder = m_sink->builder;
    if (thread.track && builder.tracks()[toNumber(*thread.track)].name == identity.name) return;
    const Track track{TrackKind::Thread, m_process, identity.id, identity.name};
    if (thread.track) {
        builder.updateTrack(*thread.track, track);
    } else {
        thread.track = builder.addTrack(track);
    }
}

bool ProcessDecoder::take(const CallEntryRecord& entry, ByteView rest, const Record& record) {
    Thread& thread = threadOf(record);
    // The exit of the call before may have found no room.
    endCall(thread, {thread.call.origin.callTime, EventFlags::Untimed});
    const auto function = static_cast<std::uint32_t>(entry.function);
    if (function != entry.function || !m_functions.contains(function)) return false;
    nameThread(thread, record.thread);
    thread.call.function = function;
    thread.call.origin = {.callTime = record.time};
    thread.call.entry.assign(rest.begin(), rest.end());
    return true;
}

bool ProcessDecoder::take(const CallExitRecord& exit, ByteView rest, const Record& record) {
    EventFlags flags = EventFlags::None;
    if ((exit.flags & CallExitRecord::Failed) != 0) flags |= EventFlags::Failed;
    if ((exit.flags & CallExitRecord::Disturbed) != 0) flags |= EventFlags::Disturbed;
    endCall(threadOf(record), {record.time, flags, exit, rest});
    return true;
}

void ProcessDecoder::endCall(Thread& thread, const Outcome& outcome) {
    OpenCall& call = thread.call;
    if (call.function) storeCall(thread, outcome);
    call.function.reset();
    if (call.origin.correlation == 0) return;

    const bool succeeded = !hasFlag(outcome.flags, EventFlags::Failed);
    for (std::uint32_t part = 0; succeeded && part < call.launches.size(); ++part) {
        storeLaunch(call.origin, part, call.launches[part]);
    }
    // A call that did not say how many records are due waits for them to the end.
    const bool returned = !hasFlag(outcome.flags, EventFlags::NeverReturned | EventFlags::Untimed);
    if (returned) m_work.endCall(call.origin.ticket, succeeded, outcome.record.transfers);
    call.launches.clear();
    call.origin = {};
}

void ProcessDecoder::storeCall(const Thread& thread, const Outcome& outcome) {
    const OpenCall& call = thread.call;
    const Function& function = m_functions.at(*call.function);
    Counts& counts = m_sink->counts;
    if (!function.implicit) ++counts.deliberateCalls;
    ++(function.excluded ? counts.excludedCalls : counts.calls);
    if (function.excluded) return;

    readValues(function.layouts,
               {call.entry, function.argumentBytes, outcome.outValues, outcome.record.outValues}, m_values);
    m_sink->builder.addEvent(thread.track.value(),
                             {.start = call.origin.callTime,
                              .end = outcome.time,
                              .correlation = call.origin.correlation,
                              .name = function.name,
                              .signature = function.signature,
                              .result = outcome.record.result,
                              .kind = EventKind::Call,
                              .flags = outcome.flags},
                             m_values);
}

// Device work

const WorkOrigin& ProcessDecoder::originOfWork(Ticket ticket, const Record& record) {
    Thread& thread = threadOf(record);
    WorkOrigin& origin = thread.call.origin;
    if (origin.correlation != 0 && origin.ticket != ticket)
        endCall(thread, {origin.callTime, EventFlags::Untimed});
    if (origin.correlation == 0) {
        origin = {ticket, ++m_sink->counts.lastCorrelation,
                  thread.call.function ? origin.callTime : record.time};
    }
    return origin;
}

const ProcessDecoder::KnownKernel& ProcessDecoder::kernelOf(std::uint32_t id) {
    if (!m_kernels.contains(id)) {
        const std::string name = "unknown kernel";
        m_kernels[id] = {m_sink->builder.addKernel({name, name}), m_sink->builder.intern(name)};
    }
    return m_kernels.at(id);
}

TrackId ProcessDecoder::streamOf(std::uint32_t id) {
    const auto stream = m_streams.find(id);
    return stream != m_streams.end() ? stream->second : m_work.unknownStream();
}

bool ProcessDecoder::take(const LaunchRecord& launch, ByteView rest, const Record& record) {
    const KnownKernel& kernel = kernelOf(launch.kernel);
    m_work.addKernel(originOfWork(launch.ticket, record),
                     {kernel.name, kernel.nameHash, streamOf(launch.stream)});
    threadOf(record).call.launches.push_back({launch, Bytes(rest.begin(), rest.end())});
    return true;
}

void ProcessDecoder::storeLaunch(const WorkOrigin& origin, std::uint32_t part, OpenLaunch& open) {
    const LaunchRecord& record = open.record;
    const KnownKernel& kernel = kernelOf(record.kernel);
    Launch launch{.callTime = origin.callTime,
                  .correlation = origin.correlation,
                  .part = part,
                  .kernel = kernel.id,
                  .stream = streamOf(record.stream),
                  .grid = record.grid,
                  .block = record.block,
                  .dynamicLds = record.dynamicLds,
                  .cooperative = (record.flags & LaunchRecord::Cooperative) != 0,
                  .arguments = std::move(open.arguments)};
    if ((record.flags & LaunchRecord::GridInWorkItems) != 0) {
        launch.workItems = record.grid;
        launch.grid = {groupsFor(record.grid.x, record.block.x), groupsFor(record.grid.y, record.block.y),
                       groupsFor(record.grid.z, record.block.z)};
    }
    if ((record.flags & LaunchRecord::NoArguments) != 0) {
        launch.argumentsMissing = kernel.problem.empty()
                                      ? "The arguments were not recorded. The call did not give them."
                                      : kernel.problem;
    }
    launch.allocations = m_allocations.pointedInto(launch.arguments);
    m_sink->builder.addLaunch(launch);
    if (open.dump.wanted) storeDump(launch, open.dump);
}

bool ProcessDecoder::take(const TransferRecord& transfer, ByteView, const Record& record) {
    if (!isValid(transfer.kind, transfer.direction) || transfer.kind == EventKind::Kernel) return false;
    AnnouncedTransfer announced{transfer.kind, transfer.direction, transfer.bytes};
    if (transfer.direction == CopyDirection::Unknown) {
        announced.direction = m_allocations.directionOf(transfer.destination, transfer.source);
    }
    if (transfer.stream != 0) announced.stream = streamOf(transfer.stream);
    m_work.addTransfer(originOfWork(transfer.ticket, record), announced);
    return true;
}

bool ProcessDecoder::take(const TicketAliasRecord& alias, ByteView, const Record&) {
    m_work.addAlias(alias);
    return true;
}

bool ProcessDecoder::take(const ActivityRecord& activity, ByteView rest, const Record& record) {
    if (!isValid(activity.kind, activity.direction)) return false;
    m_work.addActivity(activity, asText(rest), record.time);
    return true;
}

// Memory

bool ProcessDecoder::take(const AllocationRecord& allocation, ByteView rest, const Record& record) {
    if (allocation.kind > MemoryKind::Global || allocation.address + allocation.size <= allocation.address)
        return false;
    m_allocations.add(allocation, std::string(asText(rest)), record.time);
    return true;
}

bool ProcessDecoder::take(const ReleaseRecord& release, ByteView, const Record& record) {
    m_allocations.release(release.address, release.size, record.time);
    return true;
}

bool ProcessDecoder::take(const DumpRecord& dump, ByteView, const Record& record) {
    OpenCall& call = threadOf(record).call;
    if (call.launches.empty()) return false;
    DumpSoFar& saved = call.launches.back().dump;
    const bool isFirst = !std::exchange(saved.wanted, true);
    if (dump.before == BlobId::None) {
        saved.skipped = dump.problem;
        return !saved.skipped.empty();
    }
    if (isFirst) {
        m_work.markDisturbed(call.origin.ticket);
        auto regions = m_blobs->readRegions(dump.regions);
        auto before = regions ? m_blobs->importContents(dump.before, *regions) : std::nullopt;
        if (!before) {
            saved.skipped = "This launch was not dumped because its memory went missing from the spool.";
            return false;
        }
        saved.regions = std::move(*regions);
        saved.before = std::move(*before);
    }
    if (!dump.problem.empty()) m_sink->warn(dump.problem);
    if (dump.after == BlobId::None) return true;
    auto after = m_blobs->importContents(dump.after, saved.regions);
    if (after) saved.after = std::move(*after);
    return after.has_value();
}

void ProcessDecoder::storeDump(const Launch& launch, const DumpSoFar& saved) {
    Dump dump{.correlation = launch.correlation, .part = launch.part, .skipped = saved.skipped};
    for (std::size_t i = 0; i < saved.regions.size(); ++i) {
        dump.regions.push_back({m_allocations.describe(saved.regions[i]), saved.before.at(i),
                                i < saved.after.size() ? std::optional(saved.after[i]) : std::nullopt});
    }
    ++(saved.skipped.empty() ? m_sink->counts.dumpedLaunches : m_sink->counts.skippedDumps);
    m_sink->builder.addDump(dump);
}

// Definitions

bool ProcessDecoder::take(const EnumerationRecord& enumeration, ByteView, const Record&) {
    if (enumeration.id == 0 || enumeration.values.size() != enumeration.names.size()) return false;
    Enumeration named{enumeration.name};
    for (std::size_t i = 0; i < enumeration.values.size(); ++i) {
        named.enumerators.push_back({enumeration.values[i], enumeration.names[i]});
    }
    m_enumerations[enumeration.id] = m_sink->builder.addEnumeration(named);
    return true;
}

bool ProcessDecoder::take(const FunctionRecord& function, ByteView, const Record&) {
    Signature signature{.result = m_enumerations[function.results]};
    Function known{.argumentBytes = function.argumentBytes,
                   .excluded = function.excluded,
                   .implicit = function.implicit};
    for (const ParameterDefinition& parameter : function.parameters) {
        const ValueLayout& layout = parameter.layout;
        if (layout.kind > ValueKind::Dim3 || layout.place > ValueLayout::Place::OutValues) return false;
        signature.fields.push_back({parameter.name, parameter.type, layout.kind,
                                    m_enumerations[parameter.enumeration],
                                    layout.place == ValueLayout::Place::OutValues});
        known.layouts.push_back(layout);
    }
    known.name = m_sink->builder.intern(function.name);
    known.signature = m_sink->builder.addSignature(signature);
    m_functions[function.id] = std::move(known);
    return true;
}

bool ProcessDecoder::take(const KernelRecord& kernel, ByteView, const Record&) {
    TraceBuilder& builder = m_sink->builder;
    Kernel described{kernel.mangledName, demangle(kernel.mangledName)};
    const auto image =
        kernel.codeObject != BlobId::None ? m_blobs->importCodeObject(kernel.codeObject) : std::nullopt;
    if (image) {
        described.codeObject = builder.addCodeObject({*image, kernel.loadAddress, m_process});
    } else if (kernel.problem.empty()) {
        m_sink->warn(
            "A code object found no room in the spool, so some kernels' arguments cannot be shown; name a "
            "larger disk with --spool-dir.");
    }
    m_kernels[kernel.id] = {builder.addKernel(described), builder.intern(described.name),
                            DeviceWork::hashName(kernel.mangledName), kernel.problem};
    return true;
}

bool ProcessDecoder::take(const StreamRecord& stream, ByteView, const Record&) {
    TraceBuilder& builder = m_sink->builder;
    if (!m_devices.contains(stream.device)) {
        m_devices[stream.device] =
            builder.addTrack({TrackKind::Device, m_process, stream.device, stream.deviceName});
    }
    m_streams[stream.id] = builder.addTrack({TrackKind::Stream,
                                             m_devices[stream.device],
                                             stream.ordinal,
                                             stream.name,
                                             {{"handle", fmt::format("{:#x}", stream.handle)}}});
    return true;
}

bool ProcessDecoder::take(const TimingRecord& timing, ByteView, const Record&) {
    if (timing.source >= TimingSource::Mixed) return false;
    m_work.setTiming(timing.source);
    return true;
}

bool ProcessDecoder::take(const NoticeRecord& notice, ByteView, const Record&) {
    if (m_sink->notify) m_sink->notify(notice.sentence);
    return true;
}

bool ProcessDecoder::take(const WarningRecord& warning, ByteView, const Record&) {
    m_sink->warn(warning.sentence);
    return true;
}

}  // namespace lanescope::collector
