#include "core/collectives/clocks.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "core/base/decimal.h"
#include "core/base/progress.h"
#include "core/collectives/call_reader.h"
#include "core/exchange/record.h"
#include "core/trace/job_properties.h"
#include "core/trace/saturating.h"

namespace lanescope::collectives {
namespace {

/// Of each communicator. More would hardly narrow the bounds.
constexpr std::size_t kMostSamples = 1024;
constexpr std::size_t kMostReferences = 1 << 18;
/// Hosts that are tied to the first only through more than this many others stay as they are.
constexpr int kMostHops = 16;
/// PyTorch's groups have the same names in every run, so files that are further apart are of different ones.
constexpr Time kMostExcerptCorrection = 10'000'000'000;

bool bindsClocks(const Call& call) {
    return synchronises(call.kind) && call.count > 0 && call.hasKernelTimes();
}

/// Whether its calls are surely numbered alike on all ranks.
bool isReliable(const Job& job, const Communicator& communicator) {
    const auto memberAt = [&](const Communicator::Seat& seat) -> const Member& {
        return job.ranks[seat.rank].members[seat.member];
    };
    return !communicator.isGuessed &&
           std::ranges::all_of(communicator.seats, [&](const Communicator::Seat& seat) {
               const Rank& rank = job.ranks[seat.rank];
               return memberAt(seat).isNumbered || (!rank.isExcerpt && !rank.isLossy) ||
                      memberAt(seat).collectives == memberAt(communicator.seats.front()).collectives;
           });
}

/// One collective, by clock.
using Meeting = std::map<std::uint32_t, Presence>;

Meeting meetingAt(const Job& job, const Operation& operation) {
    const Call& first = job.call(job.leadOf(operation));
    Meeting meeting;
    for (const CallRef ref : job.callsOf(operation)) {
        const Call& call = job.call(ref);
        if (!bindsClocks(call) || call.kind != first.kind || call.count != first.count) return {};
        Presence& presence = meeting[job.ranks[ref.rank].clock];
        presence = {std::max(presence.begin, call.start), std::min(presence.end, call.end)};
    }
    return meeting;
}

std::vector<std::vector<std::pair<std::uint32_t, Presence>>> sampleMeetings(const Job& job) {
    std::vector<std::vector<const Operation*>> candidates(job.communicators.size());
    for (const Operation& operation : job.operations) {
        if (operation.callCount > 1 && bindsClocks(job.call(job.leadOf(operation))))
            candidates[operation.communicator].push_back(&operation);
    }
    std::vector<std::vector<std::pair<std::uint32_t, Presence>>> meetings;
    for (std::size_t index = 0; index < candidates.size(); ++index) {
        if (!isReliable(job, job.communicators[index])) continue;
        const std::size_t total = candidates[index].size();
        const std::size_t count = std::min(total, kMostSamples);
        for (std::size_t i = 0; i < count; ++i) {
            const Meeting meeting = meetingAt(job, *candidates[index][i * total / count]);
            if (meeting.size() > 1) meetings.emplace_back(meeting.begin(), meeting.end());
        }
    }
    return meetings;
}

/// Returns for each clock whether it is surely another than the rest.
std::vector<bool> listClocks(const Trace& trace, Job& job) {
    std::map<std::string, std::uint32_t> byName;
    std::vector<bool> isDistinct;
    for (Rank& rank : job.ranks) {
        std::string name(hostOf(trace, rank.process));
        const bool hasOwn = !propertyOf(trace, rank.process, property::kDeviceClocks).empty();
        const bool isNamed = !name.empty();
        if (!isNamed) name = propertyOf(trace, rank.process, property::kFile);
        if (hasOwn) name = fmt::format("the GPU of rank {}", rank.number);
        const auto [entry, isNew] = byName.try_emplace(name, job.clocks.size());
        rank.clock = entry->second;
        if (!isNew) continue;
        job.clocks.push_back(
            {name, parseInteger(propertyOf(trace, rank.process, property::kClockCorrection)).value_or(0)});
        isDistinct.push_back(isNamed || hasOwn);
    }
    return isDistinct;
}

Time moved(Time time, const ClockFit& fit) {
    return time == kNoTime ? time : addTimes(time, fit.offsetAt(time));
}

}  // namespace

void alignClocks(const Trace& trace, Job& job) {
    const std::vector<bool> isDistinct = listClocks(trace, job);
    if (job.clocks.empty()) return;
    job.clocks.front().uncertainty = 0;
    if (job.clocks.size() == 1) return;

    const auto meetings = sampleMeetings(job);
    const auto doubtOf = [&](const auto& entry) {
        return job.clocks[entry.first].uncertainty.value_or(kMaxTime);
    };
    for (int hop = 0; hop < kMostHops; ++hop) {
        // By the clock to fit, and then by its reference.
        std::map<std::uint32_t, std::map<std::uint32_t, std::vector<ClockSample>>> samples;
        for (const auto& meeting : meetings) {
            const auto& best = *std::ranges::min_element(meeting, {}, doubtOf);
            if (doubtOf(best) == kMaxTime) continue;
            const ClockFit& fit = job.clocks[best.first].fit;
            const Presence reference{moved(best.second.begin, fit), moved(best.second.end, fit)};
            for (const auto& [clock, presence] : meeting) {
                if (!job.clocks[clock].uncertainty)
                    samples[clock][best.first].push_back({reference, presence});
            }
        }
        if (samples.empty()) break;
        for (auto& [index, byReference] : samples) {
            auto& [reference, list] =
                *std::ranges::max_element(byReference, {}, [](const auto& it) { return it.second.size(); });
            Clock& clock = job.clocks[index];
            clock.samples = list.size();
            const ClockFit& fit = clock.fit = fitClock(std::move(list), !isDistinct[index]);
            clock.correction = addTimes(std::clamp(clock.correction, kMinTime / 2, kMaxTime / 2), fit.offset);
            clock.uncertainty = std::min(
                saturatingAdd(fit.uncertainty, job.clocks[reference].uncertainty.value_or(0)), kMaxTime - 1);
        }
    }
    for (Rank& rank : job.ranks) {
        const ClockFit& fit = job.clocks[rank.clock].fit;
        const bool movesHost = propertyOf(trace, rank.process, property::kDeviceClocks).empty();
        for (Call& call : rank.calls) {
            if (movesHost) call.called = moved(call.called, fit);
            call.start = moved(call.start, fit);
            call.end = std::max(moved(call.end, fit), call.start);
        }
    }
}

Time FileAligner::correctionOf(const std::shared_ptr<const Trace>& trace, Time shift,
                               const Progress& progress) {
    if (!mayHoldCollectives(*trace)) return 0;
    const std::vector<ProcessTracks> processes = tracksByProcess(*trace);
    if (processes.empty() || !propertyOf(*trace, processes.front().process, property::kDeviceClocks).empty())
        return 0;
    const std::string host(hostOf(*trace, processes.front().process));
    if (const auto known = m_corrections.find(host); known != m_corrections.end()) return known->second;

    Time correction = 0;
    if (m_fileCount++ == 0) {
        m_first = trace;
        m_firstShift = shift;
    } else {
        if (m_first) add(*std::exchange(m_first, nullptr), m_firstShift, progress);
        correction = add(*trace, shift, progress);
    }
    if (!host.empty()) m_corrections[host] = correction;
    return correction;
}

Time FileAligner::add(const Trace& trace, Time shift, const Progress& progress) {
    if (trace.launchCount() == 0) return 0;
    const Job job = readJob(trace, progress.withoutReports());
    if (job.ranks.empty()) return 0;
    std::vector<ClockSample> samples;
    std::vector<std::pair<decltype(m_references)::key_type, Reference>> fresh;
    for (const Operation& operation : job.operations) {
        const CallRef ref = job.leadOf(operation);
        const Call& call = job.call(ref);
        const std::uint64_t id = job.communicators[operation.communicator].id;
        const Reference own{
            {addTimes(call.start, shift), addTimes(call.end, shift)}, job.memberOf(ref).rank, call.count};
        if (id == 0 || !bindsClocks(call) || own.presence.begin == kNoTime || own.presence.end == kNoTime)
            continue;
        const auto known = m_references.find({id, operation.number});
        if (known == m_references.end()) {
            if (m_references.size() + fresh.size() < kMostReferences)
                fresh.push_back({{id, operation.number}, own});
        } else if (known->second.rank != own.rank && known->second.count == own.count) {
            samples.push_back({known->second.presence, own.presence});
        }
    }
    const Rank& rank = job.ranks.front();
    Time correction =
        samples.empty() ? 0 : fitClock(std::move(samples), hostOf(trace, rank.process).empty()).offset;
    if (rank.isExcerpt && std::abs(correction) > kMostExcerptCorrection) correction = 0;
    for (auto& [key, reference] : fresh) {
        reference.presence = {addTimes(reference.presence.begin, correction),
                              addTimes(reference.presence.end, correction)};
        m_references.emplace(key, reference);
    }
    return correction;
}

}  // namespace lanescope::collectives
