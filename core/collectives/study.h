#pragma once

// Where the time of a job's collectives went. docs/collectives.md defines each figure.

#include "core/collectives/job.h"

namespace lanescope::collectives {

struct OperationTime {
    /// The arrivals of the first rank, the median one and the last. kNoTime if it has no times.
    Time first = kNoTime;
    Time typical = kNoTime;
    Time last = kNoTime;
    /// Of the last kernel. Without that, kNoTime, and ranks arrive when they call.
    Time end = kNoTime;
    /// The mean over its ranks, and the most.
    Time waiting = 0;
    Time longestWait = 0;
    /// The uncertainty of its ranks' clocks, if they have several.
    Time doubt = 0;
    /// In Job::ranks.
    std::uint32_t lastRank = 0;
    /// How much of its kernel's time is its own. The calls of a group share that by their bytes.
    float share = 1;
    bool isInRange = false;

    bool hasArrivals() const { return first != kNoTime; }
    bool hasKernels() const { return end != kNoTime; }
    Time transfer() const { return hasKernels() ? end - last : 0; }

    // These are of one of its calls.
    Time arrivalOf(const Call& call) const { return hasKernels() ? call.start : call.called; }
    Time latenessOf(const Call& call) const {
        return hasArrivals() ? std::max<Time>(arrivalOf(call) - typical, 0) : 0;
    }
    Time waitingOf(const Call& call) const {
        return hasKernels() ? std::min(last, call.end) - call.start : 0;
    }
    Time transferOf(const Call& call) const {
        return hasKernels() ? call.end - call.start - waitingOf(call) : 0;
    }
};

/// What a rank was doing while others waited for it.
struct LateCause {
    enum class Kind : std::uint8_t { DeviceWork, EarlierCollective, Call, Operator, Range, HostCode };

    Kind kind = Kind::HostCode;
    std::string name;
    /// Of the delays that were looked into.
    double share = 0;
};

/// "running scale", "on the host, in the range 'load'".
std::string toText(const LateCause& cause);

/// A group counts once.
struct RankTime {
    std::uint64_t arrivals = 0;
    std::uint64_t timesLate = 0;
    /// The sum of its lateness at those times, as far as another rank waited for it.
    Time delay = 0;
    Time waiting = 0;
    Time transfer = 0;
    /// The time during which one of its communication kernels ran, and how much of that another kernel did
    /// too.
    Time communicating = 0;
    Time overlapped = 0;
    /// Where it was latest.
    std::optional<CallRef> worst;
    /// The greatest first. Only the latest ranks have them.
    std::vector<LateCause> causes;
    bool isStraggler = false;
};

/// The operations of one kind, number of ranks and power of two in size.
struct BandwidthClass {
    Kind kind = Kind::AllReduce;
    std::uint32_t ranks = 0;
    std::uint64_t count = 0;
    double bytes = 0;
    double seconds = 0;
    /// Of the algorithm, in bytes a second.
    double best = 0;
    std::uint32_t example = 0;

    double meanBytes() const { return bytes / static_cast<double>(count); }
    double algorithmRate() const { return bytes / seconds; }
    double busRate() const { return algorithmRate() * busFactor(kind, ranks); }
};

/// The bytes that each rank has for each other, whatever way the library sends them.
struct Traffic {
    /// More than 1 only in a job of thousands.
    std::uint32_t ranksPerSide = 1;
    std::uint32_t side = 0;
    /// By sender and then receiver, as the job numbers them.
    std::vector<double> bytes;

    double at(std::uint32_t sender, std::uint32_t receiver) const {
        return bytes[std::size_t{sender} * side + receiver];
    }
};

struct Study {
    // As in the job.
    std::vector<OperationTime> operations;
    std::vector<RankTime> ranks;
    /// Those that were ever late, the greatest delay first.
    std::vector<std::uint32_t> lateRanks;
    std::vector<BandwidthClass> bandwidth;
    Traffic traffic;
    bool hasArrivals = false;
    bool hasKernels = false;
};

/// Of the operations that begin in `range`. Throws Cancelled.
Study studyJob(const Trace& trace, const Job& job, TimeRange range, const Progress& progress);

/// What one operation's bandwidth follows from.
struct Rates {
    double bytes = 0;
    double seconds = 0;
};
/// Nothing without a size and kernel times.
std::optional<Rates> ratesOf(const Job& job, const Study& study, std::uint32_t operation);

}  // namespace lanescope::collectives
