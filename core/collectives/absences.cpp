// Finds the ranks that never came to an operation that others entered. One that is itself waiting somewhere
// is only a victim, as long as some rank is not.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/collectives/fault_search.h"
#include "core/collectives/last_words.h"
#include "core/collectives/process_tracks.h"
#include "core/collectives/wording.h"

namespace lanescope::collectives {
namespace {

constexpr std::size_t kMostNamed = 8;

struct Absence {
    std::uint32_t rank = 0;
    std::uint32_t communicator = 0;
    /// The first that it lacks. Nothing for the making of a communicator.
    std::optional<std::uint32_t> operation;
    /// What follows the rank's name, if there is no operation.
    std::string words;
};

class Absences {
public:
    explicit Absences(FaultSearch& search) : m_search(search), m_job(search.job) {}

    void find() {
        for (std::uint32_t index = 0; index < m_job.communicators.size(); ++index) {
            findInCreation(index);
            findInSplit(index);
            if (!m_search.shifted.contains(index)) findInCollectives(index);
        }
        findInTransfers();
        report();
        if (m_unjudged.empty()) return;
        const std::vector<std::uint32_t> numbers(m_unjudged.begin(), m_unjudged.end());
        m_search.faults.unchecked.push_back(
            fmt::format("The recording of {} ends before some operations that others entered, so whether "
                        "those were reached is not known.",
                        listRanks(numbers)));
    }

private:
    const Member& memberAt(const Communicator::Seat& seat) const {
        return m_job.ranks[seat.rank].members[seat.member];
    }

    /// False if the rank may have come while nobody was looking.
    bool add(Absence absence) {
        const Rank& rank = m_job.ranks[absence.rank];
        if (rank.endsUnseen || rank.isExcerpt) {
            m_unjudged.insert(rank.number);
            return false;
        }
        m_found.push_back(std::move(absence));
        return true;
    }

    void noteWaiting(std::uint32_t operation) {
        for (const CallRef ref : m_job.callsOf(m_job.operations[operation])) {
            // A small send, or the root of a broadcast, can finish without its peer.
            if (m_job.call(ref).hasKernelTimes()) continue;
            std::uint32_t& first = m_waitsIn.try_emplace(ref.rank, operation).first->second;
            first = std::min(first, operation);
        }
    }

    void findInCreation(std::uint32_t index) {
        const Communicator& it = m_job.communicators[index];
        const auto isOpen = [&](const Communicator::Seat& seat) {
            return memberAt(seat).openCreation.has_value();
        };
        if (!it.isWorld || it.seats.size() == it.size || !std::ranges::all_of(it.seats, isOpen)) return;
        std::vector<std::uint32_t> present;
        present.reserve(it.seats.size());
        for (const Communicator::Seat& seat : it.seats) present.push_back(m_job.ranks[seat.rank].number);
        for (std::uint32_t rank = 0; rank < m_job.ranks.size(); ++rank) {
            if (it.seat(static_cast<std::int32_t>(m_job.ranks[rank].number))) continue;
            add({rank, index, std::nullopt,
                 fmt::format("never joined {}, which {} began to make", titleOf(m_job, index),
                             listRanks(present))});
        }
    }

    void findInSplit(std::uint32_t index) {
        const std::vector<Communicator::Seat>& seats = m_job.communicators[index].seats;
        const Member& furthest = memberAt(
            *std::ranges::max_element(seats, {}, [&](const auto& seat) { return memberAt(seat).splits; }));
        if (!furthest.openSplit) return;
        std::vector<std::uint32_t> present;
        for (const Communicator::Seat& seat : seats) {
            if (memberAt(seat).splits == furthest.splits) present.push_back(m_job.ranks[seat.rank].number);
        }
        std::ranges::sort(present);
        for (const Communicator::Seat& seat : seats) {
            // Splits are counted as they are seen, and a pause can hide one.
            if (memberAt(seat).splits == furthest.splits ||
                m_search.trace.holds(m_job.ranks[seat.rank].process, EventKind::Pause))
                continue;
            add({seat.rank, index, std::nullopt,
                 fmt::format("never arrived at the split of {}, which {} entered", titleOf(m_job, index),
                             listRanks(present))});
        }
    }

    void findInCollectives(std::uint32_t index) {
        const std::vector<std::uint32_t>& collectives = m_search.collectives[index];
        std::map<std::uint32_t, std::vector<std::uint32_t>> absentByOperation;
        for (const Communicator::Seat& seat : m_job.communicators[index].seats) {
            const auto lacked =
                std::ranges::lower_bound(collectives, memberAt(seat).collectives, {},
                                         [&](std::uint32_t it) { return m_job.operations[it].number; });
            if (lacked != collectives.end())
                absentByOperation[static_cast<std::uint32_t>(lacked - collectives.begin())].push_back(
                    seat.rank);
        }
        // Those that got further are only as far ahead as the host could run.
        for (const auto& [place, ranks] : absentByOperation) {
            bool isJudged = false;
            for (const std::uint32_t rank : ranks)
                isJudged = add({rank, index, collectives[place]}) || isJudged;
            if (isJudged) return noteWaiting(collectives[place]);
        }
    }

    void findInTransfers() {
        std::set<std::tuple<std::uint32_t, std::uint32_t, std::int32_t, Kind>> channels;
        for (std::uint32_t index = 0; index < m_job.operations.size(); ++index) {
            const Operation& operation = m_job.operations[index];
            const CallRef ref = m_job.leadOf(operation);
            const Call& call = m_job.call(ref);
            if (operation.callCount > 1 || !isTransfer(call.kind)) continue;
            const Communicator& communicator = m_job.communicators[operation.communicator];
            const Communicator::Seat* peer = communicator.seat(call.peer);
            const bool isBeyond = std::cmp_greater_equal(call.peer, communicator.size);
            if (!isBeyond && (!peer || hasPassed(memberAt(*peer), m_job.memberOf(ref).rank, call, operation)))
                continue;
            if (!channels.emplace(operation.communicator, ref.rank, call.peer, call.kind).second) continue;
            if (isBeyond) {
                reportBeyond(ref, index);
            } else if (add({peer->rank, operation.communicator, index}) && peer->rank != ref.rank) {
                noteWaiting(index);
            }
        }
    }

    /// Whether the peer has later transfers on this channel, and so made this one unrecorded.
    static bool hasPassed(const Member& peer, std::int32_t rank, const Call& call,
                          const Operation& operation) {
        const auto& counts = call.kind == Kind::Send ? peer.receives : peer.sends;
        const auto count = counts.find(rank);
        return count != counts.end() && count->second > operation.number;
    }

    void reportBeyond(CallRef ref, std::uint32_t operation) {
        const std::uint32_t communicator = m_job.operations[operation].communicator;
        if (!m_search.hasRoom()) return;
        m_search.add(
            {.message = fmt::format("{} called {} on {}, which has only {} ranks.",
                                    m_search.introduce(ref.rank), describe(m_job, ref),
                                    titleOf(m_job, communicator), m_job.communicators[communicator].size),
             .rank = ref.rank,
             .communicator = communicator,
             .operation = operation,
             .call = m_job.call(ref).event()},
            m_search.doubtAbout(communicator));
    }

    std::string wordsFor(const Absence& absence) const {
        if (!absence.operation) return absence.words;
        const Operation& operation = m_job.operations[*absence.operation];
        const CallRef lead = m_job.leadOf(operation);
        std::vector<std::uint32_t> present;
        for (const CallRef ref : m_job.callsOf(operation)) present.push_back(m_job.ranks[ref.rank].number);
        const Kind kind = m_job.call(lead).kind;
        if (isTransfer(kind)) {
            return fmt::format("never posted the {} for {}, where {} called {}",
                               kind == Kind::Send ? "receive" : "send", titleOf(m_job, operation),
                               listRanks(present), describe(m_job, lead));
        }
        return fmt::format("never arrived at {}, {}, which {} entered", titleOf(m_job, operation),
                           describe(m_job, lead), listRanks(present));
    }

    /// If all others went on to destroy the communicator, the few that called are the odd ones.
    bool reportLoneCallers(const Absence& absence) {
        if (!absence.operation) return false;
        const Operation& operation = m_job.operations[*absence.operation];
        const std::vector<Communicator::Seat>& seats = m_job.communicators[absence.communicator].seats;
        const CallRef lead = m_job.leadOf(operation);
        const auto hasLeft = [&](const auto& seat) {
            return memberAt(seat).isDestroyed || memberAt(seat).collectives > operation.number;
        };
        if (isTransfer(m_job.call(lead).kind) || 2 * std::size_t{operation.callCount} >= seats.size() ||
            !std::ranges::all_of(seats, hasLeft))
            return false;
        if (m_loneCalls.insert(*absence.operation).second && m_search.hasRoom()) {
            m_search.add({.message = fmt::format("{} has made a call too many at {}: it called {}, where "
                                                 "most ranks went on to destroy the communicator.",
                                                 m_search.introduce(lead.rank), titleOf(m_job, operation),
                                                 describe(m_job, lead)),
                          .rank = lead.rank,
                          .communicator = absence.communicator,
                          .operation = absence.operation,
                          .call = m_job.call(lead).event()},
                         m_search.doubtAbout(absence.communicator));
        }
        return true;
    }

    void report() {
        const auto isVictim = [&](const Absence& it) { return m_waitsIn.contains(it.rank); };
        std::ranges::stable_sort(m_found, {},
                                 [&](const Absence& it) { return std::pair(isVictim(it), it.operation); });
        const bool hasRoot = !m_found.empty() && !isVictim(m_found.front());
        // By rank, and by operation.
        std::map<std::uint32_t, std::size_t> reported;
        std::map<std::optional<std::uint32_t>, std::vector<std::uint32_t>> crowds;
        for (const Absence& absence : m_found) {
            if (reportLoneCallers(absence)) continue;
            if (const auto known = reported.find(absence.rank); known != reported.end()) {
                ++m_search.faults.list[known->second].repeats;
                continue;
            }
            std::vector<std::uint32_t>& crowd = crowds[absence.operation];
            crowd.push_back(m_job.ranks[absence.rank].number);
            const bool follows = hasRoot && isVictim(absence);
            if (crowd.size() > kMostNamed || (follows && ++m_victims > kMostNamed) || !m_search.hasRoom())
                continue;
            reported[absence.rank] = reportOne(absence, follows);
        }
        for (auto& [operation, crowd] : crowds) {
            std::ranges::sort(crowd);
            if (crowd.size() > kMostNamed)
                m_search.faults.unchecked.push_back(
                    fmt::format("In all, {} are missing from one operation. Only the first {} are listed.",
                                listRanks(crowd), kMostNamed));
        }
    }

    std::size_t reportOne(const Absence& absence, bool follows) {
        const LastWords last = lastWordsOf(m_search.trace, m_job, absence.rank);
        std::string message = fmt::format("{} {}. ", m_search.introduce(absence.rank), wordsFor(absence));
        if (const auto waits = m_waitsIn.find(absence.rank); waits != m_waitsIn.end())
            message +=
                fmt::format("It is itself waiting in {}. ", titleOf(m_job, m_job.operations[waits->second]));
        return m_search.add({.kind = Fault::Kind::Missing,
                             .isNote = follows,
                             .message = message + last.sentences,
                             .rank = absence.rank,
                             .communicator = absence.communicator,
                             .operation = absence.operation,
                             .call = last.call},
                            m_search.doubtAbout(absence.communicator));
    }

    FaultSearch& m_search;
    const Job& m_job;
    std::vector<Absence> m_found;
    /// By rank, the first operation that it entered and that another lacks.
    std::map<std::uint32_t, std::uint32_t> m_waitsIn;
    std::set<std::uint32_t> m_loneCalls;
    /// By number.
    std::set<std::uint32_t> m_unjudged;
    std::size_t m_victims = 0;
};

}  // namespace

void findAbsences(FaultSearch& search) {
    Absences(search).find();
}

}  // namespace lanescope::collectives
