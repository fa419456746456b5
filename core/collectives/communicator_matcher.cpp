#include "core/collectives/communicator_matcher.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>
#include <utility>

namespace lanescope::collectives {
namespace {

/// How many communicators of one size are tried for a member that has no id.
constexpr std::size_t kMostCandidates = 256;

struct Group {
    Communicator communicator;
    /// The format of its files, since each has ids of its own.
    std::set<std::string_view> sources;
    std::unordered_set<std::int32_t> numbers;
    std::unordered_set<std::uint32_t> ranks;
    bool isAnonymous = false;
    bool wasJoined = false;

    bool isComplete() const { return communicator.seats.size() >= communicator.size; }

    void add(const Communicator::Seat& seat) {
        communicator.seats.push_back(seat);
        if (seat.number >= 0) numbers.insert(seat.number);
        ranks.insert(seat.rank);
    }

    bool canTake(const Group& other) const {
        const bool haveOwnIds =
            !isAnonymous && !other.isAnonymous &&
            std::ranges::any_of(other.sources, [&](std::string_view it) { return sources.contains(it); });
        return !haveOwnIds &&
               communicator.seats.size() + other.communicator.seats.size() <= communicator.size &&
               std::ranges::none_of(other.communicator.seats, [&](const Communicator::Seat& seat) {
                   return numbers.contains(seat.number) || ranks.contains(seat.rank);
               });
    }
};

std::vector<Group> groupByIds(const Trace& trace, const std::vector<RankDraft>& drafts) {
    std::vector<Group> groups;
    // An id is used again where a job fixes it, and by each run of a PyTorch program.
    std::map<std::pair<std::uint64_t, std::size_t>, std::size_t> byId;
    std::map<std::tuple<std::uint64_t, bool, std::int64_t>, std::size_t> uses;
    for (std::uint32_t rank = 0; rank < drafts.size(); ++rank) {
        const RankDraft& draft = drafts[rank];
        for (std::uint32_t member = 0; member < draft.identities.size(); ++member) {
            const Identity& identity = draft.identities[member];
            const std::int32_t number = draft.rank.members[member].rank;
            std::size_t index = groups.size();
            if (identity.id != 0) {
                const std::size_t use =
                    uses[{identity.id, number >= 0, number >= 0 ? number : std::int64_t{rank}}]++;
                index = byId.try_emplace({identity.id, use}, index).first->second;
            }
            if (index == groups.size())
                groups.push_back({.communicator = {.id = identity.id}, .isAnonymous = identity.id == 0});
            Group& group = groups[index];
            group.add({rank, member, number});
            group.sources.insert(propertyOf(trace, draft.rank.process, property::kFormat));
            Communicator& it = group.communicator;
            it.size = std::max(it.size, static_cast<std::uint32_t>(std::max(identity.size, 0)));
            it.isGuessed = it.isGuessed || identity.isGuessed;
            if (it.name.empty()) it.name = identity.name;
        }
    }
    return groups;
}

/// A split orders its ranks by their keys, which places those that never used the new communicator.
void numberBySplit(Group& group, const std::vector<RankDraft>& drafts) {
    Communicator& it = group.communicator;
    const auto orderOf = [&](const Communicator::Seat& seat) {
        return drafts[seat.rank].identities[seat.member].splitOrder;
    };
    if (it.size == 0) it.size = static_cast<std::uint32_t>(it.seats.size());
    if (it.seats.size() != it.size || group.numbers.size() == it.size ||
        !std::ranges::all_of(it.seats, [&](const auto& seat) { return orderOf(seat).has_value(); }))
        return;
    std::ranges::stable_sort(it.seats, {}, orderOf);
    for (std::int32_t number = 0; Communicator::Seat& seat : it.seats)
        group.numbers.insert(seat.number = number++);
}

/// Joins incomplete ones of one size, in the order in which they were first used.
void joinByShape(std::vector<Group>& groups) {
    std::map<std::uint32_t, std::vector<Group*>> open;
    std::map<std::uint32_t, std::size_t> choices;
    for (Group& group : groups) {
        if (group.isComplete()) continue;
        std::vector<Group*>& candidates = open[group.communicator.size];
        const auto taker =
            std::ranges::find_if(candidates, [&](const Group* it) { return it->canTake(group); });
        if (taker == candidates.end()) {
            ++choices[group.communicator.size];
            if (candidates.size() < kMostCandidates) candidates.push_back(&group);
            continue;
        }
        Group& whole = **taker;
        for (const Communicator::Seat& seat : std::exchange(group.communicator.seats, {})) whole.add(seat);
        whole.sources.merge(group.sources);
        whole.wasJoined = true;
        if (whole.isAnonymous) whole.communicator.id = group.communicator.id;
        whole.isAnonymous = whole.isAnonymous && group.isAnonymous;
        if (whole.isComplete()) candidates.erase(taker);
    }
    for (Group& group : groups) {
        if (group.wasJoined && choices[group.communicator.size] > 1) group.communicator.isGuessed = true;
    }
}

void numberTheRest(Group& group) {
    Communicator& it = group.communicator;
    it.size = std::max(it.size, static_cast<std::uint32_t>(it.seats.size()));
    for (const std::int32_t number : group.numbers)
        it.size = std::max(it.size, static_cast<std::uint32_t>(number) + 1);
    // The last one free is no guess.
    it.hasMadeUpRanks = group.numbers.size() < it.seats.size() && group.numbers.size() + 1 < it.size;
    std::int32_t next = 0;
    for (Communicator::Seat& seat : it.seats) {
        if (seat.number >= 0) continue;
        while (group.numbers.contains(next)) ++next;
        seat.number = next++;
    }
    std::ranges::sort(it.seats, {}, &Communicator::Seat::number);
}

}  // namespace

std::vector<Communicator> matchCommunicators(const Trace& trace, std::vector<RankDraft>& drafts) {
    std::vector<Group> groups = groupByIds(trace, drafts);
    for (Group& group : groups) numberBySplit(group, drafts);
    joinByShape(groups);

    std::vector<Communicator> communicators;
    for (Group& group : groups) {
        if (group.communicator.seats.empty()) continue;
        numberTheRest(group);
        communicators.push_back(std::move(group.communicator));
    }
    std::ranges::stable_sort(communicators, std::greater(), &Communicator::size);
    for (std::uint32_t index = 0; index < communicators.size(); ++index) {
        for (const Communicator::Seat& seat : communicators[index].seats) {
            Member& member = drafts[seat.rank].rank.members[seat.member];
            member.communicator = index;
            member.rank = seat.number;
        }
    }
    return communicators;
}

}  // namespace lanescope::collectives
