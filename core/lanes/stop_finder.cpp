#include "core/lanes/stop_finder.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/base/error.h"
#include "core/expression/formatter.h"
#include "core/interpreter/op.h"

namespace lanescope::lanes {

using expression::Value;
using interpreter::LaneMask;
using interpreter::MemoryAccess;
using interpreter::Wave;
using interpreter::WorkGroup;

LaneMask lanesTouching(const MemoryAccess& access, std::uint64_t address, std::uint64_t size) {
    const std::uint64_t window = access.space == MemoryAccess::Space::Global   ? 0
                                 : access.space == MemoryAccess::Space::Shared ? expression::kLocalWindow
                                                                               : expression::kPrivateWindow;
    LaneMask touching = 0;
    for (LaneMask rest = access.lanes; rest != 0; rest &= rest - 1) {
        const std::uint64_t first = window + access.addressOf(std::countr_zero(rest));
        if (first < address + size && address < first + access.size) touching |= rest & -rest;
    }
    return touching;
}

StopFinder::StopFinder(const Debuggee& debuggee, const BreakpointList& breakpoints, bool isBackwards)
    : m_debuggee(debuggee), m_breakpoints(breakpoints), m_isBackwards(isBackwards) {
    for (const Entry& entry : breakpoints.entries()) {
        if (!entry.breakpoint.isEnabled) continue;
        for (const CodePlace& place : entry.breakpoint.places) m_addresses.push_back(place.pc);
        if (!entry.watched) continue;
        Watch& watch = m_watches.emplace_back(Watch{&entry});
        const WaveTable& waves = debuggee.waves();
        const ThreadNumber thread = waves.threadOf(entry.watched->wave);
        if (const Wave* wave = waves.liveWave(thread); wave != nullptr && !entry.watched->address)
            watch.value = valueOf(*entry.watched, waves.groupOf(thread), *wave);
    }
    std::ranges::sort(m_addresses);
}

LaneMask StopFinder::passing(const Entry& entry, const WorkGroup& group, const Wave& wave, LaneMask lanes,
                             std::string& message) const {
    if (entry.breakpoint.thread != 0 &&
        entry.breakpoint.thread != m_debuggee.waves().threadOf({group.id(), wave.index}))
        return 0;
    if (!entry.condition) return lanes;
    const CallFrame frame = m_debuggee.code.innermostFrame(wave);
    for (LaneMask rest = lanes; rest != 0; rest &= rest - 1) {
        try {
            const LaneScope scope(m_debuggee, group, wave, std::countr_zero(rest), frame);
            if (!isTrue(evaluate(*entry.condition, scope), scope)) lanes &= ~(rest & -rest);
        } catch (const Error& error) {
            message = fmt::format("Error in testing condition for breakpoint {}: {}", entry.breakpoint.number,
                                  error.what());
        }
    }
    return lanes;
}

bool StopFinder::checkBreakpoints(const WorkGroup& group, const Wave& wave, Tick tick) {
    if (!std::ranges::binary_search(m_addresses, wave.pc)) return false;
    Hit hit{tick, {group.id(), wave.index}, {.reason = Stop::Reason::Breakpoint}};
    for (const Entry& entry : m_breakpoints.entries()) {
        const Breakpoint& breakpoint = entry.breakpoint;
        if (!breakpoint.isEnabled ||
            std::ranges::find(breakpoint.places, wave.pc, &CodePlace::pc) == breakpoint.places.end())
            continue;
        const LaneMask lanes = passing(entry, group, wave, wave.exec() & usedLanesOf(wave), hit.stop.message);
        if (lanes == 0) continue;
        if (hit.stop.breakpoint != 0) {
            hit.stop.otherHits.emplace(breakpoint.number, lanes);
        } else {
            hit.stop.breakpoint = breakpoint.number;
            hit.stop.hitLanes = lanes;
        }
    }
    if (hit.stop.breakpoint == 0) return false;
    m_hit = std::move(hit);
    return true;
}

std::optional<std::string> StopFinder::valueOf(const Watched& watched, const WorkGroup& group,
                                               const Wave& wave) const {
    for (const CallFrame& frame : m_debuggee.code.framesOf(wave)) {
        if (!watched.frame || frame.calls != watched.frame->calls || frame.level != watched.frame->level)
            continue;
        if (frame.level != 0 && m_debuggee.code.placeOf(wave, frame).function != watched.function) break;
        try {
            const LaneScope scope(m_debuggee, group, wave, watched.lane, frame);
            const Value value = loaded(evaluate(watched.expression, scope), scope);
            if (std::ranges::count(value.missing, true) == 0) return formatValue(value, {}, scope);
        } catch (const Error&) {
            // Optimised code has a value only here and there.
            break;
        }
    }
    return std::nullopt;
}

Value StopFinder::contentOf(const Watched& watched) const {
    return loaded(
        {.type = watched.type, .address = watched.address},
        LaneScope(m_debuggee, *m_group, *m_wave, watched.lane, m_debuggee.code.innermostFrame(*m_wave)));
}

void StopFinder::trigger(const Watch& watch, LaneMask lanes, WatchEvent event) {
    Stop stop{.reason = Stop::Reason::Watchpoint,
              .breakpoint = watch.entry->breakpoint.number,
              .watch = std::move(event)};
    stop.hitLanes =
        stop.watch.hasLeftScope ? lanes : passing(*watch.entry, *m_group, *m_wave, lanes, stop.message);
    if (stop.hitLanes != 0)
        m_hit = {m_tick + (m_isBackwards ? 0 : 1), {m_group->id(), m_wave->index}, std::move(stop)};
}

void StopFinder::checkFrame(Watch& watch) {
    const Watched& watched = watch.entry->watched.value();
    if (!watched.isLocal() || !watched.frame || watched.wave != WaveKey{m_group->id(), m_wave->index}) return;
    const LaneMask lane = LaneMask{1} << watched.lane;
    if (m_wave->callStack.size() < watched.frame->calls) return trigger(watch, lane, {.hasLeftScope = true});
    if (watched.address || m_wave->callStack.size() > watched.frame->calls) return;
    const std::optional<std::string> value = valueOf(watched, *m_group, *m_wave);
    if (!value) return;
    if (watch.value && value != watch.value) trigger(watch, lane, {*watch.value, *value});
    if (!watch.value || !m_isBackwards) watch.value = value;
}

void StopFinder::checkMemory(Watch& watch) {
    if (watch.lanes == 0) return;
    const LaneMask lanes = std::exchange(watch.lanes, 0);
    Value after = contentOf(watch.entry->watched.value());
    const bool hasChanged = after.bytes != watch.before.bytes;
    if (!hasChanged && watch.entry->breakpoint.kind == Breakpoint::Kind::Write) return;
    if (m_isBackwards) std::swap(after, watch.before);
    const LaneScope scope(m_debuggee, *m_group, *m_wave, 0, std::nullopt);
    trigger(watch, lanes,
            {hasChanged ? formatValue(watch.before, {}, scope) : "", formatValue(after, {}, scope)});
}

void StopFinder::beforeInstruction(const WorkGroup& group, const Wave& wave, const interpreter::Op& op) {
    if (op.continuesInstruction) return;
    m_group = &group;
    m_wave = &wave;
    m_tick = m_debuggee.timeline->nowWithin(wave);
    if (!m_isBackwards) return;
    for (Watch& watch : m_watches) checkFrame(watch);
}

void StopFinder::beforeAccess(const MemoryAccess& access) {
    for (Watch& watch : m_watches) {
        const Watched& watched = watch.entry->watched.value();
        const Breakpoint::Kind unwanted =
            access.kind == MemoryAccess::Kind::Load ? Breakpoint::Kind::Write : Breakpoint::Kind::Read;
        if (!watched.address ||
            (access.kind != MemoryAccess::Kind::Atomic && watch.entry->breakpoint.kind == unwanted))
            continue;
        LaneMask lanes = lanesTouching(access, *watched.address, watched.type->size);
        if (access.space != MemoryAccess::Space::Global && m_group->id() != watched.wave.group) lanes = 0;
        if (access.space == MemoryAccess::Space::Private)
            lanes &= m_wave->index == watched.wave.index ? LaneMask{1} << watched.lane : 0;
        if (lanes != 0 && watch.lanes == 0) watch.before = contentOf(watched);
        watch.lanes |= lanes;
    }
}

void StopFinder::afterInstruction() {
    // It is also called between the halves of a dual-issue instruction.
    if (m_debuggee.timeline->nowWithin(*m_wave) == m_tick) return;
    for (Watch& watch : m_watches) {
        checkMemory(watch);
        if (!m_isBackwards && m_wave->status != interpreter::WaveStatus::Ended) checkFrame(watch);
    }
}

}  // namespace lanescope::lanes
