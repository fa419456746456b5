#include "core/collectives/replay_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/collectives/wording.h"
#include "core/trace/saturating.h"

namespace lanescope::collectives {
namespace {

constexpr std::uint64_t kAlignment = 256;
/// The calls of a group get memory of their own up to this much, and then share it.
constexpr std::uint64_t kMostMemoryOfGroup = std::uint64_t{1} << 30;
constexpr std::uint64_t kLargestBuffer = std::uint64_t{1} << 48;

bool exchanges(Kind kind) {
    return kind == Kind::AllToAll || kind == Kind::AllToAllv;
}

/// Nothing for an operation whose ranks all give equal parts.
std::optional<ExchangeCounts> exchangeOf(const Trace& trace, const Job& job, const Operation& operation,
                                         CallRef own) {
    const std::span<const CallRef> calls = job.callsOf(operation);
    const std::size_t size = calls.size();
    const auto countsOf = [&](CallRef ref) {
        const Call& call = job.call(ref);
        return call.kind == Kind::AllToAll
                   ? ExchangeCounts{std::vector(size, call.count), std::vector(size, call.count)}
                   : exchangeCountsOf(trace, call.event(), size);
    };
    if (std::ranges::all_of(calls, [&](CallRef ref) { return job.call(ref).kind == Kind::AllToAll; }))
        return std::nullopt;
    // What this rank takes is what the others give, so that no two can disagree.
    ExchangeCounts counts{{}, std::vector<std::uint64_t>(size)};
    for (const CallRef ref : calls) {
        std::vector<std::uint64_t> sent = countsOf(ref).sent;
        if (sent.empty()) sent.assign(size, job.call(ref).count / size);
        counts.received[job.memberOf(ref).rank] = sent[job.memberOf(own).rank];
        if (ref.rank == own.rank) counts.sent = std::move(sent);
    }
    return counts;
}

PlannedCall planCall(const Trace& trace, const Job& job, CallRef ref) {
    const Call& own = job.call(ref);
    const Operation& operation = job.operations[own.operation];
    const Call& lead = job.call(job.leadOf(operation));
    PlannedCall planned{own.operation, operation.communicator, own};
    Call& call = planned.call;
    call.count = lead.count;
    call.type = lead.type != DataType::Unknown ? lead.type : DataType::Int8;
    call.reduction = lead.reduction != Reduction::Unknown ? lead.reduction : Reduction::Sum;
    if (hasRoot(call.kind)) call.peer = std::max(lead.peer, 0);
    if (std::cmp_greater_equal(call.peer, job.communicators[operation.communicator].size))
        throw Error(fmt::format("{} has a root that its communicator lacks, so it cannot be replayed.",
                                capitalised(titleOf(job, operation))));
    if (auto exchange = exchanges(call.kind) ? exchangeOf(trace, job, operation, ref) : std::nullopt) {
        call.kind = Kind::AllToAllv;
        planned.exchange = std::move(*exchange);
    }
    return planned;
}

/// Gives it memory from `used` on, and returns where that ends.
std::uint64_t place(PlannedCall& planned, std::uint64_t used, std::uint32_t size, std::int32_t rank) {
    const Call& call = planned.call;
    const auto bytesOf = [&](std::uint64_t count) {
        return messageBytes({.count = count, .type = call.type}, 1);
    };
    const auto sumOf = [](const std::vector<std::uint64_t>& counts) {
        return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}, saturatingAdd<std::uint64_t>);
    };
    const bool gathers = call.kind == Kind::AllGather || call.kind == Kind::Gather;
    const bool scatters = call.kind == Kind::ReduceScatter || call.kind == Kind::Scatter;
    const std::uint64_t part = bytesOf(call.count);
    const std::uint64_t whole = messageBytes(call, size);
    const bool isUneven = call.kind == Kind::AllToAllv;
    const std::uint64_t sent = isUneven                  ? bytesOf(sumOf(planned.exchange.sent))
                               : call.kind == Kind::Recv ? 0
                               : gathers                 ? part
                                                         : whole;
    const std::uint64_t received = isUneven                  ? bytesOf(sumOf(planned.exchange.received))
                                   : call.kind == Kind::Send ? 0
                                   : scatters                ? part
                                                             : whole;
    if (std::max(sent, received) > kLargestBuffer)
        throw Error("An operation is larger than any GPU's memory, so the file must be damaged.");

    // A skew that would split an element is not the original's.
    const auto at = [&](std::uint64_t offset, std::uint64_t skew) {
        return (offset + kAlignment - 1) / kAlignment * kAlignment +
               skew / sizeOf(call.type) * sizeOf(call.type);
    };
    if (call.isInPlace && !exchanges(call.kind) && !isTransfer(call.kind)) {
        const std::uint64_t start = at(used, gathers ? call.receiveSkew : call.sendSkew);
        planned.sendOffset = start + (gathers ? part * rank : 0);
        planned.receiveOffset = start + (scatters ? part * rank : 0);
        return start + whole;
    }
    planned.sendOffset = at(used, call.sendSkew);
    planned.receiveOffset = at(planned.sendOffset + sent, call.receiveSkew);
    return planned.receiveOffset + received;
}

}  // namespace

bool isReplayed(const Job& job, const Operation& operation) {
    return operation.callCount == (isTransfer(job.call(job.leadOf(operation)).kind)
                                       ? 2
                                       : job.communicators[operation.communicator].size);
}

void requireReplayable(const JobReport& report, std::uint32_t launched) {
    const Job& job = report.job;
    if (const auto fault = std::ranges::find(report.faults.list, false, &Fault::isHarmless);
        fault != report.faults.list.end())
        throw Error(fmt::format("The sequence would hang, so it is not replayed. {}", fault->message));
    if (job.operations.empty())
        throw Error(fmt::format("There is no collective to replay.{}",
                                job.caveats.empty() ? "" : ' ' + job.caveats.front()));
    for (std::uint32_t index = 0; index < job.communicators.size(); ++index) {
        const Communicator& it = job.communicators[index];
        if (it.seats.size() < it.size) {
            throw Error(
                fmt::format("The sequence would hang, since the files hold only {} of the {} ranks of {}; "
                            "name the files of all ranks, or their folder.",
                            it.seats.size(), it.size, titleOf(job, index)));
        }
        std::vector<std::uint32_t> ranks;
        ranks.reserve(it.seats.size());
        for (const Communicator::Seat& seat : it.seats) ranks.push_back(seat.rank);
        std::ranges::sort(ranks);
        if (std::ranges::adjacent_find(ranks) != ranks.end())
            throw Error(
                fmt::format("One device has several ranks of {}, so it cannot be replayed with a process for "
                            "each device.",
                            titleOf(job, index)));
    }
    if (launched != job.size) {
        throw Error(fmt::format(
            "The job has {}, and {} started; start a process for each rank, as with 'mpirun -np {}'.",
            formatCount(job.size, "rank"), formatCount(launched, "process was", "processes were"), job.size));
    }
}

ReplayPlan planReplay(const Trace& trace, const Job& job, std::uint32_t number) {
    ReplayPlan plan;
    const std::optional<std::uint32_t> index = job.rankNumbered(number);
    if (!index) return plan;
    const Rank& rank = job.ranks[*index];
    for (const Member& member : rank.members) plan.seats[member.communicator] = member.rank;
    std::map<std::uint32_t, std::uint16_t> firstStreams;
    for (std::uint32_t next = 0; next < rank.calls.size();) {
        std::vector<PlannedCall> batch;
        std::uint64_t used = 0;
        for (const Call& call : batchAt(rank, next)) {
            const CallRef ref{*index, next++};
            if (call.operation == kNone || !isReplayed(job, job.operations[call.operation])) continue;
            PlannedCall& planned = batch.emplace_back(planCall(trace, job, ref));
            used = place(planned, used < kMostMemoryOfGroup ? used : 0,
                         job.communicators[planned.communicator].size, job.memberOf(ref).rank);
            if (firstStreams.try_emplace(planned.communicator, call.stream).first->second != call.stream)
                plan.onSeveralStreams.insert(planned.communicator);
            plan.memory.resize(std::max<std::size_t>(plan.memory.size(), call.stream + 1));
            plan.memory[call.stream] = std::max({plan.memory[call.stream], used, kAlignment});
        }
        if (!batch.empty()) plan.batches.push_back(std::move(batch));
    }
    return plan;
}

}  // namespace lanescope::collectives
