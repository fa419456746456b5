#include "core/collectives/last_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/collectives/wording.h"
#include "core/trace/running_call.h"

namespace lanescope::collectives {
namespace {

/// The library can make thousands of calls inside one of its own.
constexpr std::uint64_t kMostEventsRead = 20'000;
constexpr std::size_t kLongestName = 80;

std::optional<PlacedEvent> lastCallOn(const Trace& trace, TrackId thread) {
    const std::uint64_t count = trace.eventCount(thread);
    std::optional<PlacedEvent> last;
    for (const PlacedEvent& event :
         trace.eventsFrom({thread, count - std::min(count, kMostEventsRead)}, kMostEventsRead)) {
        // The compiler's own calls come at the exit, and say nothing of the program.
        if (event.kind != EventKind::Call || trace.text(event.name).starts_with("__")) continue;
        if (!last || event.start >= last->end) last = event;
    }
    return last;
}

std::optional<PlacedEvent> innermostOpenRange(const Trace& trace, const std::vector<TrackId>& markers) {
    std::optional<PlacedEvent> innermost;
    for (const TrackId track : markers) {
        const std::optional<PlacedEvent> last = trace.event({track, trace.eventCount(track) - 1});
        if (!last) continue;
        trace.forEachEvent(track, {last->start, kMaxTime}, [&](const PlacedEvent& event) {
            if (event.has(EventFlags::NeverReturned) && (!innermost || event.start > innermost->start))
                innermost = event;
        });
    }
    return innermost;
}

}  // namespace

ProgramThreads programThreadsOf(const Trace& trace, const Rank& rank) {
    std::set<TrackId> callers;
    for (const Call& call : rank.calls)
        callers.insert(trace.ancestor(call.eventTrack, TrackKind::Thread).value_or(call.eventTrack));
    ProgramThreads found;
    for (std::uint32_t index = 0; const Track& track : trace.tracks()) {
        const TrackId id{index++};
        const bool isOwn = track.kind == TrackKind::Thread && track.parent == rank.process;
        if (callers.contains(id) ||
            (isOwn && (callers.empty() || track.number == trace.track(rank.process).number)))
            found.threads.push_back(id);
        if (track.kind == TrackKind::Markers && !isOneOf(track.name, {"NCCL", "RCCL"}) && track.parent &&
            std::ranges::count(found.threads, *track.parent) > 0)
            found.markers.push_back(id);
    }
    return found;
}

LastWords lastWordsOf(const Trace& trace, const Job& job, std::uint32_t rank) {
    const Rank& it = job.ranks[rank];
    const ProgramThreads program = programThreadsOf(trace, it);
    std::optional<PlacedEvent> last;
    std::optional<RunningCall> running;
    for (const TrackId thread : program.threads) {
        const std::optional<PlacedEvent> call = lastCallOn(trace, thread);
        if (call && (!last || call->start > last->start)) last = call;
        if (!running) running = runningCallOf(trace.track(thread));
    }

    LastWords words{last ? std::optional(last->id) : std::nullopt, "It made no call that was recorded"};
    if (running) {
        words.sentences =
            fmt::format("Its last call is {}, which is still running", elided(running->name, kLongestName));
    } else if (last) {
        words.sentences =
            fmt::format("Its last call was {}{}", elided(trace.text(last->name), kLongestName),
                        last->has(EventFlags::NeverReturned) ? ", which never returned"
                        : last->has(EventFlags::Failed) ? ", which failed with " + trace.resultText(*last)
                                                        : "");
    }
    if (const std::optional<PlacedEvent> range = innermostOpenRange(trace, program.markers))
        words.sentences += fmt::format(", and it ended inside the range '{}'",
                                       elided(trace.text(range->name), kLongestName));
    words.sentences += '.';
    if (it.hasOpenGroup)
        words.sentences += " It never ended its last group, so the calls in that were not submitted.";
    if (!it.calls.empty() && it.calls.back().operation != kNone) {
        const CallRef ref{rank, static_cast<std::uint32_t>(it.calls.size() - 1)};
        words.sentences +=
            fmt::format(" Its last operation was {}, {}.",
                        titleOf(job, job.operations[it.calls.back().operation]), describe(job, ref));
    }
    return words;
}

}  // namespace lanescope::collectives
