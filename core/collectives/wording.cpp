#include "core/collectives/wording.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/strings.h"
#include "core/base/text.h"

namespace lanescope::collectives {
namespace {

constexpr std::size_t kMostRuns = 8;

/// Both ends are included.
using Runs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

std::string listRuns(const Runs& runs) {
    std::uint64_t total = 0;
    std::uint64_t shown = 0;
    std::string text;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const auto [first, last] = runs[i];
        total += last - first + 1;
        if (i >= kMostRuns) continue;
        shown = total;
        text += fmt::format("{}{}", i > 0 ? ", " : "", first);
        if (last > first) text += fmt::format("{}{}", last == first + 1 ? ", " : "-", last);
    }
    if (shown < total) text += fmt::format(" and {} more", formatCount(total - shown));
    return (total == 1 ? "rank " : "ranks ") + text;
}

}  // namespace

std::string_view toText(Kind kind) {
    constexpr std::array<std::string_view, toNumber(Kind::Recv) + 1> kNames{
        "AllReduce", "AllGather", "ReduceScatter", "Broadcast", "Reduce", "AllToAll",
        "AllToAllv", "Gather",    "Scatter",       "Send",      "Recv"};
    return kNames[toNumber(kind)];
}

std::string toText(DataType type) {
    std::string name(textAfter(enumeratorOf(Key::DataType, toNumber(type)), "nccl"));
    std::ranges::transform(name, name.begin(), toLower);
    return name;
}

std::string_view toText(Reduction reduction) {
    constexpr std::array<std::string_view, toNumber(Reduction::Unknown) + 1> kNames{
        "sum", "product", "maximum", "minimum", "average", "custom", ""};
    return kNames[toNumber(reduction)];
}

std::string listRanks(std::span<const std::uint32_t> numbers) {
    Runs runs;
    for (const std::uint32_t number : numbers) {
        if (runs.empty() || number > runs.back().second + 1) runs.emplace_back(number, number);
        runs.back().second = number;
    }
    return listRuns(runs);
}

std::string ranksOtherThan(std::span<const std::uint32_t> present, std::uint32_t size) {
    Runs runs;
    std::uint32_t next = 0;
    for (const std::uint32_t number : present) {
        if (number > next) runs.emplace_back(next, number - 1);
        next = number + 1;
    }
    if (next < size) runs.emplace_back(next, size - 1);
    return listRuns(runs);
}

std::string titleOf(const Job& job, std::uint32_t communicator) {
    const std::string& name = job.communicators[communicator].name;
    return name.empty() ? fmt::format("communicator {}", communicator)
                        : fmt::format("communicator {} ({})", communicator, elided(name, 40));
}

std::string membersOf(const Job& job, std::uint32_t communicator) {
    const Communicator& it = job.communicators[communicator];
    if (it.isWorld) return ranksOtherThan({}, it.size);
    std::vector<std::uint32_t> numbers;
    numbers.reserve(it.seats.size());
    for (const Communicator::Seat& seat : it.seats) numbers.push_back(job.ranks[seat.rank].number);
    std::ranges::sort(numbers);
    const std::size_t absent = it.size - it.seats.size();
    return listRanks(numbers) + (absent > 0 ? fmt::format(", and {} without data", formatCount(absent)) : "");
}

std::optional<std::uint32_t> jobRankOf(const Job& job, std::uint32_t communicator, std::int32_t number) {
    const Communicator& it = job.communicators[communicator];
    if (it.hasMadeUpRanks) return std::nullopt;
    if (const Communicator::Seat* seat = it.seat(number)) return job.ranks[seat->rank].number;
    return it.isWorld && number >= 0 ? std::optional(static_cast<std::uint32_t>(number)) : std::nullopt;
}

std::string nameRank(const Job& job, std::uint32_t communicator, std::int32_t number) {
    const std::optional<std::uint32_t> rank = jobRankOf(job, communicator, number);
    return rank ? fmt::format("rank {}", *rank) : fmt::format("its rank {}", number);
}

std::string describe(const Job& job, CallRef ref) {
    const Call& call = job.call(ref);
    std::string text(toText(call.kind));
    if (call.reduction != Reduction::Unknown) text += fmt::format(" ({})", toText(call.reduction));
    if (call.type != DataType::Unknown) {
        text += fmt::format(" of {} × {}", formatCount(call.count), toText(call.type));
    } else if (call.count > 0) {
        text += " of " + formatCount(call.count, "element");
    }
    if (call.peer < 0) return text;
    const bool goesOut = call.kind == Kind::Send || call.kind == Kind::Reduce || call.kind == Kind::Gather;
    return fmt::format("{} {} {}", text, goesOut ? "to" : "from",
                       nameRank(job, job.memberOf(ref).communicator, call.peer));
}

std::string describe(const Job& job, const Operation& operation) {
    const CallRef lead = job.leadOf(operation);
    const Kind kind = job.call(lead).kind;
    if (kind == Kind::AllToAllv)
        return fmt::format("AllToAllv of {} a rank, on average", formatBytes(bytesOf(job, operation)));
    if (!isTransfer(kind)) return describe(job, lead);
    return fmt::format("{} {} rank {}", describe(job, lead), kind == Kind::Send ? "from" : "on",
                       job.ranks[lead.rank].number);
}

std::string titleOf(const Job& job, const Operation& operation) {
    const CallRef lead = job.leadOf(operation);
    const Call& call = job.call(lead);
    const std::string communicator = titleOf(job, operation.communicator);
    if (!isTransfer(call.kind)) return fmt::format("collective {} of {}", operation.number, communicator);
    std::string sender = fmt::format("rank {}", job.ranks[lead.rank].number);
    std::string receiver = nameRank(job, operation.communicator, call.peer);
    if (call.kind == Kind::Recv) std::swap(sender, receiver);
    return fmt::format("transfer {} from {} to {} on {}", operation.number, sender, receiver, communicator);
}

std::string capitalised(std::string text) {
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
    return text;
}

}  // namespace lanescope::collectives
