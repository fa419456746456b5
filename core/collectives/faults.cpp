#include "core/collectives/faults.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"
#include "core/collectives/fault_search.h"
#include "core/collectives/process_tracks.h"

namespace lanescope::collectives {
namespace {

constexpr std::size_t kMostFaults = 200;

std::string_view findDoubt(const Job& job, const Communicator& communicator) {
    if (communicator.isGuessed)
        return "The files do not say which ranks belong together, so this may be no fault.";
    const Communicator::Seat& first = communicator.seats.front();
    for (const Communicator::Seat& seat : communicator.seats) {
        const Rank& rank = job.ranks[seat.rank];
        const Member& member = rank.members[seat.member];
        if (rank.isLossy) return "Records were lost, which may be the cause.";
        if (rank.isExcerpt && !member.isNumbered &&
            member.collectives != job.ranks[first.rank].members[first.member].collectives)
            return "The ranks were profiled for different stretches, which may be the cause.";
    }
    return {};
}

}  // namespace

FaultSearch::FaultSearch(const Trace& searched, const Job& ofJob, const Progress& progress)
    : trace(searched),
      job(ofJob),
      collectives(ofJob.communicators.size()),
      m_progress(progress.withoutReports()) {
    for (std::uint32_t index = 0; index < job.operations.size(); ++index) {
        const Operation& operation = job.operations[index];
        if (!isTransfer(job.call(job.leadOf(operation)).kind))
            collectives[operation.communicator].push_back(index);
    }
    for (std::vector<std::uint32_t>& list : collectives)
        std::ranges::sort(list, {}, [&](std::uint32_t index) { return job.operations[index].number; });
    for (const Communicator& communicator : job.communicators)
        m_doubts.push_back(findDoubt(job, communicator));
}

bool FaultSearch::hasRoom() {
    if (faults.list.size() < kMostFaults) return true;
    ++m_leftOut;
    return false;
}

std::size_t FaultSearch::add(Fault fault, std::string_view doubt) {
    if (!doubt.empty()) {
        fault.isNote = true;
        fault.message += fmt::format(" {}", doubt);
    }
    faults.list.push_back(std::move(fault));
    return faults.list.size() - 1;
}

std::string FaultSearch::introduce(std::uint32_t rank) const {
    const Rank& it = job.ranks[rank];
    const std::int64_t process = trace.track(it.process).number;
    const std::string_view host = hostOf(trace, it.process);
    if (process <= 0) return fmt::format("Rank {}", it.number);
    return fmt::format("Rank {} (process {}{}{})", it.number, process, host.empty() ? "" : " on ",
                       elided(host, 64));
}

Faults FaultSearch::finish() {
    if (m_leftOut > 0)
        faults.unchecked.push_back(
            fmt::format("{} among collectives are not listed.", formatCount(m_leftOut, "further fault")));
    std::ranges::stable_sort(faults.list, {},
                             [](const Fault& it) { return std::pair(it.isNote, it.operation); });
    return std::move(faults);
}

Faults findFaults(const Trace& trace, const Job& job, const Progress& progress) {
    FaultSearch search(trace, job, progress);
    findDisagreements(search);
    progress.reach(0.4);
    findAbsences(search);
    progress.reach(0.5);
    findDeadlock(search);
    progress.reach(1.0);
    return search.finish();
}

}  // namespace lanescope::collectives
