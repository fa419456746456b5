// What a rank was doing between the arrival of the others and its own.

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/collectives/last_words.h"
#include "core/collectives/study_parts.h"
#include "core/debuginfo/names.h"
#include "core/performance/name_meanings.h"
#include "core/trace/job_properties.h"
#include "core/trace/saturating.h"

namespace lanescope::collectives {
namespace {

constexpr std::size_t kMostCauses = 3;
constexpr std::size_t kLongestName = 60;

using Cause = std::pair<LateCause::Kind, StringId>;

Time overlapOf(const Event& event, TimeRange range) {
    return range.clippedTo({event.start, event.end}).length();
}

/// The work that took longest, if the device was busy for most of the time.
std::optional<Cause> causeOnDevice(const Trace& trace, const std::vector<TrackId>& streams, TimeRange range) {
    std::map<std::pair<EventKind, StringId>, Time> times;
    Time total = 0;
    for (const TrackId stream : streams) {
        trace.forEachEvent(stream, range, [&](const PlacedEvent& event) {
            addTo(times[{event.kind, event.name}], overlapOf(event, range));
            addTo(total, overlapOf(event, range));
        });
    }
    if (times.empty() || total < range.length() / 2) return std::nullopt;
    const auto [kind, name] =
        std::ranges::max_element(times, {}, [](const auto& it) { return it.second; })->first;
    if (classOfWork(kind, trace.text(name)) == WorkClass::Communication)
        return Cause(LateCause::Kind::EarlierCollective, StringId::Empty);
    return Cause(LateCause::Kind::DeviceWork, name);
}

/// The innermost call, operator or range that covers most of the time, alone or with its namesakes.
Cause causeOnHost(const Trace& trace, const ProgramThreads& program, TimeRange range) {
    struct Cover {
        Time time = 0;
        Time longest = 0;
    };
    std::map<std::pair<EventKind, StringId>, Cover> covers;
    for (const std::vector<TrackId>* tracks : {&program.threads, &program.markers}) {
        for (const TrackId track : *tracks) {
            trace.forEachEvent(track, range, [&](const PlacedEvent& event) {
                Cover& cover = covers[{event.kind, event.name}];
                addTo(cover.time, overlapOf(event, range));
                cover.longest = std::max(cover.longest, event.duration());
            });
        }
    }
    std::erase_if(covers, [&](const auto& it) { return it.second.time <= range.length() / 2; });
    if (covers.empty()) return {LateCause::Kind::HostCode, StringId::Empty};
    const auto [kind, name] =
        std::ranges::min_element(covers, {}, [](const auto& it) { return it.second.longest; })->first;
    return {kind == EventKind::Call       ? LateCause::Kind::Call
            : kind == EventKind::Operator ? LateCause::Kind::Operator
                                          : LateCause::Kind::Range,
            name};
}

}  // namespace

std::string toText(const LateCause& cause) {
    switch (cause.kind) {
    case LateCause::Kind::DeviceWork: return "running " + cause.name;
    case LateCause::Kind::EarlierCollective: return "in an earlier collective";
    case LateCause::Kind::Call: return "in the call " + cause.name;
    case LateCause::Kind::Operator: return "in the operator " + cause.name;
    case LateCause::Kind::Range: return "on the host, in the range '" + cause.name + "'";
    default: return "on the host, outside any call or range";
    }
}

std::vector<LateCause> findLateCauses(const Trace& trace, const Job& job, const Study& study,
                                      const ProcessTracks& process, std::span<const CallRef> calls) {
    const Rank& rank = job.ranks[calls.front().rank];
    // A log shows nothing but the library's calls.
    if (process.streams.empty() || !propertyOf(trace, rank.process, property::kDeviceClocks).empty())
        return {};
    const ProgramThreads program = programThreadsOf(trace, rank);
    const std::vector<TrackId> streams = process.streamsOf(rank.device);
    std::map<Cause, double> weights;
    double total = 0;
    for (const CallRef ref : calls) {
        const Call& call = job.call(ref);
        const OperationTime& time = study.operations[call.operation];
        const Time shift = job.clocks[rank.clock].fit.offsetAt(time.typical);
        const TimeRange range{time.typical - shift, time.arrivalOf(call) - shift};
        const std::optional<Cause> onDevice = causeOnDevice(trace, streams, range);
        weights[onDevice ? *onDevice : causeOnHost(trace, program, range)] +=
            static_cast<double>(range.length());
        total += static_cast<double>(range.length());
    }
    std::vector<LateCause> causes;
    for (const auto& [cause, weight] : weights) {
        const std::string_view name = trace.text(cause.second);
        causes.push_back(
            {cause.first,
             elided(cause.first == LateCause::Kind::DeviceWork ? shortKernelName(name) : name, kLongestName),
             weight / total});
    }
    std::ranges::stable_sort(causes, std::greater(), &LateCause::share);
    causes.resize(std::min(causes.size(), kMostCauses));
    return causes;
}

}  // namespace lanescope::collectives
