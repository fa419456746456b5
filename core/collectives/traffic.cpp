// Whose data each rank needs. The library chooses the routes, and does not tell them.

#include <algorithm>
#include <map>

#include "core/collectives/call_reader.h"
#include "core/collectives/study_parts.h"
#include "core/collectives/wording.h"

namespace lanescope::collectives {
namespace {

constexpr std::uint32_t kLongestSide = 1024;

/// What a call has for every other rank of its communicator.
double bytesForEach(const Call& call, const Member& member, std::uint32_t ranks) {
    const double bytes = static_cast<double>(call.count) * static_cast<double>(sizeOf(call.type));
    switch (call.kind) {
    // A part goes out to be reduced, and the reduced part goes out again.
    case Kind::AllReduce: return 2 * bytes / ranks;
    case Kind::AllGather:
    case Kind::ReduceScatter:
    case Kind::AllToAll: return bytes;
    case Kind::Broadcast:
    case Kind::Scatter: return call.peer == member.rank ? bytes : 0;
    default: return 0;
    }
}

class TrafficMeter {
public:
    TrafficMeter(const Trace& trace, const Job& job) : m_trace(trace), m_job(job) {
        m_traffic.ranksPerSide = std::max((job.size + kLongestSide - 1) / kLongestSide, 1U);
        m_traffic.side = (job.size + m_traffic.ranksPerSide - 1) / m_traffic.ranksPerSide;
        m_traffic.bytes.resize(std::size_t{m_traffic.side} * m_traffic.side);
        for (const Rank& rank : job.ranks) m_forEach.emplace_back(rank.members.size());
    }

    void add(std::uint32_t index, const Call& call) {
        const Rank& rank = m_job.ranks[index];
        const Member& member = rank.members[call.member];
        const std::uint32_t size = m_job.communicators[member.communicator].size;
        m_forEach[index][call.member] += bytesForEach(call, member, size);
        const auto give = [&](std::int32_t peer, std::uint64_t count) {
            const std::optional<std::uint32_t> receiver = jobRankOf(m_job, member.communicator, peer);
            if (receiver && *receiver != rank.number && *receiver < m_job.size)
                cell(rank.number, *receiver / m_traffic.ranksPerSide) +=
                    static_cast<double>(count) * static_cast<double>(sizeOf(call.type));
        };
        if (call.kind == Kind::Send || call.kind == Kind::Reduce || call.kind == Kind::Gather)
            give(call.peer, call.count);
        if (call.kind != Kind::AllToAllv) return;
        const std::vector<std::uint64_t> counts = exchangeCountsOf(m_trace, call.event(), size).sent;
        for (std::int32_t peer = 0; const std::uint64_t count : counts) give(peer++, count);
        if (counts.empty())
            m_forEach[index][call.member] += static_cast<double>(messageBytes(call, size)) / size;
    }

    Traffic finish() {
        for (const Communicator& communicator : m_job.communicators) {
            std::map<std::uint32_t, double> receivers;
            for (std::uint32_t column = 0; communicator.isWorld && column < m_traffic.side; ++column)
                receivers[column] =
                    std::min(m_traffic.ranksPerSide, m_job.size - column * m_traffic.ranksPerSide);
            for (const Communicator::Seat& seat : communicator.seats) {
                if (!communicator.isWorld)
                    ++receivers[m_job.ranks[seat.rank].number / m_traffic.ranksPerSide];
            }
            for (const Communicator::Seat& seat : communicator.seats) {
                const std::uint32_t sender = m_job.ranks[seat.rank].number;
                for (const auto& [column, count] : receivers)
                    cell(sender, column) += m_forEach[seat.rank][seat.member] *
                                            (column == sender / m_traffic.ranksPerSide ? count - 1 : count);
            }
        }
        return std::move(m_traffic);
    }

private:
    double& cell(std::uint32_t sender, std::uint32_t column) {
        return m_traffic.bytes[std::size_t{sender / m_traffic.ranksPerSide} * m_traffic.side + column];
    }

    const Trace& m_trace;
    const Job& m_job;
    Traffic m_traffic;
    /// By rank and member.
    std::vector<std::vector<double>> m_forEach;
};

}  // namespace

Traffic measureTraffic(const Trace& trace, const Job& job, const Study& study) {
    TrafficMeter meter(trace, job);
    for (std::uint32_t rank = 0; rank < job.ranks.size(); ++rank) {
        for (const Call& call : job.ranks[rank].calls) {
            if (call.operation != kNone && study.operations[call.operation].isInRange) meter.add(rank, call);
        }
    }
    return meter.finish();
}

}  // namespace lanescope::collectives
