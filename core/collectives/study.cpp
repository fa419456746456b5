#include "core/collectives/study.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "core/base/ordered_work.h"
#include "core/base/progress.h"
#include "core/collectives/study_parts.h"
#include "core/trace/saturating.h"

namespace lanescope::collectives {
namespace {

/// Launches on idle devices differ by about this much.
constexpr Time kLeastLateness = 10'000;
constexpr std::size_t kMostRanksExplained = 16;
constexpr std::size_t kMostDelaysExplained = 64;

/// `arrivals` is kept only for its memory.
OperationTime timeOf(const Job& job, const Operation& operation, std::vector<Time>& arrivals) {
    const std::span<const CallRef> calls = job.callsOf(operation);
    OperationTime time;
    if (std::ranges::all_of(calls, [&](CallRef ref) { return job.call(ref).hasKernelTimes(); })) {
        for (const CallRef ref : calls) time.end = std::max(time.end, job.call(ref).end);
    }
    arrivals.clear();
    for (const CallRef ref : calls) arrivals.push_back(time.arrivalOf(job.call(ref)));
    const auto [earliest, last] = std::ranges::minmax_element(arrivals);
    if (*earliest == kNoTime) return {};
    time.first = *earliest;
    time.last = *last;
    time.lastRank = calls[static_cast<std::size_t>(last - arrivals.begin())].rank;
    const auto median = arrivals.begin() + (std::ssize(arrivals) - 1) / 2;
    std::ranges::nth_element(arrivals, median);
    time.typical = *median;
    for (const CallRef ref : calls) {
        const Time waiting = time.waitingOf(job.call(ref));
        addTo(time.waiting, waiting);
        time.longestWait = std::max(time.longestWait, waiting);
    }
    time.waiting /= std::ssize(calls);
    const std::uint32_t first = job.ranks[calls.front().rank].clock;
    for (const CallRef ref : calls) {
        const std::uint32_t own = job.ranks[ref.rank].clock;
        if (own != first)
            time.doubt = std::max({time.doubt, job.clocks[own].uncertainty.value_or(0),
                                   job.clocks[first].uncertainty.value_or(0)});
    }
    return time;
}

/// By how much it held the operation up. 0 unless that is more than noise, and about as much as any rank did.
Time delayBy(const OperationTime& time, const Call& call) {
    const Time lateness = time.latenessOf(call);
    // The root of a small broadcast does not wait for anyone.
    const Time delay = time.hasKernels() ? std::min(lateness, time.longestWait) : lateness;
    const Time noise = std::max({kLeastLateness, time.transfer() / 10, time.doubt});
    return delay > noise && lateness >= (time.last - time.typical) / 2 ? delay : 0;
}

/// Returns the calls at which it was latest.
std::vector<CallRef> sumUp(const Job& job, std::uint32_t index, Study& study) {
    const Rank& rank = job.ranks[index];
    RankTime& sums = study.ranks[index];
    std::vector<std::pair<Time, std::uint32_t>> delays;
    for (std::uint32_t next = 0; next < rank.calls.size();) {
        std::pair<Time, std::uint32_t> delay{0, 0};
        std::optional<Time> waiting;
        Time duration = 0;
        for (const Call& call : batchAt(rank, next)) {
            const std::uint32_t place = next++;
            if (call.operation == kNone) continue;
            const OperationTime& time = study.operations[call.operation];
            // Hosts run ahead of their devices, so the two kinds of arrival must not be mixed.
            if (!time.isInRange || !time.hasArrivals() || time.hasKernels() != study.hasKernels) continue;
            delay = std::max(delay, {delayBy(time, call), place});
            waiting = std::max(waiting.value_or(0), time.waitingOf(call));
            duration = time.waitingOf(call) + time.transferOf(call);
        }
        if (!waiting) continue;
        ++sums.arrivals;
        addTo(sums.waiting, *waiting);
        addTo(sums.transfer, std::max<Time>(duration - *waiting, 0));
        addTo(sums.delay, delay.first);
        if (delay.first > 0) delays.push_back(delay);
    }
    sums.timesLate = delays.size();
    const auto kept =
        delays.begin() + static_cast<std::ptrdiff_t>(std::min(delays.size(), kMostDelaysExplained));
    std::ranges::partial_sort(delays, kept, std::greater());
    std::vector<CallRef> latest;
    for (auto delay = delays.begin(); delay != kept; ++delay) latest.push_back({index, delay->second});
    if (!latest.empty()) sums.worst = latest.front();
    return latest;
}

/// A straggler is late again and again, far more than the usual rank, at a cost that matters, and not because
/// it was waiting for another.
void findStragglers(Study& study) {
    constexpr std::uint64_t kLeastTimes = 3;
    constexpr Time kTimesTheUsual = 3;
    constexpr Time kPartOfTheRun = 50;
    std::vector<Time> delays;
    for (const RankTime& rank : study.ranks) {
        if (rank.arrivals > 0) delays.push_back(rank.delay);
    }
    if (delays.size() < 2) return;
    const auto median = delays.begin() + (std::ssize(delays) - 1) / 2;
    std::ranges::nth_element(delays, median);
    TimeRange run{kMaxTime, kMinTime};
    for (const OperationTime& time : study.operations) {
        if (time.isInRange && time.hasArrivals())
            run = {std::min(run.begin, time.first), std::max({run.end, time.last, time.end})};
    }
    for (RankTime& rank : study.ranks) {
        rank.isStraggler =
            rank.timesLate >= kLeastTimes && rank.delay / kTimesTheUsual >= *median &&
            rank.delay >= run.length() / kPartOfTheRun &&
            (rank.causes.empty() || rank.causes.front().kind != LateCause::Kind::EarlierCollective);
    }
}

void shareGroups(const Job& job, Study& study) {
    for (std::uint32_t index = 0; index < job.ranks.size(); ++index) {
        const Rank& rank = job.ranks[index];
        for (std::size_t next = 0; next < rank.calls.size();) {
            const std::span<const Call> batch = batchAt(rank, next);
            next += batch.size();
            if (batch.size() == 1) continue;
            const auto sizeOf = [&](const Call& call) {
                return job.communicators[rank.members[call.member].communicator].size;
            };
            BatchBytes bytes;
            for (const Call& call : batch) bytes.add(call, sizeOf(call));
            for (const Call& call : batch) {
                if (call.operation != kNone && study.operations[call.operation].lastRank == index)
                    study.operations[call.operation].share =
                        static_cast<float>(bytes.shareOf(call, sizeOf(call)));
            }
        }
    }
}

std::vector<BandwidthClass> classify(const Job& job, const Study& study) {
    std::map<std::tuple<Kind, std::uint32_t, int>, BandwidthClass> classes;
    for (std::uint32_t index = 0; index < job.operations.size(); ++index) {
        const std::optional<Rates> rates =
            study.operations[index].isInRange ? ratesOf(job, study, index) : std::nullopt;
        if (!rates) continue;
        const Call& call = job.call(job.leadOf(job.operations[index]));
        const Kind kind = isTransfer(call.kind) ? Kind::Send : call.kind;
        const std::uint32_t ranks =
            isTransfer(kind) ? 2 : job.communicators[job.operations[index].communicator].size;
        BandwidthClass& it = classes
                                 .try_emplace({kind, ranks, std::ilogb(rates->bytes)},
                                              BandwidthClass{.kind = kind, .ranks = ranks, .example = index})
                                 .first->second;
        ++it.count;
        it.bytes += rates->bytes;
        it.seconds += rates->seconds;
        it.best = std::max(it.best, rates->bytes / rates->seconds);
    }
    std::vector<BandwidthClass> list;
    list.reserve(classes.size());
    for (const auto& [key, it] : classes) list.push_back(it);
    return list;
}

}  // namespace

std::optional<Rates> ratesOf(const Job& job, const Study& study, std::uint32_t operation) {
    const OperationTime& time = study.operations[operation];
    const Operation& it = job.operations[operation];
    const Rates rates{static_cast<double>(bytesOf(job, it)),
                      static_cast<double>(time.transfer()) * time.share / 1e9};
    return rates.seconds > 0 && rates.bytes > 0 && job.call(job.leadOf(it)).type != DataType::Unknown
               ? std::optional(rates)
               : std::nullopt;
}

Study studyJob(const Trace& trace, const Job& job, TimeRange range, const Progress& progress) {
    Study study{.ranks = std::vector<RankTime>(job.ranks.size())};
    study.operations.reserve(job.operations.size());
    std::vector<Time> arrivals;
    for (const Operation& operation : job.operations) {
        if (study.operations.size() % 256 == 0)
            progress.part(0, 0.3).reach(study.operations.size(), job.operations.size());
        OperationTime& time = study.operations.emplace_back(timeOf(job, operation, arrivals));
        time.isInRange = !time.hasArrivals() || range.overlaps(time.first, time.first);
        study.hasArrivals = study.hasArrivals || (time.isInRange && time.hasArrivals());
        study.hasKernels = study.hasKernels || (time.isInRange && time.hasKernels());
    }
    shareGroups(job, study);

    std::map<TrackId, ProcessTracks> processes;
    if (!job.ranks.empty()) {
        for (ProcessTracks& process : tracksByProcess(trace))
            processes.emplace(process.process, std::move(process));
    }
    std::vector<std::vector<CallRef>> latest(job.ranks.size());
    std::vector<std::function<void()>> tasks;
    tasks.reserve(job.ranks.size());
    for (std::uint32_t rank = 0; rank < job.ranks.size(); ++rank) {
        tasks.emplace_back([&, rank] {
            progress.withoutReports().reach(0.0);
            latest[rank] = sumUp(job, rank, study);
            measureOverlap(trace, job, processes.at(job.ranks[rank].process), rank, study, progress.stop());
        });
    }
    runTogether(tasks);
    progress.reach(0.8);

    for (std::uint32_t rank = 0; rank < job.ranks.size(); ++rank) {
        if (study.ranks[rank].timesLate > 0) study.lateRanks.push_back(rank);
    }
    std::ranges::stable_sort(study.lateRanks, std::greater(),
                             [&](std::uint32_t rank) { return study.ranks[rank].delay; });
    for (const std::uint32_t rank :
         std::span(study.lateRanks).first(std::min(study.lateRanks.size(), kMostRanksExplained)))
        study.ranks[rank].causes =
            findLateCauses(trace, job, study, processes.at(job.ranks[rank].process), latest[rank]);
    findStragglers(study);
    study.bandwidth = classify(job, study);
    study.traffic = measureTraffic(trace, job, study);
    progress.reach(1.0);
    return study;
}

}  // namespace lanescope::collectives
