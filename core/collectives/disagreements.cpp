// Finds the operations whose ranks made different calls, and which rank is the odd one: the minority, or
// between equals the one that breaks with what the communicator did before.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "core/base/communicator_ids.h"
#include "core/base/text.h"
#include "core/collectives/call_reader.h"
#include "core/collectives/fault_search.h"
#include "core/collectives/wording.h"

namespace lanescope::collectives {
namespace {

/// How many operations ahead a changed order, or a call left out, is looked for.
constexpr std::size_t kLookAhead = 8;
constexpr std::size_t kMostVariants = 16;
constexpr std::size_t kMostCulpritsNamed = 8;

enum class Aspect : std::uint8_t {
    None,
    Operation,
    Type,
    Count,
    Reduction,
    Root,
    Order,
    Skipped,
    Added,
    Exchange
};

/// What is not known differs from nothing.
Aspect differenceOf(const Call& a, const Call& b) {
    if (a.kind != b.kind && !(isTransfer(a.kind) && isTransfer(b.kind))) return Aspect::Operation;
    const auto hasSize = [](const Call& it) { return it.type != DataType::Unknown || it.count > 0; };
    if (a.type != b.type && a.type != DataType::Unknown && b.type != DataType::Unknown) return Aspect::Type;
    if (a.count != b.count && a.kind != Kind::AllToAllv && hasSize(a) && hasSize(b)) return Aspect::Count;
    if (a.reduction != b.reduction && a.reduction != Reduction::Unknown && b.reduction != Reduction::Unknown)
        return Aspect::Reduction;
    return a.peer != b.peer && hasRoot(a.kind) && a.peer >= 0 && b.peer >= 0 ? Aspect::Root : Aspect::None;
}

std::uint64_t shapeOf(const Call& call) {
    const std::uint64_t kind = toNumber(isTransfer(call.kind) ? Kind::Send : call.kind);
    return childCommunicatorId(kind << 16 | toNumber(call.type) << 8 | toNumber(call.reduction),
                               call.kind == Kind::AllToAllv ? 0 : call.count,
                               hasRoot(call.kind) ? call.peer : 0);
}

/// PyTorch's profiler cannot tell even splits from none.
bool areAlike(const Call& a, const Call& b) {
    const auto exchanges = [](const Call& it) {
        return it.kind == Kind::AllToAll || it.kind == Kind::AllToAllv;
    };
    return differenceOf(a, b) == Aspect::None ||
           (a.kind != b.kind && exchanges(a) && exchanges(b) && a.type == b.type);
}

std::string_view wordsFor(Aspect aspect) {
    switch (aspect) {
    case Aspect::Type: return "has another type";
    case Aspect::Count: return "has another count";
    case Aspect::Reduction: return "has another reduction";
    case Aspect::Root: return "has another root";
    case Aspect::Order: return "has its calls in another order";
    case Aspect::Skipped: return "has left out a call";
    case Aspect::Added: return "has made a call too many";
    default: return "has another operation";
    }
}

/// What a communicator's ranks have agreed on so far.
class Precedents {
public:
    void add(const Call& call) {
        const std::uint64_t shape = shapeOf(call);
        m_seen.insert(shape);
        m_seen.insert(childCommunicatorId(std::exchange(m_last, shape), shape, 0));
    }
    /// 2 if it has followed the last call before, 1 if it has come at all.
    int weightOf(const Call& call) const {
        return m_seen.contains(childCommunicatorId(m_last, shapeOf(call), 0))
                   ? 2
                   : m_seen.contains(shapeOf(call));
    }

private:
    std::unordered_set<std::uint64_t> m_seen;
    std::uint64_t m_last = 0;
};

class Comparer {
public:
    Comparer(FaultSearch& search, std::uint32_t communicator)
        : m_search(search), m_job(search.job), m_communicator(communicator) {}

    void compareCollectives() {
        for (m_place = 0; m_place < collectives().size(); ++m_place) compare(collectives()[m_place]);
    }

    void compare(std::uint32_t index) {
        m_search.checkStop();
        m_operation = index;
        std::vector<Variant>& variants = m_variants;
        variants.clear();
        for (const CallRef ref : m_job.callsOf(m_job.operations[index])) {
            if (isExcused(ref.rank)) continue;
            auto variant = std::ranges::find_if(
                variants, [&](const Variant& it) { return areAlike(m_job.call(it.first), m_job.call(ref)); });
            if (variant == variants.end() && variants.size() == kMostVariants) continue;
            if (variant == variants.end()) variant = variants.insert(variant, {ref});
            ++variant->count;
        }
        if (variants.empty()) return;
        const auto standing = [&](const Variant& it) {
            return std::pair(it.count, m_precedents.weightOf(m_job.call(it.first)));
        };
        if (variants.size() > 1) std::ranges::stable_sort(variants, std::greater(), standing);
        for (const Variant& variant : std::span(variants).subspan(1))
            blame(variant, variants.front(), standing(variant) == standing(variants.front()));
        const Call& agreed = m_job.call(variants.front().first);
        if (variants.size() == 1 && agreed.kind == Kind::AllToAllv) compareExchange();
        m_precedents.add(agreed);
    }

private:
    /// The ranks that made the same call.
    struct Variant {
        CallRef first;
        std::size_t count = 0;
    };

    const std::vector<std::uint32_t>& collectives() const { return m_search.collectives[m_communicator]; }

    bool isExcused(std::uint32_t rank) const {
        const auto until = m_excusedUntil.find(rank);
        return until != m_excusedUntil.end() && m_place < until->second;
    }

    std::vector<CallRef> callsLike(const Variant& variant) const {
        std::vector<CallRef> calls;
        std::ranges::copy_if(
            m_job.callsOf(m_job.operations[m_operation]), std::back_inserter(calls), [&](CallRef ref) {
                return !isExcused(ref.rank) && areAlike(m_job.call(variant.first), m_job.call(ref));
            });
        return calls;
    }

    std::string ranksOf(const Variant& variant) const {
        std::vector<std::uint32_t> numbers;
        for (const CallRef ref : callsLike(variant)) numbers.push_back(m_job.ranks[ref.rank].number);
        return listRanks(numbers);
    }

    /// The shapes of a rank's collectives from this one on.
    std::vector<std::uint64_t> shapesAhead(std::uint32_t rank) const {
        std::vector<std::uint64_t> shapes;
        for (std::size_t place = m_place; place < collectives().size() && shapes.size() < kLookAhead;
             ++place) {
            const std::span<const CallRef> calls = m_job.callsOf(m_job.operations[collectives()[place]]);
            const auto own = std::ranges::lower_bound(calls, rank, {}, &CallRef::rank);
            if (own == calls.end() || own->rank != rank) break;
            shapes.push_back(shapeOf(m_job.call(*own)));
        }
        return shapes;
    }

    /// Also says for how many operations that explains the rank's calls.
    std::pair<Aspect, std::size_t> explain(CallRef odd, CallRef usual) const {
        const Aspect plain = differenceOf(m_job.call(odd), m_job.call(usual));
        if (isTransfer(m_job.call(odd).kind)) return {plain, 0};
        const std::vector<std::uint64_t> own = shapesAhead(odd.rank);
        const std::vector<std::uint64_t> others = shapesAhead(usual.rank);
        const auto isShifted = [](const std::vector<std::uint64_t>& shorter,
                                  const std::vector<std::uint64_t>& longer) {
            const std::size_t length = std::min(shorter.size(), longer.size() - 1);
            return length > 0 &&
                   std::equal(shorter.begin(), shorter.begin() + static_cast<std::ptrdiff_t>(length),
                              longer.begin() + 1);
        };
        const std::uint32_t ownTotal = m_job.memberOf(odd).collectives;
        const std::uint32_t usualTotal = m_job.memberOf(usual).collectives;
        if (ownTotal < usualTotal && isShifted(own, others)) return {Aspect::Skipped, SIZE_MAX};
        if (ownTotal > usualTotal && isShifted(others, own)) return {Aspect::Added, SIZE_MAX};
        for (std::size_t length = 2; length <= std::min(own.size(), others.size()); ++length) {
            const bool staysShifted =
                own.size() == kLookAhead && (isShifted(own, others) || isShifted(others, own));
            if (!staysShifted &&
                std::is_permutation(own.begin(), own.begin() + static_cast<std::ptrdiff_t>(length),
                                    others.begin()))
                return {Aspect::Order, m_place + length};
        }
        // Both may have run on until their queues were full.
        if (own.size() > 2 && isShifted(own, others)) return {Aspect::Skipped, SIZE_MAX};
        if (own.size() > 2 && isShifted(others, own)) return {Aspect::Added, SIZE_MAX};
        return {plain, 0};
    }

    /// False if the rank has been blamed for this before, or there is no room.
    bool isNews(std::uint32_t rank, Aspect aspect) {
        const auto known = m_known.find({rank, aspect});
        if (known == m_known.end()) return m_search.hasRoom();
        ++m_search.faults.list[known->second].repeats;
        return false;
    }

    void report(CallRef culprit, Aspect aspect, std::string message, bool isHarmless = false) {
        m_known[{culprit.rank, aspect}] =
            m_search.add({.isHarmless = isHarmless,
                          .message = std::move(message),
                          .rank = culprit.rank,
                          .communicator = m_communicator,
                          .operation = m_operation,
                          .call = m_job.call(culprit).event()},
                         isHarmless ? "The sizes in bytes agree, and nothing is computed, so it works."
                                    : m_search.doubtAbout(m_communicator));
    }

    void blame(const Variant& odd, const Variant& usual, bool isUndecided) {
        const Call& expected = m_job.call(usual.first);
        for (std::size_t named = 0; const CallRef ref : callsLike(odd)) {
            const Call& call = m_job.call(ref);
            const auto [aspect, until] = explain(ref, usual.first);
            if (named++ < kMostCulpritsNamed && isNews(ref.rank, aspect)) {
                const bool isHarmless = aspect == Aspect::Type && !reduces(call.kind) &&
                                        call.kind != Kind::AllToAllv &&
                                        messageBytes(call, 1) == messageBytes(expected, 1);
                report(ref, aspect,
                       fmt::format("{} {} at {}: it called {}, where {} called {}.{}",
                                   m_search.introduce(ref.rank), wordsFor(aspect),
                                   titleOf(m_job, m_job.operations[m_operation]), describe(m_job, ref),
                                   ranksOf(usual), describe(m_job, usual.first),
                                   isUndecided ? " Nothing shows which side is wrong." : ""),
                       isHarmless);
            }
            if (until == SIZE_MAX) m_search.shifted.insert(m_communicator);
            if (until > 0) m_excusedUntil[ref.rank] = until;
        }
    }

    /// In an AllToAllv, what one rank gives another must be what that one takes.
    void compareExchange() {
        const std::span<const CallRef> calls = m_job.callsOf(m_job.operations[m_operation]);
        const Communicator& communicator = m_job.communicators[m_communicator];
        if (communicator.hasMadeUpRanks) return;
        std::vector<ExchangeCounts> counts;
        for (const CallRef ref : calls)
            counts.push_back(exchangeCountsOf(m_search.trace, m_job.call(ref).event(), communicator.size));
        const auto given = [&](std::size_t from, std::size_t to) {
            return counts[from].sent[m_job.memberOf(calls[to]).rank];
        };
        const auto taken = [&](std::size_t from, std::size_t to) {
            return counts[to].received[m_job.memberOf(calls[from]).rank];
        };
        std::vector<std::size_t> quarrels(calls.size());
        std::vector<std::pair<std::size_t, std::size_t>> firsts(calls.size());
        for (std::size_t from = 0; from < calls.size(); ++from) {
            for (std::size_t to = 0; to < calls.size() && !counts[from].sent.empty(); ++to) {
                if (counts[to].sent.empty() || given(from, to) == taken(from, to)) continue;
                for (const std::size_t side : {from, to}) {
                    if (quarrels[side]++ == 0) firsts[side] = {from, to};
                }
            }
        }
        const auto worst = static_cast<std::size_t>(std::ranges::max_element(quarrels) - quarrels.begin());
        if (quarrels[worst] == 0) return;
        const auto [from, to] = firsts[worst];
        const CallRef culprit = calls[quarrels[to] == quarrels[worst] ? to : worst];
        if (!isNews(culprit.rank, Aspect::Exchange)) return;
        report(culprit, Aspect::Exchange,
               fmt::format(
                   "{} has another count at {}, an AllToAllv: rank {} gives {} to rank {}, which takes {}.",
                   m_search.introduce(culprit.rank), titleOf(m_job, m_job.operations[m_operation]),
                   m_job.ranks[calls[from].rank].number, formatCount(given(from, to), "element"),
                   m_job.ranks[calls[to].rank].number, formatCount(taken(from, to))));
    }

    FaultSearch& m_search;
    const Job& m_job;
    std::uint32_t m_communicator;
    /// Among the communicator's collectives. Transfers are compared after them all.
    std::size_t m_place = 0;
    std::uint32_t m_operation = 0;
    Precedents m_precedents;
    /// By rank, the place up to which a fault that was reported explains its calls.
    std::map<std::uint32_t, std::size_t> m_excusedUntil;
    std::map<std::pair<std::uint32_t, Aspect>, std::size_t> m_known;
    /// Kept only for its memory.
    std::vector<Variant> m_variants;
};

}  // namespace

void findDisagreements(FaultSearch& search) {
    const Job& job = search.job;
    std::map<std::uint32_t, Comparer> ofTransfers;
    for (std::uint32_t communicator = 0; communicator < job.communicators.size(); ++communicator)
        Comparer(search, communicator).compareCollectives();
    for (std::uint32_t index = 0; index < job.operations.size(); ++index) {
        const Operation& operation = job.operations[index];
        if (isTransfer(job.call(job.leadOf(operation)).kind))
            ofTransfers.try_emplace(operation.communicator, search, operation.communicator)
                .first->second.compare(index);
    }
}

}  // namespace lanescope::collectives
