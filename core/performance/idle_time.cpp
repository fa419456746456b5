#include "core/performance/idle_time.h"

#include <algorithm>
#include <utility>

#include "core/trace/saturating.h"

namespace lanescope {
namespace {

/// Queued work that starts within this time was only being launched.
constexpr Time kLongestLaunch = 50'000;
/// The clocks of host and device differ by as much, so a wait can seem to end before what it waited for.
constexpr Time kClockSlack = 20'000;

}  // namespace

std::string_view toText(IdleCause cause) {
    constexpr std::array<std::string_view, kIdleCauseCount> kNames{
        "host_late", "synchronise", "allocation",   "launch_cost",
        "held_back", "outside",     "not_recorded", "unknown"};
    return kNames[toNumber(cause)];
}

void IdleMeter::add(const HostBlock& block) {
    const Time idleSince = m_busyUntil.value_or(m_range.begin);
    const bool mayHaveWaited = block.end - block.start > kClockSlack && block.kind != HostBlock::Kind::Pause;
    if (block.end + (mayHaveWaited ? kClockSlack : 0) <= idleSince) return;
    Blocked& blocked = m_blocked[toNumber(block.kind)];
    blocked.within += std::max<Time>(block.end - std::max({block.start, idleSince, blocked.lastEnd}), 0);
    blocked.before = std::max(blocked.before, std::min(block.end, idleSince) - block.start);
    blocked.lastEnd = block.end;
    if (block.end - block.start <= blocked.longest) return;
    blocked.longest = block.end - block.start;
    blocked.name = block.name;
}

void IdleMeter::take(Gap& gap, IdleCause cause, Time limit, Time length) {
    const TimeRange part{m_explained, m_explained + std::clamp<Time>(limit - m_explained, 0, length)};
    m_explained = part.end;
    const Time counted = part.clippedTo(m_range).length();
    if (counted == 0) return;
    gap.parts[toNumber(cause)] += counted;
    IdleTime::OfCause& sum = m_time.causes[toNumber(cause)];
    sum.total += counted;
    if (gap.part(cause) == counted) ++sum.gaps;
    if (counted <= sum.longestPart) return;
    sum.longestPart = counted;
    sum.longest = gap.range.clippedTo(m_range);
}

Gap IdleMeter::beginGap(Time end) {
    Gap gap{{m_busyUntil.value_or(m_range.begin), end}};
    for (std::size_t kind = 0; kind < m_blocked.size(); ++kind) gap.blockers[kind] = m_blocked[kind].name;
    m_explained = gap.range.begin;
    take(gap, IdleCause::NotRecorded, end, m_blocked[toNumber(HostBlock::Kind::Pause)].within);
    if (m_hadUntimed) take(gap, IdleCause::Unknown, end);
    return gap;
}

void IdleMeter::explain(Gap& gap, const TimedWork& next) {
    const Time end = gap.range.end;
    if (m_wasDisturbed || hasFlag(next.flags, EventFlags::Disturbed))
        return take(gap, IdleCause::NotRecorded, end);
    if (next.callStart == kNoTime) return take(gap, IdleCause::Unknown, end);
    const Time called = std::min(next.callStart, end);
    for (const auto& [kind, cause] : {std::pair(HostBlock::Kind::Synchronise, IdleCause::Synchronise),
                                      std::pair(HostBlock::Kind::Allocation, IdleCause::Allocation)}) {
        // Without the wait, the host would have been ahead by the time that it had spent in it.
        const Blocked& blocked = m_blocked[toNumber(kind)];
        take(gap, cause, called, saturatingAdd(blocked.within, blocked.before));
    }
    take(gap, IdleCause::HostLate, called);
    const bool isPrompt = end - std::max(next.callEnd, m_explained) <= kLongestLaunch;
    take(gap, IdleCause::LaunchCost, isPrompt ? end : next.callEnd);
    take(gap, IdleCause::HeldBack, end);
}

std::optional<Gap> IdleMeter::add(const TimedWork& work) {
    if (hasFlag(work.flags, EventFlags::Untimed)) {
        m_hadUntimed = true;
        return std::nullopt;
    }
    std::optional<Gap> gap;
    if (!m_busyUntil) {
        Gap first = beginGap(work.start);
        take(first, IdleCause::Outside, work.start);
    } else if (work.start > *m_busyUntil) {
        explain(gap.emplace(beginGap(work.start)), work);
    }
    if (gap || !m_busyUntil) m_hadUntimed = false;
    if (!m_busyUntil || work.end >= *m_busyUntil) {
        m_busyUntil = work.end;
        m_wasDisturbed = hasFlag(work.flags, EventFlags::Disturbed);
    }
    m_blocked = {};
    return gap;
}

IdleTime IdleMeter::finish() && {
    Gap last = beginGap(m_range.end);
    take(last, IdleCause::Outside, m_range.end);
    return m_time;
}

}  // namespace lanescope
