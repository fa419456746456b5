#include "capture/collector/calls.h"

#include <algorithm>

#include "capture/collector/call_values.h"
#include "capture/collector/launch_geometry.h"
#include "capture/spool/codec.h"
#include "core/trace/running_call.h"

namespace lanescope::collector {
namespace {

using namespace spool;

/// Far deeper than callbacks nest in a program that works.
constexpr std::size_t kMaxDepth = 256;
constexpr Time kLongCall = 500'000'000;

}  // namespace

// Calls

Calls::OpenCall& Calls::beginCall(Thread& thread, Time time) {
    if (thread.depth == thread.calls.size()) thread.calls.emplace_back();
    OpenCall& call = thread.calls.at(thread.depth++);
    call.origin = {.callTime = time};
    return call;
}

bool Calls::take(const CallEntryRecord& entry, ByteView rest, const Record& record) {
    Thread& thread = threadOf(record);
    // The exit of the call before may have found no room.
    while (thread.depth > std::min<std::size_t>(entry.depth, kMaxDepth)) endWithoutExit(thread);
    const KnownFunction* function = m_in.definitions.function(entry.function);
    if (!function) return false;
    OpenCall& call = beginCall(thread, record.time);
    call.function = entry.function;
    call.track = m_in.tracks.thread(record.thread);
    call.origin.results = function->results;
    call.entry.assign(rest.begin(), rest.end());
    return true;
}

bool Calls::take(const CallExitRecord& exit, ByteView rest, const Record& record) {
    Thread& thread = threadOf(record);
    if (thread.depth > 1 && !thread.innermost()->function) endWithoutExit(thread);
    if (thread.depth == 0) return true;
    EventFlags flags = EventFlags::None;
    if ((exit.flags & CallExitRecord::Failed) != 0) flags |= EventFlags::Failed;
    if ((exit.flags & CallExitRecord::Disturbed) != 0) flags |= EventFlags::Disturbed;
    endCall(thread, {record.time, flags, exit, rest});
    return true;
}

void Calls::endWithoutExit(Thread& thread) {
    const OpenCall& call = *thread.innermost();
    endCall(thread, {call.origin.callTime, EventFlags::Untimed, {.transfers = call.hasTransfer}});
}

void Calls::endCall(Thread& thread, const Outcome& outcome) {
    OpenCall& call = thread.calls[--thread.depth];
    if (KnownFunction* function = call.function ? m_in.definitions.function(*call.function) : nullptr)
        storeCall(call, *function, outcome);
    call.function.reset();
    call.entry.clear();
    if (call.origin.correlation == 0) return;

    const bool succeeded = !hasFlag(outcome.flags, EventFlags::Failed);
    if (succeeded) storeLaunches(call);
    for (const LateRelease& release : call.releases) m_in.allocations.take(release.record, release.time);
    m_in.work.endCall(call.origin.ticket, succeeded, outcome.record.transfers);
    call.hasTransfer = false;
    call.launches.clear();
    call.launchBytes.clear();
    call.dumps.clear();
    call.releases.clear();
}

void Calls::storeCall(const OpenCall& call, KnownFunction& function, const Outcome& outcome) {
    m_in.definitions.countCalls(function, 1);
    if (!function.excludedAs.empty()) return;
    readValues(function.layouts,
               {call.entry, function.argumentBytes, outcome.outValues, outcome.record.outValues}, m_values);
    for (const std::uint32_t buffer : function.buffers) {
        const Allocation* memory = m_in.allocations.find(m_values.at(buffer).bits);
        m_values.push_back(memory ? Value::number(memory->address) : Value());
        m_values.push_back(memory ? Value::number(memory->size) : Value());
    }
    m_in.sink.builder.addEvent(call.track,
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

void Calls::forgetIdleThreads() {
    m_threads.eraseIf([](const Thread& thread) { return thread.depth == 0; });
}

void Calls::storeRunningCalls(Time now) {
    std::vector<TrackId> ended = std::exchange(m_running, {});
    for (const auto& [lane, thread] : m_threads) {
        const OpenCall* call = thread.depth > 0 ? &thread.calls.at(0) : nullptr;
        if (!call || !call->function || now - call->origin.callTime < kLongCall) continue;
        const KnownFunction* function = m_in.definitions.function(*call->function);
        if (!function || !function->excludedAs.empty()) continue;
        m_running.push_back(call->track);
        std::erase(ended, call->track);
        m_in.sink.changeTrack(call->track, [&](Track& track) {
            setRunningCall(track, RunningCall{m_in.sink.builder.text(function->name), call->origin.callTime});
        });
    }
    for (const TrackId id : ended) {
        m_in.sink.changeTrack(id, [](Track& track) { setRunningCall(track, std::nullopt); });
    }
}

void Calls::finish(Time end) {
    for (auto& [lane, thread] : m_threads) {
        while (const OpenCall* call = thread.innermost())
            endCall(thread, {end, EventFlags::NeverReturned, {.transfers = call->hasTransfer}});
    }
    storeRunningCalls(end);
}

// Their device work

Calls::OpenCall& Calls::callOfWork(Ticket ticket, const Record& record) {
    Thread& thread = threadOf(record);
    OpenCall* call = thread.innermost();
    if (call && call->origin.correlation != 0 && call->origin.ticket == ticket) return *call;
    if (!call || call->origin.correlation != 0) {
        if (call && !call->function) endWithoutExit(thread);
        call = &beginCall(thread, record.time);
    }
    call->origin.ticket = ticket;
    call->origin.correlation = ++m_in.sink.counts.lastCorrelation;
    return *call;
}

bool Calls::take(const LaunchRecord& launch, ByteView rest, const Record& record) {
    return addLaunch(callOfWork(launch.ticket, record), launch, rest);
}

bool Calls::addLaunch(OpenCall& call, const LaunchRecord& launch, ByteView rest) {
    if (!isWhole(launch, rest)) return false;
    const KnownKernel& kernel = m_in.definitions.kernel(launch.kernel);
    AnnouncedKernel announced{{launch.node, kernel.name}, kernel.nameHash};
    if (const KnownStream* stream = m_in.tracks.stream(launch.stream)) announced.stream = stream->track;
    m_in.work.addKernel(call.origin, announced, kernel.api);
    call.launches.push_back({launch, static_cast<std::uint32_t>(rest.size())});
    call.launchBytes.insert(call.launchBytes.end(), rest.begin(), rest.end());
    return true;
}

void Calls::storeLaunches(const OpenCall& call) {
    Launch& launch = m_launch;
    launch.callTime = call.origin.callTime;
    launch.correlation = call.origin.correlation;
    launch.part = 0;
    ByteView bytes = call.launchBytes;
    for (const auto& [record, size] : call.launches) {
        const KnownKernel& kernel = m_in.definitions.kernel(record.kernel);
        const ByteView arguments = readGeometry(record, bytes.first(size), launch);
        bytes = bytes.subspan(size);
        const KnownStream* stream = m_in.tracks.stream(record.stream);
        launch.kernel = kernel.id;
        launch.stream = stream ? stream->track : m_in.tracks.process();
        launch.stack = m_in.definitions.stack(record.stack);
        launch.arguments.assign(arguments.begin(), arguments.end());
        launch.argumentsMissing.clear();
        if ((record.flags & LaunchRecord::NoArguments) != 0) {
            launch.argumentsMissing = kernel.problem.empty()
                                          ? "The arguments were not recorded. The call did not give them."
                                          : kernel.problem;
        }
        m_in.allocations.findPointedInto(arguments, launch.allocations);
        m_in.sink.builder.addLaunch(launch);
        if (const auto dump = call.dumps.find(launch.part); dump != call.dumps.end())
            dump->second.store(launch, m_in.allocations, m_in.sink);
        ++launch.part;
    }
}

bool Calls::take(const DumpRecord& dump, ByteView, const Record& record) {
    OpenCall* call = threadOf(record).innermost();
    if (!call || call->launches.empty()) return false;
    if (dump.before != BlobId::None || dump.problem.empty()) m_in.work.markDisturbed(call->origin.ticket);
    if (dump.before == BlobId::None && dump.problem.empty()) return true;
    const std::uint32_t part = dump.part.value_or(call->launches.size() - 1);
    return part < call->launches.size() && call->dumps[part].take(dump, m_in.blobs, m_in.sink);
}

bool Calls::take(const spool::ReleaseRecord& release, ByteView, const Record& record) {
    OpenCall* call = threadOf(record).innermost();
    if (!call || call->launches.empty()) return m_in.allocations.take(release, record.time);
    call->releases.push_back({release, record.time});
    return true;
}

StringId Calls::commandName(const OpenCall& call, ByteView given) {
    if (!given.empty()) return m_in.sink.builder.intern(asText(given));
    const KnownFunction* function = call.function ? m_in.definitions.function(*call.function) : nullptr;
    return function ? function->name : StringId::Empty;
}

bool Calls::take(const TransferRecord& transfer, ByteView rest, const Record& record) {
    OpenCall& call = callOfWork(transfer.ticket, record);
    call.hasTransfer = transfer.kind != EventKind::Other;
    return addTransfer(call, transfer, rest, 0);
}

bool Calls::addTransfer(OpenCall& call, const TransferRecord& transfer, ByteView name, std::uint64_t node) {
    const bool isTransfer = transfer.kind == EventKind::Other ||
                            (isDeviceWork(transfer.kind) && transfer.kind != EventKind::Kernel);
    if (!isTransfer || transfer.direction > CopyDirection::HostToHost) return false;
    AnnouncedTransfer announced{{node}, transfer.kind, transfer.direction, transfer.bytes};
    if (!name.empty() || transfer.kind == EventKind::Command) announced.name = commandName(call, name);
    if (transfer.direction == CopyDirection::Unknown)
        announced.direction = m_in.allocations.directionOf(transfer.destination, transfer.source);
    const KnownStream* stream = m_in.tracks.stream(transfer.stream);
    if (stream) announced.stream = stream->track;
    m_in.work.addTransfer(call.origin, announced, stream ? std::optional(stream->api) : std::nullopt);
    return true;
}

bool Calls::take(const GraphLaunchRecord& launch, ByteView rest, const Record& record) {
    OpenCall& call = callOfWork(launch.ticket, record);
    AnnouncedTransfer whole;
    if (launch.timedAsWhole != 0) {
        call.hasTransfer = true;
        whole.kind = EventKind::Command;
        whole.name = commandName(call, rest);
    }
    const KnownStream* stream = m_in.tracks.stream(launch.stream);
    if (stream) whole.stream = stream->track;
    m_in.work.addGraph(call.origin, whole, stream ? std::optional(stream->api) : std::nullopt);
    for (const GraphNode& node : m_in.graphs.nodesOf(launch.graph)) {
        if (node.enabled && !addNode(call, node, launch)) m_in.sink.lose(kUnreadable);
    }
    return true;
}

bool Calls::addNode(OpenCall& call, const GraphNode& node, const GraphLaunchRecord& launch) {
    ByteView rest = node.record;
    if (node.isKernel) {
        LaunchRecord kernel{};
        if (!decode(rest, kernel)) return false;
        kernel.stream = launch.stream;
        kernel.stack = launch.stack;
        kernel.node = node.key;
        return addLaunch(call, kernel, rest);
    }
    TransferRecord transfer{};
    if (!decode(rest, transfer)) return false;
    transfer.stream = launch.stream;
    return addTransfer(call, transfer, rest, node.key);
}

}  // namespace lanescope::collector
