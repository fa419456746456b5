// Puts a Job together from its processes.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/base/ordered_work.h"
#include "core/base/parse_number.h"
#include "core/base/progress.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/collectives/clocks.h"
#include "core/collectives/communicator_matcher.h"
#include "core/collectives/operation_matcher.h"
#include "core/collectives/wording.h"
#include "core/trace/job_properties.h"
#include "core/trace/running_call.h"

namespace lanescope::collectives {
namespace {

constexpr std::uint64_t kMostCalls = INT32_MAX;
constexpr std::size_t kMostGapsNamed = 5;

std::optional<std::uint32_t> numberAmong(const Trace& trace, TrackId process, const char* key) {
    const auto number = parseNumber<std::uint32_t>(propertyOf(trace, process, key));
    return number < INT32_MAX ? number : std::nullopt;
}

/// The processes of an unfinished capture that are inside a call to the library, which is no event yet.
std::map<TrackId, std::string_view> processesInsideCalls(const Trace& trace) {
    std::map<TrackId, std::string_view> processes;
    for (const Track& track : trace.tracks()) {
        const std::optional<RunningCall> call = runningCallOf(track);
        if (call && track.parent && functionCalled(call->name)) processes.emplace(*track.parent, call->name);
    }
    return processes;
}

void describeSource(const Trace& trace, Rank& rank) {
    const Properties& own = trace.track(rank.process).properties;
    rank.isLossy =
        own.contains(property::kFile) ? own.contains(property::kLostRecords) : !trace.info().losses.empty();
    rank.isExcerpt = contains(propertyOf(trace, rank.process, property::kFormat), "PyTorch");
    const std::optional<PlacedEvent> pause = trace.event({rank.process, trace.eventCount(rank.process) - 1});
    const Time last = rank.calls.empty() ? kMinTime : rank.calls.back().called;
    rank.endsUnseen =
        (pause && pause->kind == EventKind::Pause && pause->end >= last) || trace.pausedSince(rank.process) ||
        std::ranges::any_of(trace.info().excluded,
                            [](const auto& it) { return functionCalled(it.first).has_value(); });
}

class JobReader {
public:
    explicit JobReader(const Trace& trace) : m_trace(trace) {}

    Job read(const Progress& progress) {
        readProcesses(progress.part(0, 0.85));
        countBareCalls();
        m_job.communicators = matchCommunicators(m_trace, m_drafts);
        if (!m_drafts.empty()) numberRanks();
        matchOperations(m_job, adoptRanks(), progress.part(0.85, 0.95));
        for (Communicator& communicator : m_job.communicators) {
            communicator.isWorld =
                communicator.size == m_job.size && !communicator.hasMadeUpRanks &&
                std::ranges::all_of(communicator.seats, [&](const Communicator::Seat& seat) {
                    return std::cmp_equal(m_job.ranks[seat.rank].number, seat.number);
                });
        }
        alignClocks(m_trace, m_job);
        sortOperations(m_job);
        addCaveats();
        progress.reach(1.0);
        return std::move(m_job);
    }

private:
    void readProcesses(const Progress& progress) {
        const CallReader reader(m_trace);
        const std::vector<ProcessTracks> processes = tracksByProcess(m_trace);
        runInOrder<ProcessDraft>(
            processes.size(), [] { return std::make_unique<ProcessDraft>(); },
            [&](std::size_t index, ProcessDraft& draft) {
                draft = readProcess(m_trace, reader, processes[index], progress.stop());
            },
            [&](std::size_t index, ProcessDraft& draft) {
                progress.reach(index, processes.size());
                m_job.callCount += draft.callCount;
                if (m_job.callCount > kMostCalls)
                    throw Error(
                        "The job has over two billion collective calls; open fewer ranks, or a shorter run.");
                m_unplaced += draft.unplaced;
                const bool isOfLog =
                    !propertyOf(m_trace, processes[index].process, property::kDeviceClocks).empty();
                if (draft.callCount == 0 && draft.hasLibraryKernels && !isOfLog) {
                    ++m_unseen;
                } else if (draft.ranks.empty() && draft.callCount == 0) {
                    m_bystanders.push_back(processes[index].process);
                }
                std::ranges::move(draft.ranks, std::back_inserter(m_drafts));
                return true;
            });
    }

    /// rocprofv3 lists RCCL's calls by their names alone.
    void countBareCalls() {
        for (const NameTotals& totals : m_trace.totals().byName) {
            if (totals.kind != EventKind::Other ||
                !isOperation(functionCalled(m_trace.text(totals.name)).value_or(Function::Other)))
                continue;
            m_job.callCount += totals.count;
            m_unplaced += totals.count;
        }
    }

    /// False unless the launcher has given each a number of its own.
    bool numberByLauncher() {
        std::set<std::uint32_t> taken;
        for (RankDraft& draft : m_drafts) {
            const auto number = numberAmong(m_trace, draft.rank.process, property::kRank);
            if (!number || !taken.insert(*number).second) return false;
            draft.rank.number = *number;
        }
        for (const RankDraft& draft : m_drafts)
            m_job.size = std::max(m_job.size,
                                  numberAmong(m_trace, draft.rank.process, property::kWorldSize).value_or(0));
        return true;
    }

    void numberByLargestCommunicator() {
        for (RankDraft& draft : m_drafts) draft.rank.number = kNone;
        std::uint32_t next = m_job.communicators.front().size;
        for (const Communicator::Seat& seat : m_job.communicators.front().seats) {
            std::uint32_t& number = m_drafts[seat.rank].rank.number;
            number = std::min(number, static_cast<std::uint32_t>(seat.number));
        }
        for (RankDraft& draft : m_drafts) {
            if (draft.rank.number == kNone) draft.rank.number = next++;
        }
    }

    void numberRanks() {
        if (!numberByLauncher()) return numberByLargestCommunicator();
        // A process that never turned to the library may be the one that all wait for.
        std::set<std::uint32_t> taken;
        for (const RankDraft& draft : m_drafts) taken.insert(draft.rank.number);
        for (const TrackId process : m_bystanders) {
            const auto number = numberAmong(m_trace, process, property::kRank);
            if (number && taken.insert(*number).second)
                m_drafts.push_back({{.number = *number, .process = process}});
        }
    }

    /// Moves them into the job, by number. Returns the numbers of their calls.
    std::vector<std::vector<std::uint32_t>> adoptRanks() {
        std::vector<std::pair<std::uint32_t, std::uint32_t>> order;
        order.reserve(m_drafts.size());
        for (std::uint32_t index = 0; const RankDraft& draft : m_drafts)
            order.emplace_back(draft.rank.number, index++);
        std::ranges::sort(order);
        const auto insideCalls = processesInsideCalls(m_trace);
        std::vector<std::uint32_t> moves(order.size());
        std::vector<std::vector<std::uint32_t>> numbers;
        for (const auto& [number, index] : order) {
            moves[index] = static_cast<std::uint32_t>(m_job.ranks.size());
            Rank& rank = m_job.ranks.emplace_back(std::move(m_drafts[index].rank));
            numbers.push_back(std::move(m_drafts[index].numbers));
            describeSource(m_trace, rank);
            rank.endsUnseen = rank.endsUnseen || insideCalls.contains(rank.process);
            m_job.size = std::max(m_job.size, number + 1);
        }
        for (Communicator& communicator : m_job.communicators) {
            m_job.size = std::max(m_job.size, communicator.size);
            for (Communicator::Seat& seat : communicator.seats) seat.rank = moves[seat.rank];
        }
        return numbers;
    }

    void addGaps() {
        std::vector<std::uint32_t> present;
        present.reserve(m_job.ranks.size());
        for (const Rank& rank : m_job.ranks) present.push_back(rank.number);
        if (present.size() < m_job.size) {
            return say("There is no data for {}, of {}. Times and findings cover the others only.",
                       ranksOtherThan(present, m_job.size), formatCount(m_job.size));
        }
        std::size_t named = 0;
        for (std::uint32_t index = 0; index < m_job.communicators.size(); ++index) {
            const Communicator& it = m_job.communicators[index];
            if (it.seats.size() < it.size && !it.isWorld && named++ < kMostGapsNamed)
                say("There is no data for {} of the {} ranks of {}.", it.size - it.seats.size(), it.size,
                    titleOf(m_job, index));
        }
    }

    /// It is all that an unfinished capture tells of a job that hangs while it makes its first communicator.
    void addRunningCalls() {
        std::map<std::string_view, std::vector<std::uint32_t>> ranks;
        for (const auto& [process, name] : processesInsideCalls(m_trace)) {
            if (const auto number = numberAmong(m_trace, process, property::kRank))
                ranks[name].push_back(*number);
        }
        for (auto& [name, numbers] : ranks) {
            std::ranges::sort(numbers);
            say("The capture is unfinished, with {} inside {}.", listRanks(numbers), elided(name, 64));
        }
    }

    void addCaveats() {
        addGaps();
        addRunningCalls();
        if (m_unseen > 0) {
            say("{} ran kernels of NCCL or RCCL, but no call to it was traced, so the ranks cannot be lined "
                "up. Record "
                "with Lanescope; if the library is linked statically, open its log (NCCL_DEBUG=INFO "
                "NCCL_DEBUG_SUBSYS=INIT,COLL).",
                formatCount(m_unseen, "process", "processes"));
        }
        if (m_unplaced > 0)
            say("{} could not be matched, for want of a communicator or a known operation.",
                formatCount(m_unplaced, "call"));
        if (const auto count = std::ranges::count(m_job.communicators, true, &Communicator::isGuessed))
            say("For {}, the files do not say which ranks belong together, so that is a guess.",
                formatCount(count, "communicator"));
        if (const auto count = std::ranges::count(m_job.communicators, true, &Communicator::hasMadeUpRanks)) {
            say("For {}, the log does not say which process is which rank, so the numbers are made up, and "
                "sends are "
                "not matched. Add INIT to NCCL_DEBUG_SUBSYS, and %h.%p to NCCL_DEBUG_FILE.",
                formatCount(count, "communicator"));
        }
        if (const auto count = std::ranges::count(m_job.ranks, true, &Rank::isLossy))
            say("Records of {} are lost, so calls may be matched wrongly.", formatCount(count, "rank"));
    }

    template <typename... Arguments>
    void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        m_job.caveats.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
    }

    const Trace& m_trace;
    Job m_job;
    std::vector<RankDraft> m_drafts;
    std::vector<TrackId> m_bystanders;
    std::uint64_t m_unplaced = 0;
    /// Processes that have the library's kernels, and none of its calls.
    std::uint64_t m_unseen = 0;
};

}  // namespace

Job readJob(const Trace& trace, const Progress& progress) {
    return mayHoldCollectives(trace) ? JobReader(trace).read(progress) : Job();
}

}  // namespace lanescope::collectives
