#include "core/collectives/sequencer.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/collectives/membership.h"
#include "core/trace/saturating.h"

namespace lanescope::collectives {
namespace {

using Place = Membership::Place;

Kind kindOfOperation(Function function) {
    switch (function) {
    case Function::Broadcast:
    case Function::Bcast: return Kind::Broadcast;
    case Function::Reduce: return Kind::Reduce;
    case Function::AllGather: return Kind::AllGather;
    case Function::ReduceScatter: return Kind::ReduceScatter;
    case Function::Send: return Kind::Send;
    case Function::Recv: return Kind::Recv;
    case Function::AllToAll: return Kind::AllToAll;
    case Function::AllToAllv: return Kind::AllToAllv;
    case Function::Gather: return Kind::Gather;
    case Function::Scatter: return Kind::Scatter;
    default: return Kind::AllReduce;
    }
}

bool isInPlace(const Call& call, const ApiCall& from, std::int32_t rank) {
    const std::uint64_t sent = from.get(Key::SendBuffer);
    const std::uint64_t received = from.get(Key::ReceiveBuffer);
    const std::uint64_t own = call.count * sizeOf(call.type) * static_cast<std::uint64_t>(std::max(rank, 0));
    if (sent == 0 || received == 0) return false;
    if (call.kind == Kind::AllGather || call.kind == Kind::Gather) return sent == received + own;
    if (call.kind == Kind::ReduceScatter || call.kind == Kind::Scatter) return received == sent + own;
    return sent == received;
}

Call callOf(const ApiCall& from, std::int32_t rank) {
    Call call{.called = hasFlag(from.flags, EventFlags::Untimed) ? kNoTime : from.start,
              .count = from.get(Key::Count),
              .eventPosition = from.event.position,
              .eventTrack = from.event.track,
              .kind = kindOfOperation(from.function)};
    call.type = static_cast<DataType>(
        std::min<std::uint64_t>(from.get(Key::DataType, UINT64_MAX), toNumber(DataType::Unknown)));
    if (reduces(call.kind) && from.has(Key::Reduction))
        call.reduction = static_cast<Reduction>(
            std::min<std::uint64_t>(from.get(Key::Reduction), toNumber(Reduction::Custom)));
    if (isTransfer(call.kind) || hasRoot(call.kind))
        call.peer = from.number(isTransfer(call.kind) ? Key::Peer : Key::Root);
    call.sendSkew = from.get(Key::SendBuffer) % 16;
    call.receiveSkew = from.get(Key::ReceiveBuffer) % 16;
    call.isInPlace = isInPlace(call, from, rank);
    return call;
}

/// The communication kernels of a process, by the correlation of the call that launched them.
class Kernels {
public:
    struct Kernel {
        std::uint64_t correlation;
        std::uint32_t part;
        std::int32_t device;
        /// kNoTime if it has none.
        Time start;
        Time end;
        bool isOfLibrary;
    };

    Kernels(const Trace& trace, const CallReader& reader, const ProcessTracks& process,
            const std::stop_token& stop) {
        for (const ProcessTracks::Stream& stream : process.streams) {
            const auto add = [&](const PlacedEvent& event) {
                const CallReader::KernelRole role = reader.roleOfKernel(event.name);
                if (event.kind != EventKind::Kernel || role == CallReader::KernelRole::None) return;
                m_all.push_back({event.correlation, event.part, stream.device,
                                 event.has(EventFlags::Untimed) ? kNoTime : event.start, event.end,
                                 role == CallReader::KernelRole::OfLibrary});
            };
            trace.forEachEvent(stream.track, {}, add, stop);
        }
        const auto order = [](const Kernel& it) { return std::pair(it.correlation, it.part); };
        if (!std::ranges::is_sorted(m_all, {}, order)) std::ranges::sort(m_all, {}, order);
    }

    std::span<const Kernel> of(std::uint64_t correlation) const {
        return std::ranges::equal_range(m_all, correlation, {}, &Kernel::correlation);
    }
    bool hasAnyOfLibrary() const { return std::ranges::any_of(m_all, &Kernel::isOfLibrary); }

private:
    std::vector<Kernel> m_all;
};

class Sequencer {
public:
    Sequencer(const Trace& trace, const Kernels& kernels, ProcessDraft& draft)
        : m_trace(trace), m_kernels(kernels), m_draft(draft), m_membership(trace, draft) {}

    void add(const ApiCall& call) {
        if (call.function == Function::Launch) return addLaunch(call);
        const bool failed = hasFlag(call.flags, EventFlags::Failed);
        // The groups of a text log have neither a time nor a thread.
        const bool isShared = call.has(Key::Entry) && hasFlag(call.flags, EventFlags::Untimed);
        Thread& own = m_threads[call.thread];
        Thread& thread = call.function == Function::GroupStart     ? (isShared ? m_anyThread : own)
                         : own.depth == 0 && m_anyThread.depth > 0 ? m_anyThread
                                                                   : own;
        if (call.function == Function::GroupStart) {
            ++thread.depth;
        } else if (call.function == Function::GroupEnd || call.function == Function::GroupSimulatedEnd) {
            if (thread.depth == 0) return;
            if (--thread.depth > 0) return;
            if (failed || call.function == Function::GroupSimulatedEnd) thread.runs = false;
            submitGroup(thread, call.end);
        } else if (call.function == Function::UnknownOperation) {
            ++m_draft.callCount;
            ++m_draft.unplaced;
        } else if (failed) {
            return;
        } else if (isOperation(call.function)) {
            addOperation(thread, call);
        } else {
            m_membership.follow(call, thread.depth > 0);
        }
    }

    /// `wasPaused`: the end of a group may just not have been recorded.
    void finish(bool wasPaused) {
        const auto close = [&](Thread& thread) {
            for (const auto& [call, place] : thread.grouped)
                m_draft.ranks[place.rank].rank.hasOpenGroup = !wasPaused;
            if (wasPaused) submitGroup(thread, kMinTime);
        };
        for (auto& [track, thread] : m_threads) close(thread);
        close(m_anyThread);
        m_membership.finish();
        for (RankDraft& draft : m_draft.ranks) draft.rank.calls.shrink_to_fit();
    }

private:
    /// What was submitted together.
    struct Batch {
        std::uint64_t serial = 0;
        std::vector<CallRef> calls;
        /// Of the call that submitted it.
        Time end = kMinTime;
        bool hasKernel = false;
    };
    struct Thread {
        std::uint32_t depth = 0;
        std::vector<std::pair<ApiCall, Place>> grouped;
        /// False for a group that failed, or was only simulated.
        bool runs = true;
        Batch last;
        /// The last operation of a log or a profiler that was outside any group.
        std::optional<ApiCall> loose;
    };
    struct RankState {
        std::uint64_t lastBatch = 0;
        std::unordered_map<std::uint64_t, std::uint16_t> streams;
        /// The Key::Sequence that is due next, by member and by channel.
        std::map<std::tuple<std::uint32_t, Kind, std::int32_t>, std::uint64_t> due;
    };

    /// In a binary log, a Bcast is followed by the Broadcast that it is made of.
    static bool repeatsBcast(const std::optional<ApiCall>& before, const ApiCall& call) {
        const auto isSame = [&](Key key) { return before->get(key) == call.get(key); };
        return call.function == Function::Broadcast && before && before->function == Function::Bcast &&
               call.has(Key::Entry) &&
               std::ranges::all_of(std::array{Key::Comm, Key::OpCount, Key::Count, Key::Task}, isSame);
    }

    /// Debug logs and PyTorch's profiler show no groups, and RCCL's log none in a graph's launch.
    static bool hidesGroups(const ApiCall& call) {
        return call.has(Key::Entry) ? !call.has(Key::Captured) || call.get(Key::GraphId) != 0
                                    : !call.has(Key::OpCount);
    }

    /// To take too much for one group is safe: it cannot make a sequence hang.
    static bool seemsGrouped(const ApiCall& before, const ApiCall& call) {
        if (before.get(Key::Comm) == call.get(Key::Comm)) {
            if (call.number(Key::Task) >= 0) return call.number(Key::Task) > 0;
            if (before.get(Key::OpCount) != call.get(Key::OpCount)) return false;
            if (call.get(Key::OpCount) != 0) return true;
        }
        return isTransfer(kindOfOperation(before.function)) && isTransfer(kindOfOperation(call.function));
    }

    void addOperation(Thread& thread, const ApiCall& call) {
        if (repeatsBcast(
                std::exchange(m_bcast, call.function == Function::Bcast ? std::optional(call) : std::nullopt),
                call))
            return;
        if (!call.isCaptured()) ++m_draft.callCount;
        const std::optional<Place> place = m_membership.placeOf(call);
        if (!place) {
            if (!call.isCaptured()) ++m_draft.unplaced;
            return;
        }
        // The end of its group came while recording was off.
        if (call.has(Key::Sequence) && call.get(Key::Task) == 0 && !thread.grouped.empty() &&
            thread.grouped.back().second == *place) {
            thread.depth = 0;
            submitGroup(thread, kMinTime);
        }
        if (thread.depth > 0) {
            thread.grouped.emplace_back(call, *place);
            return;
        }
        const bool infers = hidesGroups(call);
        const bool joins =
            infers && thread.loose && !thread.last.hasKernel && seemsGrouped(*thread.loose, call);
        if (!joins) startBatch(thread);
        submit(thread.last, call, *place);
        thread.last.end = call.end;
        if (!infers) return thread.loose.reset();
        thread.loose = call;
        m_draft.ranks[place->rank].rank.hasInferredGroups = true;
    }

    void startBatch(Thread& thread) {
        thread.last.calls.clear();
        thread.last.serial = ++m_batchCount;
        thread.last.hasKernel = false;
        m_latest = &thread.last;
    }

    void submitGroup(Thread& thread, Time end) {
        if (!thread.grouped.empty()) startBatch(thread);
        for (auto& [call, place] : thread.grouped) {
            if (!thread.runs) call.set(Key::Captured, 1);
            submit(thread.last, call, place);
            thread.last.end = end;
        }
        thread.grouped.clear();
        thread.loose.reset();
        thread.runs = true;
    }

    /// A gap in a recording's own numbers is where recording was off. A call that does not run uses one up.
    static std::uint32_t takeNumber(RankState& state, Member& member, const Call& call, const ApiCall& from) {
        std::uint32_t& count = call.kind == Kind::Send   ? member.sends[call.peer]
                               : call.kind == Kind::Recv ? member.receives[call.peer]
                                                         : member.collectives;
        if (from.has(Key::Sequence)) {
            const bool hasPeer = isTransfer(call.kind);
            std::uint64_t& due =
                state.due[{call.member, hasPeer ? call.kind : Kind::AllReduce, hasPeer ? call.peer : 0}];
            const std::uint64_t sequence = std::min<std::uint64_t>(from.get(Key::Sequence), INT32_MAX);
            if (sequence > due) count += static_cast<std::uint32_t>(sequence - due);
            due = std::max(due, sequence + 1);
            member.isNumbered = true;
        }
        return from.isCaptured() ? count : count++;
    }

    void submit(Batch& batch, const ApiCall& from, Place place) {
        RankDraft& draft = m_draft.ranks[place.rank];
        m_states.resize(m_draft.ranks.size());
        RankState& state = m_states[place.rank];
        Member& member = draft.rank.members[place.member];
        Call call = callOf(from, member.rank);
        call.member = place.member;
        const std::uint32_t number = takeNumber(state, member, call, from);
        if (from.isCaptured()) return;

        if (call.kind == Kind::AllToAllv) {
            const auto size = static_cast<std::size_t>(draft.identities[place.member].size);
            const std::vector<std::uint64_t> sent = exchangeCountsOf(m_trace, from.event, size).sent;
            if (!sent.empty())
                call.count =
                    std::accumulate(sent.begin(), sent.end(), std::uint64_t{0}, saturatingAdd<std::uint64_t>);
        }
        // A profiler does not name the stream, and PyTorch has one for each group.
        const std::uint64_t stream = from.get(Key::Stream, from.get(Key::Comm));
        call.stream =
            state.streams.try_emplace(stream, static_cast<std::uint16_t>(state.streams.size())).first->second;
        call.startsBatch = std::exchange(state.lastBatch, batch.serial) != batch.serial;
        batch.calls.push_back({place.rank, static_cast<std::uint32_t>(draft.rank.calls.size())});
        draft.rank.calls.push_back(call);
        draft.numbers.push_back(number);
        if (from.correlation == 0) return;
        for (const Kernels::Kernel& kernel : m_kernels.of(from.correlation))
            attach(draft.rank.calls.back(), kernel);
    }

    static void attach(Call& call, const Kernels::Kernel& kernel) {
        if (kernel.start == kNoTime) return;
        call.start = call.hasKernelTimes() ? std::min(call.start, kernel.start) : kernel.start;
        call.end = std::max(call.end, kernel.end);
    }

    void addLaunch(const ApiCall& launch) {
        std::span<const Kernels::Kernel> kernels = m_kernels.of(launch.correlation);
        if (launch.has(Key::Part)) {
            if (kernels.size() != launch.get(Key::PartCount)) return;
            kernels = kernels.subspan(launch.get(Key::Part), 1);
        }
        Batch& own = m_threads[launch.thread].last;
        const bool isInside = !own.calls.empty() && launch.start <= own.end;
        // A communicator that does not block launches from a thread of its own, and PyTorch after its
        // records.
        Batch* const batch = isInside ? &own : m_latest;
        if (!batch) return;
        for (const Kernels::Kernel& kernel : kernels) {
            if (!isInside && (!kernel.isOfLibrary || (batch->hasKernel && batch != m_takesLateKernels)))
                continue;
            m_takesLateKernels = isInside || m_draft.ranks.size() == 1 ? nullptr : batch;
            batch->hasKernel = true;
            for (const CallRef ref : batch->calls) {
                Rank& rank = m_draft.ranks[ref.rank].rank;
                if (m_draft.ranks.size() == 1 || rank.device == kernel.device)
                    attach(rank.calls[ref.index], kernel);
            }
        }
    }

    const Trace& m_trace;
    const Kernels& m_kernels;
    ProcessDraft& m_draft;
    Membership m_membership;
    std::map<TrackId, Thread> m_threads;
    Thread m_anyThread;
    std::vector<RankState> m_states;
    std::uint64_t m_batchCount = 0;
    Batch* m_latest = nullptr;
    /// One that spans devices gets a kernel for each.
    const Batch* m_takesLateKernels = nullptr;
    std::optional<ApiCall> m_bcast;
};

}  // namespace

ProcessDraft readProcess(const Trace& trace, const CallReader& reader, const ProcessTracks& process,
                         const std::stop_token& stop) {
    const Kernels kernels(trace, reader, process, stop);
    ProcessDraft draft{.hasLibraryKernels = kernels.hasAnyOfLibrary()};
    Sequencer sequencer(trace, kernels, draft);
    reader.forEachCall(
        process, [&](std::uint64_t correlation) { return !kernels.of(correlation).empty(); },
        [&](const ApiCall& call) { sequencer.add(call); }, stop);
    sequencer.finish(trace.holds(process.process, EventKind::Pause));
    for (RankDraft& rank : draft.ranks) rank.rank.process = process.process;
    return draft;
}

}  // namespace lanescope::collectives
