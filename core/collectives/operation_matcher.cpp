#include "core/collectives/operation_matcher.h"

#include <algorithm>
#include <utility>

#include "core/base/communicator_ids.h"
#include "core/base/progress.h"

namespace lanescope::collectives {
namespace {

/// What all calls of an operation agree on.
struct Name {
    std::uint32_t communicator;
    std::uint32_t number;
    /// Both are -1 for a collective.
    std::int32_t sender;
    std::int32_t receiver;

    friend bool operator==(const Name&, const Name&) = default;
};

struct NameHash {
    std::size_t operator()(const Name& name) const noexcept {
        return childCommunicatorId(name.communicator, static_cast<std::uint32_t>(name.sender),
                                   name.receiver) +
               name.number;
    }
};

/// Nothing for a transfer whose two ends cannot be told.
std::optional<Name> nameOf(const Job& job, const Member& member, const Call& call, std::uint32_t number) {
    if (!isTransfer(call.kind)) return Name{member.communicator, number, -1, -1};
    if (call.peer < 0 || job.communicators[member.communicator].hasMadeUpRanks) return std::nullopt;
    return call.kind == Kind::Send ? Name{member.communicator, number, member.rank, call.peer}
                                   : Name{member.communicator, number, call.peer, member.rank};
}

}  // namespace

void matchOperations(Job& job, const std::vector<std::vector<std::uint32_t>>& numbers,
                     const Progress& progress) {
    // Only those that still lack a call.
    std::unordered_map<Name, std::uint32_t, NameHash> open;
    for (std::uint32_t index = 0; index < job.ranks.size(); ++index) {
        progress.reach(index, job.ranks.size());
        Rank& rank = job.ranks[index];
        for (std::size_t i = 0; i < rank.calls.size(); ++i) {
            Call& call = rank.calls[i];
            const std::optional<Name> name = nameOf(job, rank.members[call.member], call, numbers[index][i]);
            if (!name) continue;
            const auto [entry, isNew] = open.try_emplace(*name, job.operations.size());
            if (isNew) job.operations.push_back({name->communicator, name->number});
            call.operation = entry->second;
            const std::size_t parts =
                isTransfer(call.kind) ? 2 : job.communicators[name->communicator].seats.size();
            if (++job.operations[call.operation].callCount == parts) open.erase(entry);
        }
    }

    std::uint32_t total = 0;
    for (Operation& operation : job.operations) {
        operation.firstCall = total;
        total += std::exchange(operation.callCount, 0);
    }
    job.calls.resize(total);
    for (std::uint32_t index = 0; index < job.ranks.size(); ++index) {
        for (std::uint32_t i = 0; const Call& call : job.ranks[index].calls) {
            if (call.operation != kNone) {
                Operation& operation = job.operations[call.operation];
                job.calls[operation.firstCall + operation.callCount++] = {index, i};
            }
            ++i;
        }
    }
}

void sortOperations(Job& job) {
    const bool hasTimes = std::ranges::all_of(job.ranks, [](const Rank& rank) {
        return std::ranges::find(rank.calls, kNoTime, &Call::called) == rank.calls.end();
    });
    // An operation is placed by its first call in time, or by its last in order, so that it follows all that
    // any of its ranks did before.
    std::vector<std::pair<Time, std::uint32_t>> order(job.operations.size());
    for (std::uint32_t index = 0; auto& entry : order) entry = {hasTimes ? kMaxTime : 0, index++};
    for (const Rank& rank : job.ranks) {
        for (Time place = 0; const Call& call : rank.calls) {
            ++place;
            if (call.operation == kNone) continue;
            Time& key = order[call.operation].first;
            key = hasTimes ? std::min(key, call.called) : std::max(key, place);
        }
    }
    if (std::ranges::is_sorted(order)) return;
    std::ranges::sort(order);

    std::vector<Operation> sorted;
    std::vector<std::uint32_t> moves(order.size());
    sorted.reserve(order.size());
    for (const auto& [key, index] : order) {
        moves[index] = static_cast<std::uint32_t>(sorted.size());
        sorted.push_back(job.operations[index]);
    }
    job.operations = std::move(sorted);
    for (Rank& rank : job.ranks) {
        for (Call& call : rank.calls) {
            if (call.operation != kNone) call.operation = moves[call.operation];
        }
    }
}

}  // namespace lanescope::collectives
