#include "core/collectives/job.h"
#include "core/trace/saturating.h"

#include <algorithm>

namespace lanescope::collectives {

const Communicator::Seat* Communicator::seat(std::int32_t number) const {
    const auto found = std::ranges::lower_bound(seats, number, {}, &Seat::number);
    return found != seats.end() && found->number == number ? &*found : nullptr;
}

CallRef Job::leadOf(const Operation& operation) const {
    const std::span<const CallRef> refs = callsOf(operation);
    return call(refs.front()).kind == Kind::Recv ? refs.back() : refs.front();
}

std::optional<std::uint32_t> Job::rankNumbered(std::uint32_t number) const {
    const auto found = std::ranges::lower_bound(ranks, number, {}, &Rank::number);
    if (found == ranks.end() || found->number != number) return std::nullopt;
    return static_cast<std::uint32_t>(found - ranks.begin());
}

std::uint64_t messageBytes(const Call& call, std::uint32_t ranks) {
    const bool countsEachRank = call.kind == Kind::AllGather || call.kind == Kind::ReduceScatter ||
                                call.kind == Kind::AllToAll || call.kind == Kind::Gather ||
                                call.kind == Kind::Scatter;
    std::uint64_t bytes = 0;
    return __builtin_mul_overflow(call.count, sizeOf(call.type) * (countsEachRank ? ranks : 1), &bytes)
               ? UINT64_MAX
               : bytes;
}

std::uint64_t bytesOf(const Job& job, const Operation& operation) {
    const std::uint32_t ranks = job.communicators[operation.communicator].size;
    const Call& lead = job.call(job.leadOf(operation));
    if (lead.kind != Kind::AllToAllv) return messageBytes(lead, ranks);
    std::uint64_t sum = 0;
    for (const CallRef ref : job.callsOf(operation)) addTo(sum, messageBytes(job.call(ref), ranks));
    return sum / operation.callCount;
}

void BatchBytes::add(const Call& call, std::uint32_t ranks) {
    (call.kind == Kind::Send   ? m_sent
     : call.kind == Kind::Recv ? m_received
                               : m_collective) += static_cast<double>(messageBytes(call, ranks));
}

double BatchBytes::shareOf(const Call& call, std::uint32_t ranks) const {
    const double total = std::max(m_sent, m_received) + m_collective;
    return total > 0 ? static_cast<double>(messageBytes(call, ranks)) / total : 1;
}

double busFactor(Kind kind, std::uint32_t ranks) {
    if (kind == Kind::Broadcast || kind == Kind::Reduce || isTransfer(kind)) return 1;
    const double others = ranks > 0 ? static_cast<double>(ranks - 1) / ranks : 0;
    return kind == Kind::AllReduce ? 2 * others : others;
}

std::span<const Call> batchAt(const Rank& rank, std::size_t firstCall) {
    std::size_t end = firstCall + 1;
    while (end < rank.calls.size() && !rank.calls[end].startsBatch) ++end;
    return std::span(rank.calls).subspan(firstCall, end - firstCall);
}

}  // namespace lanescope::collectives
