// The sentences on a job's collectives.

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/collectives/wording.h"
#include "core/report/collectives.h"

namespace lanescope::report {
namespace {

using namespace collectives;

constexpr std::size_t kMostStragglers = 4;
constexpr double kLeastCauseShare = 0.1;

}  // namespace

std::string describeJob(const JobReport& report) {
    const Job& job = report.job;
    std::string text =
        fmt::format("{} on {} made {}, which are {}.", formatCount(job.ranks.size(), "rank"),
                    formatCount(job.communicators.size(), "communicator"), formatCount(job.callCount, "call"),
                    formatCount(job.operations.size(), "operation"));
    double waiting = 0;
    double transfer = 0;
    double communicating = 0;
    double overlapped = 0;
    for (const RankTime& rank : report.study.ranks) {
        waiting += static_cast<double>(rank.waiting);
        transfer += static_cast<double>(rank.transfer);
        communicating += static_cast<double>(rank.communicating);
        overlapped += static_cast<double>(rank.overlapped);
    }
    if (communicating <= 0) return text;
    const auto mean = static_cast<Time>(communicating / static_cast<double>(job.ranks.size()));
    text += fmt::format(" Their kernels ran for {} on the average rank; ", formatDuration(mean));
    if (job.ranks.size() > 1 && waiting + transfer > 0)
        text += fmt::format("{} of that was waiting for other ranks, and ",
                            formatPercent(waiting / (waiting + transfer)));
    return text + fmt::format("{} was hidden behind compute.", formatPercent(overlapped / communicating));
}

std::string describeCauses(const RankTime& rank) {
    std::string text;
    for (const LateCause& cause : rank.causes) {
        if (cause.share >= kLeastCauseShare)
            text +=
                fmt::format("{}{} ({})", text.empty() ? "" : "; ", toText(cause), formatPercent(cause.share));
    }
    return text;
}

std::vector<std::string> describeStragglers(const JobReport& report) {
    std::vector<std::string> sentences;
    std::vector<std::uint32_t> further;
    for (const std::uint32_t index : report.study.lateRanks) {
        const RankTime& rank = report.study.ranks[index];
        const std::uint32_t number = report.job.ranks[index].number;
        if (!rank.isStraggler) continue;
        if (sentences.size() == kMostStragglers) {
            further.push_back(number);
            continue;
        }
        sentences.push_back(fmt::format(
            "Rank {} holds the others up: it was late {} of {} times, by {} in all.{}", number,
            formatCount(rank.timesLate), formatCount(rank.arrivals), formatDuration(rank.delay),
            rank.causes.empty() ? "" : fmt::format(" Meanwhile it was {}.", describeCauses(rank))));
    }
    std::ranges::sort(further);
    if (!further.empty())
        sentences.push_back(
            fmt::format("So {} {}.", further.size() == 1 ? "does" : "do", listRanks(further)));
    return sentences;
}

std::string describeClocks(const Job& job) {
    if (job.clocks.size() < 2) return {};
    std::size_t aligned = 0;
    Time correction = 0;
    Time uncertainty = 0;
    for (const Clock& clock : std::span(job.clocks).subspan(1)) {
        if (!clock.uncertainty) continue;
        ++aligned;
        correction = std::max(correction, std::abs(clock.correction));
        uncertainty = std::max(uncertainty, *clock.uncertainty);
    }
    const std::size_t loose = job.clocks.size() - 1 - aligned;
    const std::string first = elided(job.clocks.front().name, 64);
    std::string text;
    if (aligned > 0) {
        text = fmt::format("The collectives align {} with that of {}, to within {}; {}.",
                           formatCount(aligned, "clock"), first, formatDuration(uncertainty),
                           correction == 0 ? "none needed a correction"
                                           : "the largest correction is " + formatDuration(correction));
    }
    if (loose > 0) {
        text += fmt::format(
            "{}No timed collective ties {} to that of {}, so lateness across them is only as good as the "
            "machines' own timekeeping, "
            "often a few milliseconds.",
            text.empty() ? "" : " ", formatCount(loose, "clock"), first);
    }
    return text;
}

std::string describeBasis(const Study& study) {
    if (study.hasKernels || study.operations.empty()) return {};
    return study.hasArrivals ? "No kernel has times, so a rank arrives when its host calls, and waiting, "
                               "transfer and bandwidth are not known."
                             : "The log has no times, so it shows only the order of the calls.";
}

}  // namespace lanescope::report
