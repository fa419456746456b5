#include "core/import/slice_pairer.h"

#include <tuple>

#include "core/import/assembler.h"

namespace lanescope::import {
namespace {

void addThoseItLacks(Fields& fields, const Fields& others) {
    if (others.empty()) return;
    std::vector<std::string> own;
    own.reserve(fields.size());
    for (const FieldValue& field : fields) own.emplace_back(field.name);
    std::ranges::sort(own);
    for (const FieldValue& field : others) {
        if (!std::ranges::binary_search(own, field.name, std::less())) fields.add(field);
    }
}

}  // namespace

/// At one time, slices end before others begin, unless they also began then.
bool SlicePairer::Mark::operator<(const Mark& other) const {
    return std::tie(lane, time, type, other.likelyEnd, sequence) <
           std::tie(other.lane, other.time, other.type, likelyEnd, other.sequence);
}

SlicePairer::Lane& SlicePairer::advance(std::uint64_t lane, Time time) {
    // Async slices have a lane each. What is known of a lane only settles ties, so that of other times can
    // go.
    constexpr std::size_t kMostLanesKept = 1 << 14;
    if (m_lanes.size() >= m_lanesKept + kMostLanesKept) {
        for (auto& [number, old] : m_lanes) {
            if (old.time != time) release(old);
        }
        std::erase_if(m_lanes, [&](const auto& entry) { return entry.second.time != time; });
        m_lanesKept = 2 * m_lanes.size();
    }
    Lane& state = m_lanes[lane];
    if (std::exchange(state.time, time) != time) state.openAtTime = 0;
    m_latest = std::max(m_latest, time);
    return state;
}

void SlicePairer::release(Lane& lane) {
    if (lane.heldBegin) m_marks.add(*std::exchange(lane.heldBegin, std::nullopt), lane.heldFields);
    lane.heldFields.clear();
}

void SlicePairer::add(const Mark& mark, FieldSpan fields) {
    m_packed.clear();
    packFields(fields, m_packed);
    m_marks.add(mark, m_packed);
}

void SlicePairer::begin(std::uint64_t lane, Time time, FieldSpan fields) {
    Lane& state = advance(lane, time);
    release(state);
    ++state.openAtTime;
    state.heldBegin = Mark{lane, Type::Begin, time, kMaxTime, m_sequence++};
    packFields(fields, state.heldFields);
}

void SlicePairer::end(std::uint64_t lane, Time time, FieldSpan fields) {
    Lane& state = advance(lane, time);
    if (state.heldBegin && state.heldBegin->time <= time) state.heldBegin->likelyEnd = time;
    release(state);
    const bool isEmpty = state.openAtTime > 0;
    state.openAtTime -= isEmpty ? 1 : 0;
    add({lane, isEmpty ? Type::EndOfEmpty : Type::End, time, 0, m_sequence++}, fields);
}

void SlicePairer::instant(std::uint64_t lane, Time time, FieldSpan fields) {
    m_latest = std::max(m_latest, time);
    add({lane, Type::Instant, time, 0, m_sequence++}, fields);
}

void SlicePairer::finish(Assembler& assembler, const Progress& progress,
                         const std::function<void(const Slice&)>& visit) {
    constexpr std::uint64_t kMarksPerReport = 1 << 14;
    for (auto& [number, lane] : m_lanes) release(lane);
    m_lanes.clear();
    const Time latest = assembler.eventCount() > 0 ? std::max(m_latest, assembler.latestTime()) : m_latest;

    std::vector<std::pair<Mark, std::string>> open;
    Fields fields;
    Fields ofEnd;
    const auto close = [&](std::optional<Time> end, std::string_view packedEnd) {
        fields.clear();
        ofEnd.clear();
        unpackFields(open.back().second, fields);
        unpackFields(packedEnd, ofEnd);
        addThoseItLacks(fields, ofEnd);
        visit({open.back().first.lane, open.back().first.time, end.value_or(latest), !end, fields});
        open.pop_back();
    };
    for (std::uint64_t done = 0; m_marks.next(); ++done) {
        if (done % kMarksPerReport == 0) progress.reach(done, m_marks.size());
        const Mark& mark = m_marks.record();
        while (!open.empty() && open.back().first.lane != mark.lane) close(std::nullopt, {});
        if (mark.type == Type::Begin || mark.type == Type::Instant) {
            open.emplace_back(mark, m_marks.attached());
            if (mark.type == Type::Instant) close(mark.time, {});
        } else if (open.empty()) {
            assembler.skip("for the end of a slice that never began");
        } else {
            close(mark.time, m_marks.attached());
        }
    }
    while (!open.empty()) close(std::nullopt, {});
}

}  // namespace lanescope::import
