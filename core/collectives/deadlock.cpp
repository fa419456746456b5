// Finds ranks that made all the right calls, in orders that cannot run together: two sends that each wait for
// a receive behind the other, or two communicators used in opposite orders.
//
// A batch, which is a group or a single call, starts once the earlier ones on its streams and communicators
// have ended. An operation ends when all its calls have started, and a batch when all its operations have.

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "core/collectives/fault_search.h"
#include "core/collectives/wording.h"

namespace lanescope::collectives {
namespace {

constexpr std::size_t kMostLinksNamed = 4;

class Schedule {
public:
    explicit Schedule(const FaultSearch& search) : m_job(search.job) {
        for (const Operation& operation : m_job.operations) m_unstarted.push_back(operation.callCount);
        for (std::uint32_t rank = 0; rank < m_job.ranks.size(); ++rank) {
            search.checkStop();
            link(rank);
        }
        while (!m_ready.empty()) {
            const CallRef batch = m_ready.front();
            m_ready.pop_front();
            start(batch);
        }
    }

    /// The rank's first call that never ends, and a rank that keeps it from that.
    std::optional<std::pair<CallRef, std::uint32_t>> obstacleOf(std::uint32_t rank) const {
        for (std::uint32_t index = 0; const Call& call : m_job.ranks[rank].calls) {
            const CallRef own{rank, index++};
            if (call.operation == kNone || m_unstarted[call.operation] == 0) continue;
            for (const CallRef other : m_job.callsOf(m_job.operations[call.operation])) {
                if (batchOf(other).obstacles > 0) return std::pair(own, other.rank);
            }
        }
        return std::nullopt;
    }

    bool isStuck() const {
        return std::ranges::any_of(m_unstarted, [](std::uint32_t count) { return count > 0; });
    }

private:
    /// One for each call. The two counts are kept in the first of a batch.
    struct Node {
        std::uint32_t batch = 0;
        /// The later batches that wait for this call's stream, and for its communicator.
        std::array<std::uint32_t, 2> next{kNone, kNone};
        std::uint32_t obstacles = 0;
        std::uint32_t unended = 0;
    };

    const Node& batchOf(CallRef call) const {
        return m_nodes[call.rank][m_nodes[call.rank][call.index].batch];
    }

    void link(std::uint32_t rank) {
        const Rank& it = m_job.ranks[rank];
        std::vector<Node>& nodes = m_nodes.emplace_back(it.calls.size());
        std::array<std::vector<std::uint32_t>, 2> last;
        std::uint32_t batch = 0;
        for (std::uint32_t index = 0; index < nodes.size(); ++index) {
            const Call& call = it.calls[index];
            if (call.startsBatch) batch = index;
            nodes[index].batch = batch;
            if (call.operation != kNone) ++nodes[batch].unended;
            for (const auto& [chain, key] :
                 {std::pair<std::size_t, std::size_t>(0, call.stream), {1, call.member}}) {
                if (key >= last[chain].size()) last[chain].resize(key + 1, kNone);
                const std::uint32_t before = std::exchange(last[chain][key], index);
                if (before == kNone || before >= batch) continue;
                nodes[before].next[chain] = batch;
                ++nodes[batch].obstacles;
            }
        }
        for (std::uint32_t index = 0; index < nodes.size(); ++index) {
            if (nodes[index].batch == index && nodes[index].obstacles == 0) m_ready.push_back({rank, index});
        }
    }

    void start(CallRef batch) {
        if (batchOf(batch).unended == 0) end(batch);
        for (const Call& call : batchAt(m_job.ranks[batch.rank], batch.index)) {
            if (call.operation == kNone || --m_unstarted[call.operation] > 0) continue;
            for (const CallRef part : m_job.callsOf(m_job.operations[call.operation])) {
                const std::uint32_t first = m_nodes[part.rank][part.index].batch;
                if (--m_nodes[part.rank][first].unended == 0) end({part.rank, first});
            }
        }
    }

    void end(CallRef batch) {
        std::vector<Node>& nodes = m_nodes[batch.rank];
        for (std::size_t index = batch.index; index < nodes.size() && nodes[index].batch == batch.index;
             ++index) {
            for (const std::uint32_t next : nodes[index].next) {
                if (next != kNone && --nodes[next].obstacles == 0) m_ready.push_back({batch.rank, next});
            }
        }
    }

    const Job& m_job;
    std::vector<std::vector<Node>> m_nodes;
    /// By operation.
    std::vector<std::uint32_t> m_unstarted;
    std::deque<CallRef> m_ready;
};

using Link = std::pair<CallRef, std::uint32_t>;

/// Follows who waits for whom, until that leads in a circle.
std::vector<Link> findCircle(const std::vector<std::optional<Link>>& obstacles) {
    std::vector<Link> path;
    std::map<std::uint32_t, std::size_t> places;
    auto rank = static_cast<std::uint32_t>(std::ranges::find_if(obstacles, &std::optional<Link>::has_value) -
                                           obstacles.begin());
    while (rank < obstacles.size() && places.try_emplace(rank, path.size()).second) {
        const std::optional<Link>& link = obstacles[rank];
        if (!link) return {};
        path.push_back(*link);
        rank = link->second;
    }
    path.erase(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(places[rank]));
    return path;
}

}  // namespace

void findDeadlock(FaultSearch& search) {
    const Job& job = search.job;
    // The collectives of one communicator are matched by their order, which so cannot cross.
    if (job.communicators.size() == 1 && search.collectives.front().size() == job.operations.size()) return;
    // Shifted calls would cross too, and have been explained.
    if (!search.shifted.empty()) return;
    const Schedule schedule(search);
    if (!schedule.isStuck() || !search.hasRoom()) return;

    std::vector<std::optional<Link>> obstacles;
    std::map<std::uint32_t, std::size_t> waiters;
    for (std::uint32_t rank = 0; rank < job.ranks.size(); ++rank) {
        if (const auto& link = obstacles.emplace_back(schedule.obstacleOf(rank)))
            ++waiters[job.call(link->first).operation];
    }
    std::vector<Link> circle = findCircle(obstacles);
    if (circle.empty()) return;
    // The odd one is where the fewest are.
    std::ranges::rotate(circle, std::ranges::min_element(circle, {}, [&](const Link& it) {
                            return waiters[job.call(it.first).operation];
                        }));

    const CallRef culprit = circle.front().first;
    std::string message = fmt::format("{} has its calls in an order that cannot run with the others'.",
                                      search.introduce(culprit.rank));
    std::string_view doubt;
    for (std::size_t named = 0; const auto& [ref, other] : circle) {
        const Call& call = job.call(ref);
        const Operation& operation = job.operations[call.operation];
        if (named++ < kMostLinksNamed) {
            message += fmt::format(" Rank {} waits in {}, {}, which rank {} has behind another call.",
                                   job.ranks[ref.rank].number, titleOf(job, operation), describe(job, ref),
                                   job.ranks[other].number);
        }
        if (doubt.empty()) doubt = search.doubtAbout(operation.communicator);
        if (doubt.empty() && job.ranks[ref.rank].hasInferredGroups && !isTransfer(call.kind))
            doubt = "The files do not show groups, which would allow this.";
        if (call.hasKernelTimes()) doubt = "It ran through this time, as small messages can.";
    }
    if (circle.size() > kMostLinksNamed)
        message += fmt::format(" The circle closes after {} ranks.", circle.size());
    const std::uint32_t operation = job.call(culprit).operation;
    search.add({.message = std::move(message),
                .rank = culprit.rank,
                .communicator = job.operations[operation].communicator,
                .operation = operation,
                .call = job.call(culprit).event()},
               doubt);
}

}  // namespace lanescope::collectives
