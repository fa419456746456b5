#include "core/report/timeline.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/debuginfo/names.h"
#include "core/performance/work_tracks.h"

namespace lanescope::report {
namespace {

constexpr int kLeastPixels = 500;

struct Candidate {
    TrackId track;
    TrackId process;
    /// The lower, the more it says.
    int rank;
    std::uint64_t events;
};

int rankOf(const Trace& trace, TrackId track) {
    const auto holds = [&](EventKind kind) { return trace.holds(track, kind); };
    using enum EventKind;
    if (holdsWork(trace, track)) return 0;
    if (holds(Call) || holds(Operator) || holds(Pause)) return 1;
    return holds(Marker) && !trace.ancestor(track, TrackKind::Device) ? 2 : 3;
}

/// The best of each rank and process come before the second best of any, so that streams leave room for
/// threads.
std::vector<Candidate> candidatesOf(const Trace& trace, TimeRange range, std::optional<TrackId> focus) {
    std::vector<Candidate> all;
    for (std::uint32_t number = 0; number < trace.tracks().size(); ++number) {
        const TrackId track{number};
        if (trace.holds(track, EventKind::Sample) || trace.drawList(track, range, 1).empty()) continue;
        all.push_back({track, processOfTrack(trace, track), rankOf(trace, track),
                       trace.countBefore(track, range.end) - trace.countBefore(track, range.begin)});
    }
    if (std::ranges::any_of(all, [](const Candidate& each) { return each.rank < 2; }))
        std::erase_if(all, [](const Candidate& each) { return each.rank == 3; });
    std::ranges::stable_sort(all, std::greater(), &Candidate::events);
    std::map<std::pair<TrackId, int>, std::size_t> given;
    std::map<TrackId, std::size_t> turns;
    for (const Candidate& each : all)
        turns[each.track] = given[{each.process, each.rank}]++ / (each.rank == 0 ? 3 : 1);
    const std::optional<TrackId> process =
        focus ? std::optional(processOfTrack(trace, *focus)) : std::nullopt;
    std::ranges::stable_sort(all, {}, [&](const Candidate& each) {
        return std::tuple(each.track != focus, process && each.process != process, turns[each.track],
                          each.rank);
    });
    return all;
}

class TimelineMaker {
public:
    TimelineMaker(const Trace& trace, TimeRange range, TimelineRoom room)
        : m_trace(trace), m_range(range), m_room(room) {
        m_timeline.range = {range.begin - trace.span().begin, range.end - trace.span().begin};
    }

    /// Nothing if it has too many boxes.
    std::optional<Timeline> make(const std::vector<Candidate>& candidates) && {
        std::map<std::tuple<TrackId, bool, TrackId, int, TrackId>, Timeline::Lane> lanes;
        std::uint32_t rows = 0;
        std::size_t boxes = 0;
        for (const Candidate& each : candidates) {
            if (rows >= m_room.rows) {
                ++m_timeline.omitted;
                continue;
            }
            Timeline::Lane lane = laneOf(each.track, std::min(m_room.rowsOfTrack, m_room.rows - rows));
            rows += lane.rows;
            boxes += lane.boxes.size();
            if (boxes > m_room.boxes && m_room.pixels > kLeastPixels) return std::nullopt;
            const Track& track = m_trace.track(each.track);
            const std::optional<TrackId> device = m_trace.ancestor(each.track, TrackKind::Device);
            lane.title = elided(trackTitle(track), 60);
            lane.group =
                elided(device ? deviceTitle(m_trace, *device) : trackTitle(m_trace.track(each.process)), 100);
            // Markers lie above their thread.
            const TrackId owner = device.value_or(
                track.kind == TrackKind::Markers ? track.parent.value_or(each.track) : each.track);
            lanes[{each.process, !device, owner, -each.rank, each.track}] = std::move(lane);
        }
        for (auto& [place, lane] : lanes) m_timeline.lanes.push_back(std::move(lane));
        return std::move(m_timeline);
    }

private:
    Timeline::Lane laneOf(TrackId track, std::uint32_t mostRows) {
        const std::vector<DrawItem> items = m_trace.drawList(track, m_range, m_room.pixels);
        std::map<std::uint16_t, std::uint32_t> rows;
        for (const DrawItem& item : items) rows[item.row];
        Timeline::Lane lane;
        for (auto& [stored, shown] : rows) shown = lane.rows++;
        lane.rows = std::min(lane.rows, mostRows);
        const Time origin = m_trace.span().begin;
        for (const DrawItem& item : items) {
            // Calls are the innermost, and matter more than the operators that there is no room for.
            const std::uint32_t row = rows[item.row];
            if (row >= lane.rows && item.kind != EventKind::Call && !isDeviceWork(item.kind)) continue;
            lane.boxes.push_back({item.start - origin, item.end - origin, std::min(row, lane.rows - 1),
                                  nameOf(item), item.count});
        }
        std::ranges::stable_sort(lane.boxes, {}, &Timeline::Box::start);
        return lane;
    }

    std::uint32_t nameOf(const DrawItem& item) {
        const auto [found, isNew] = m_names.try_emplace({item.kind, item.name}, m_timeline.names.size());
        if (!isNew) return found->second;
        const std::string_view text = m_trace.text(item.name);
        constexpr Rgb kGrey = 0xc4cad4;
        const Rgb color = seriesRgb(toNumber(item.name));
        // The host's events are paler, so that device work stands out.
        m_timeline.names.push_back(
            {elided(item.kind == EventKind::Kernel ? shortKernelName(text) : std::string(text), 160),
             isDeviceWork(item.kind) ? color : (color >> 1 & 0x7f7f7f) + (kGrey >> 1 & 0x7f7f7f)});
        return found->second;
    }

    const Trace& m_trace;
    TimeRange m_range;
    TimelineRoom m_room;
    Timeline m_timeline;
    std::map<std::pair<EventKind, StringId>, std::uint32_t> m_names;
};

}  // namespace

Timeline timelineOf(const Trace& trace, TimeRange range, TimelineRoom room, std::optional<TrackId> focus) {
    const std::vector<Candidate> candidates = candidatesOf(trace, range, focus);
    for (;; room.pixels /= 4) {
        if (auto timeline = TimelineMaker(trace, range, room).make(candidates)) return std::move(*timeline);
    }
}

}  // namespace lanescope::report
