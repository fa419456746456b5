#include "core/collectives/membership.h"

#include <algorithm>
#include "core/base/communicator_ids.h"
#include "core/collectives/pytorch_records.h"

namespace lanescope::collectives {
namespace {

constexpr std::size_t kMostUnbound = 1024;
/// Far more than any machine has.
constexpr std::int32_t kMostRanks = 1 << 22;

/// Whether the call's end shows that all ranks had come. A log has only its start.
bool hasWaitedForAll(const ApiCall& call, bool isInGroup) {
    return !isInGroup && call.result == 0 && !call.has(Key::Entry) &&
           !hasFlag(call.flags, EventFlags::NeverReturned);
}

}  // namespace

Member& Membership::memberOf(Known& known) {
    return known.place ? m_draft.ranks[known.place->rank].rank.members[known.place->member] : known.member;
}

void Membership::follow(const ApiCall& call, bool isInGroup) {
    switch (call.function) {
    case Function::CommInitRank:
    case Function::CommInitRankConfig:
    case Function::CommInitDev: return create(call, isInGroup);
    case Function::CommSplit:
    case Function::CommShrink: return split(call, isInGroup);
    case Function::CommDestroy:
    case Function::CommAbort:
        if (const auto live = m_live.find(call.get(Key::Comm)); live != m_live.end()) {
            Member& member = memberOf(m_known[live->second]);
            member.isDestroyed = call.function == Function::CommDestroy;
            if (member.isDestroyed) member.openCreation.reset();
            m_live.erase(live);
        }
        return;
    default: return;
    }
}

void Membership::create(const ApiCall& call, bool isInGroup) {
    // In a log, the program's call is followed by the library's own, which has the handle.
    const std::optional<std::size_t> announced =
        call.function == Function::CommInitDev && call.get(Key::CommId) != 0 ? takeUnbound(call)
                                                                             : std::nullopt;
    const std::size_t index = announced.value_or(m_known.size());
    Known& known = announced ? m_known[index] : m_known.emplace_back();
    known.identity = {.id = call.get(Key::CommId), .size = call.number(Key::RankCount)};
    known.member.rank = call.number(Key::Rank);
    known.device = call.number(Key::CommDevice);
    if (!hasWaitedForAll(call, isInGroup)) known.member.openCreation = call.event;
    if (call.get(Key::Comm) != 0) {
        m_live[call.get(Key::Comm)] = index;
        return;
    }
    if (m_unbound.size() == kMostUnbound) m_unbound.pop_front();
    m_unbound.push_back(index);
}

void Membership::split(const ApiCall& call, bool isInGroup) {
    Known& parent = find(call);
    Member& member = memberOf(parent);
    member.openCreation.reset();
    const std::uint32_t ordinal = member.splits;
    if (call.function == Function::CommSplit) {
        ++member.splits;
        member.openSplit = hasWaitedForAll(call, isInGroup) ? std::nullopt : std::optional(call.event);
        if (call.number(Key::Color) < 0) return;
    }
    Known child{.device = parent.device, .handle = call.get(Key::NewComm)};
    const std::uint64_t parentId = parent.identity.id;
    child.identity.id = call.get(
        Key::NewCommId, parentId != 0 ? childCommunicatorId(parentId, ordinal, call.number(Key::Color)) : 0);
    child.identity.splitOrder = {static_cast<std::int32_t>(call.get(Key::SplitKey)), member.rank};
    // Its handle may have been another's, whose destruction was not seen.
    m_live.erase(child.handle);
    if (m_unbound.size() == kMostUnbound) m_unbound.pop_front();
    m_unbound.push_back(m_known.size());
    m_known.push_back(std::move(child));
}

std::optional<std::size_t> Membership::takeUnbound(const ApiCall& call) {
    const std::uint64_t handle = call.get(Key::Comm);
    const auto fits = [&](std::size_t index) {
        const Known& known = m_known[index];
        if (call.has(Key::CommId))
            return known.identity.id == call.get(Key::CommId) &&
                   (known.member.rank < 0 || known.member.rank == call.number(Key::Rank)) &&
                   (known.handle == 0 || known.handle == handle);
        return known.handle != 0 && (known.handle == handle || known.handle == (handle & UINT32_MAX));
    };
    // A log has no handle for what is split off inside a group.
    const auto mayFit = [&](std::size_t index) {
        const Known& known = m_known[index];
        return !call.has(Key::CommId) && known.handle == 0 &&
               (known.device < 0 || known.device == call.number(Key::Device) || m_ranksByDevice.size() <= 1);
    };
    auto found = std::ranges::find_if(m_unbound, fits);
    if (found == m_unbound.end()) {
        found = std::ranges::find_if(m_unbound, mayFit);
        if (found == m_unbound.end()) return std::nullopt;
        m_known[*found].identity.isGuessed = std::ranges::count_if(m_unbound, mayFit) > 1;
    }
    const std::size_t index = *found;
    m_unbound.erase(found);
    return index;
}

Membership::Known& Membership::find(const ApiCall& call) {
    auto [live, isNew] = m_live.try_emplace(call.get(Key::Comm));
    // It was destroyed, and another made at the same address, while recording was off.
    isNew = isNew || (call.has(Key::CommId) && m_known[live->second].identity.id != call.get(Key::CommId));
    if (isNew) {
        live->second = takeUnbound(call).value_or(m_known.size());
        if (live->second == m_known.size()) m_known.push_back({.identity = {.id = call.get(Key::CommId)}});
    }
    Known& known = m_known[live->second];
    if (known.place) return known;
    if (known.identity.size <= 0) known.identity.size = call.number(Key::RankCount);
    if (known.member.rank < 0) known.member.rank = call.number(Key::Rank);
    if (known.device < 0)
        known.device = call.number(call.has(Key::CommDevice) ? Key::CommDevice : Key::Device);
    return known;
}

std::optional<Membership::Place> Membership::placeOf(const ApiCall& operation) {
    if (operation.get(Key::Comm) == 0) return std::nullopt;
    Known& known = find(operation);
    if (!known.place && known.identity.size > 0 && known.identity.size <= kMostRanks) {
        known.member.openCreation.reset();
        // Old versions of PyTorch's profiler do not name the group.
        if (!operation.has(Key::CommId) && !operation.has(Key::Entry)) known.identity.isGuessed = true;
        known.identity.name = pytorchGroupName(m_trace, operation.event);
        settle(known);
    }
    return known.place;
}

void Membership::settle(Known& known) {
    const std::int32_t device =
        known.device < 0 && !m_ranksByDevice.empty() ? m_ranksByDevice.begin()->first : known.device;
    const auto [entry, isNew] = m_ranksByDevice.try_emplace(device, m_draft.ranks.size());
    if (isNew) m_draft.ranks.emplace_back().rank.device = device;
    RankDraft& draft = m_draft.ranks[entry->second];
    if (known.member.rank >= kMostRanks) known.member.rank = -1;
    if (known.identity.size > 0) known.identity.size = std::max(known.identity.size, known.member.rank + 1);
    known.place = {entry->second, static_cast<std::uint32_t>(draft.identities.size())};
    draft.identities.push_back(known.identity);
    draft.rank.members.push_back(known.member);
}

void Membership::finish() {
    for (Known& known : m_known) {
        const bool isPlaceable = known.identity.size > 0
                                     ? known.identity.size <= kMostRanks
                                     : known.identity.id != 0 && known.identity.splitOrder;
        if (!known.place && isPlaceable) settle(known);
    }
}

}  // namespace lanescope::collectives
