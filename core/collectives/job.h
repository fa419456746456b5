#pragma once

// The ranks of a job, and their calls matched into operations. docs/collectives.md defines the terms.
//
// It is held in memory, at about 80 bytes a call. All else about a call stays in the trace.

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/collectives/api_call.h"
#include "core/collectives/clock_fit.h"

namespace lanescope {
class Progress;
class Trace;
}  // namespace lanescope

namespace lanescope::collectives {

enum class Kind : std::uint8_t {
    AllReduce,
    AllGather,
    ReduceScatter,
    Broadcast,
    Reduce,
    AllToAll,
    AllToAllv,
    Gather,
    Scatter,
    Send,
    Recv,
};

constexpr bool isTransfer(Kind kind) {
    return kind == Kind::Send || kind == Kind::Recv;
}
constexpr bool reduces(Kind kind) {
    return kind == Kind::AllReduce || kind == Kind::ReduceScatter || kind == Kind::Reduce;
}
constexpr bool hasRoot(Kind kind) {
    return kind == Kind::Broadcast || kind == Kind::Reduce || kind == Kind::Gather || kind == Kind::Scatter;
}
/// No rank can finish it before all have begun, since each needs data from all.
constexpr bool synchronises(Kind kind) {
    return kind == Kind::AllReduce || kind == Kind::AllGather || kind == Kind::ReduceScatter ||
           kind == Kind::AllToAll;
}

inline constexpr Time kNoTime = kMinTime;
inline constexpr std::uint32_t kNone = UINT32_MAX;

/// One rank's part in an operation.
struct Call {
    /// When the host made it.
    Time called = kNoTime;
    /// Of its kernels, which the calls of a group share.
    Time start = kNoTime;
    Time end = kNoTime;
    /// In elements. For an AllToAllv, all that it sends.
    std::uint64_t count = 0;
    std::uint64_t eventPosition = 0;
    TrackId eventTrack{};
    /// The root or the peer, as a rank of the communicator. -1 if there is none, or it is not known.
    std::int32_t peer = -1;
    /// In Rank::members.
    std::uint32_t member = 0;
    /// In Job::operations. kNone for a transfer whose peer is not known.
    std::uint32_t operation = kNone;
    /// Its rank's streams count from 0.
    std::uint16_t stream = 0;
    Kind kind = Kind::AllReduce;
    DataType type = DataType::Unknown;
    Reduction reduction = Reduction::Unknown;
    /// How far its buffers lie past a multiple of 16 bytes, on which the library's speed depends.
    std::uint8_t sendSkew : 4 = 0;
    std::uint8_t receiveSkew : 4 = 0;
    /// It is not in one group with the call before it.
    bool startsBatch : 1 = true;
    bool isInPlace : 1 = false;

    bool hasKernelTimes() const { return start != kNoTime; }
    EventId event() const { return {eventTrack, eventPosition}; }
};
static_assert(sizeof(Call) == 64);

/// A rank's place in a communicator.
struct Member {
    std::uint32_t communicator = kNone;
    /// Within the communicator.
    std::int32_t rank = -1;
    /// How many collectives it has called, with those that were not recorded.
    std::uint32_t collectives = 0;
    /// Likewise by peer.
    std::unordered_map<std::int32_t, std::uint32_t> sends;
    std::unordered_map<std::int32_t, std::uint32_t> receives;
    std::uint32_t splits = 0;
    /// Its last split, if that was not seen to end.
    std::optional<EventId> openSplit;
    /// Its creation, if that was not seen to end.
    std::optional<EventId> openCreation;
    /// Its calls say which they are, and need not be counted.
    bool isNumbered = false;
    bool isDestroyed = false;
};

/// A process, or one of its devices if it drives several.
struct Rank {
    /// In the job.
    std::uint32_t number = 0;
    TrackId process{};
    std::int32_t device = -1;
    /// In Job::clocks.
    std::uint32_t clock = 0;
    /// In the order in which they were submitted.
    std::vector<Call> calls;
    std::vector<Member> members;
    /// Some of its records are lost, so its calls may be counted wrongly.
    bool isLossy = false;
    /// It is from a profiler, which saw only some steps.
    bool isExcerpt = false;
    /// Its source does not show groups, so they are inferred.
    bool hasInferredGroups = false;
    /// Recording was off after its last call.
    bool endsUnseen = false;
    /// It has calls in a group that it never ended, which so were not submitted.
    bool hasOpenGroup = false;
};

struct Communicator {
    struct Seat {
        /// In Job::ranks, and in that one's members.
        std::uint32_t rank = 0;
        std::uint32_t member = 0;
        /// Within the communicator.
        std::int32_t number = 0;
    };

    /// 0 if it is not known.
    std::uint64_t id = 0;
    /// The program's, if it gave one.
    std::string name;
    std::uint32_t size = 0;
    /// Of the ranks that there is data for, by number.
    std::vector<Seat> seats;
    /// Nothing but its size says that these ranks belong together, and there were other choices.
    bool isGuessed = false;
    /// The source does not say which rank is which, so the seats' numbers are made up.
    bool hasMadeUpRanks = false;
    /// Its ranks are the job's, with the same numbers.
    bool isWorld = false;

    /// Null if there is no data for it.
    const Seat* seat(std::int32_t number) const;
};

struct CallRef {
    /// In Job::ranks, and in that one's calls.
    std::uint32_t rank = 0;
    std::uint32_t index = 0;
};

/// A collective, or a send with its receive.
struct Operation {
    std::uint32_t communicator = 0;
    /// Among the communicator's collectives, or the transfers from this sender to this receiver, from 0.
    std::uint32_t number = 0;
    /// In Job::calls.
    std::uint32_t firstCall = 0;
    std::uint32_t callCount = 0;
};

/// The clock of a host. The times of calls have been moved to that of the first.
struct Clock {
    /// The host, or else the file.
    std::string name;
    /// What was added to its wall clock.
    Time correction = 0;
    /// The part of that which the trace's own times lack.
    ClockFit fit;
    /// How far its times can be wrong. Nothing if no collective ties it to the first.
    std::optional<Time> uncertainty;
    /// How many collectives that rests on.
    std::uint64_t samples = 0;
};

struct Job {
    /// By number. Those without data are missing.
    std::vector<Rank> ranks;
    /// How many ranks the job had, as far as that is known.
    std::uint32_t size = 0;
    /// The largest first.
    std::vector<Communicator> communicators;
    /// In the order in which they began.
    std::vector<Operation> operations;
    /// By operation, and then by rank.
    std::vector<CallRef> calls;
    std::vector<Clock> clocks;
    /// All collectives, sends and receives of all ranks, matched or not.
    std::uint64_t callCount = 0;
    /// Sentences on what is missing or guessed.
    std::vector<std::string> caveats;

    const Call& call(CallRef ref) const { return ranks[ref.rank].calls[ref.index]; }
    const Member& memberOf(CallRef ref) const { return ranks[ref.rank].members[call(ref).member]; }
    std::span<const CallRef> callsOf(const Operation& operation) const {
        return std::span(calls).subspan(operation.firstCall, operation.callCount);
    }
    /// For a transfer, the send if there is one.
    CallRef leadOf(const Operation& operation) const;
    /// In `ranks`.
    std::optional<std::uint32_t> rankNumbered(std::uint32_t number) const;
};

/// It reads every event of the processes, on all cores. Throws Error or Cancelled.
Job readJob(const Trace& trace, const Progress& progress);

/// The size by which nccl-tests works out the algorithm's bandwidth.
std::uint64_t messageBytes(const Call& call, std::uint32_t ranks);
/// The same, as the mean over the ranks of an AllToAllv.
std::uint64_t bytesOf(const Job& job, const Operation& operation);
/// What turns that into the bus's bandwidth.
double busFactor(Kind kind, std::uint32_t ranks);

/// The calls of a group share its time by their bytes. Sends and receives run side by side, as nccl-tests
/// counts them.
class BatchBytes {
public:
    void add(const Call& call, std::uint32_t ranks);
    double shareOf(const Call& call, std::uint32_t ranks) const;

private:
    double m_sent = 0;
    double m_received = 0;
    double m_collective = 0;
};

/// The calls that were submitted together with this one.
std::span<const Call> batchAt(const Rank& rank, std::size_t firstCall);

}  // namespace lanescope::collectives
