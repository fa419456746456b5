#include "core/collectives/log_entry.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"

namespace lanescope::collectives {
namespace {

constexpr std::uint64_t kUnset = ~std::uint64_t{0};
constexpr Time kMillisecond = 1'000'000;
/// Of a tail. It is far more than any job has.
constexpr std::int32_t kLongestList = 1 << 20;

struct SlotLayout {
    /// As RCCL's source has it.
    std::string_view name;
    std::uint8_t size;
    std::uint64_t unset;
};

constexpr std::array<SlotLayout, kSlotCount> kSlots{{
    {"pid", 4, kUnset},
    {"tid", 4, kUnset},
    {"hipDev", 4, kUnset},
    {"groupDepth", 4, kUnset},
    {"timestamp", 8, std::bit_cast<std::uint64_t>(-1.0)},
    {"graphID", 8, 0},
    {"graphCaptured", 4, kUnset},
    {"type", 4, 0},
    {"opCount", 8, 0},
    {"sendbuff", 8, 0},
    {"recvbuff", 8, 0},
    {"acc", 8, 0},
    {"sendPtrBase", 8, 0},
    {"recvPtrBase", 8, 0},
    {"sendPtrExtent", 8, 0},
    {"recvPtrExtent", 8, 0},
    {"count", 8, 0},
    {"datatype", 4, 0},
    {"op", 4, 0},
    {"root", 4, kUnset},
    {"nRanks", 4, kUnset},
    {"comm", 8, 0},
    {"stream", 8, 0},
    {"nTasks", 4, kUnset},
    {"globalRank", 4, kUnset},
    {"commId", 8, 0},
}};

/// A send keeps its buffer where the others keep the one that they receive into.
constexpr std::array<SlotUse, 17> operationSlots(Function function) {
    const bool sends = function == Function::Send;
    const bool hasPeer = sends || function == Function::Recv;
    return {{{Slot::OpCount, Key::OpCount, "opCount"},
             {Slot::SendBuffer, sends ? Key::ReceiveBuffer : Key::SendBuffer, "sendbuff.addr"},
             {Slot::SendBase, sends ? Key::ReceiveBase : Key::SendBase, "sendbuff.base"},
             {Slot::SendSize, sends ? Key::ReceiveSize : Key::SendSize, "sendbuff.size"},
             {Slot::ReceiveBuffer, sends ? Key::SendBuffer : Key::ReceiveBuffer, "recvbuff.addr"},
             {Slot::ReceiveBase, sends ? Key::SendBase : Key::ReceiveBase, "recvbuff.base"},
             {Slot::ReceiveSize, sends ? Key::SendSize : Key::ReceiveSize, "recvbuff.size"},
             {Slot::Bias, Key::Bias, "acc"},
             {Slot::Count, Key::Count, "count"},
             {Slot::DataType, Key::DataType, "datatype"},
             {Slot::Reduction, Key::Reduction, "op"},
             {Slot::Root, hasPeer ? Key::Peer : Key::Root, "root"},
             {Slot::Comm, Key::Comm, "comm"},
             {Slot::RankCount, Key::RankCount, "nranks"},
             {Slot::Stream, Key::Stream, "stream"},
             {Slot::Task, Key::Task, "task"},
             {Slot::Rank, Key::Rank, "globalrank"}}};
}

constexpr auto kOfCollective = operationSlots(Function::AllReduce);
constexpr auto kOfSend = operationSlots(Function::Send);
constexpr auto kOfReceive = operationSlots(Function::Recv);
constexpr SlotUse kComm{Slot::Comm, Key::Comm, "comm"};
constexpr SlotUse kSize{Slot::RankCount, Key::RankCount, "size"};
constexpr SlotUse kId{Slot::CommId, Key::CommId, "uniqueID"};
constexpr SlotUse kRank{Slot::Rank, Key::Rank, "rank"};
constexpr SlotUse kReduction{Slot::Reduction, Key::Reduction, "op"};
constexpr SlotUse kOfGroup[] = {{Slot::GroupDepth, Key::GroupDepth, ""}};
constexpr SlotUse kOfInit[] = {kSize, kId, kRank};
constexpr SlotUse kOfInitDev[] = {kComm, kSize, kId, kRank, {Slot::Root, Key::CommDevice, "dev"}};
constexpr SlotUse kOfInitAll[] = {{Slot::Root, Key::RankCount, "# of device"},
                                  {Slot::SendBuffer, Key::Pointer, ""}};
/// The text has each value under the name of the next.
constexpr SlotUse kOfSplit[] = {{Slot::CommId, Key::Comm, "comm"},
                                {Slot::Comm, Key::NewComm, "color"},
                                {Slot::RankCount, Key::Color, "key"},
                                {Slot::Rank, Key::SplitKey, "newcomm"}};
constexpr SlotUse kOfRegister[] = {kComm,
                                   {Slot::SendBuffer, Key::Buffer, "buff.addr"},
                                   {Slot::SendBase, Key::BufferBase, "buff.base"},
                                   {Slot::SendSize, Key::BufferSize, "buff.size"},
                                   {Slot::ReceiveBuffer, Key::Handle, "returned handle"},
                                   {Slot::Count, Key::Size, "count"}};
constexpr SlotUse kOfDeregister[] = {kComm, {Slot::ReceiveBuffer, Key::Handle, "handle"}};
constexpr SlotUse kOfAllocate[] = {{Slot::ReceiveBuffer, Key::Pointer, "returned ptr"},
                                   {Slot::Count, Key::Size, "size"}};
constexpr SlotUse kOfFree[] = {{Slot::ReceiveBuffer, Key::Pointer, "ptr"}};
constexpr SlotUse kOfMakeReduction[] = {{Slot::SendBuffer, Key::Scalar, "scalar"},
                                        {Slot::DataType, Key::DataType, "datatype"},
                                        kReduction,
                                        {Slot::Root, Key::Residence, "residence"},
                                        kComm};
constexpr SlotUse kOfDestroyReduction[] = {kReduction, kComm};
constexpr SlotUse kContext[] = {
    {Slot::Device, Key::Device, ""}, {Slot::Captured, Key::Captured, ""}, {Slot::GraphId, Key::GraphId, ""}};

/// They are left out where they are 0, as they are for most calls.
bool isOptional(Key key) {
    using enum Key;
    return std::ranges::count(std::array{SendBase, SendSize, ReceiveBase, ReceiveSize, BufferBase, BufferSize,
                                         Bias, GraphId},
                              key) > 0;
}

std::uint64_t narrowed(Slot slot, std::uint64_t value) {
    return kSlots[toNumber(slot)].size == 8
               ? value
               : static_cast<std::uint64_t>(std::int64_t{static_cast<std::int32_t>(value)});
}

template <typename Number>
std::uint64_t take(std::string_view& bytes) {
    Number number = 0;
    bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
    bytes.remove_prefix(sizeof number);
    return static_cast<std::uint64_t>(number);
}

void append(std::uint64_t value, std::size_t size, std::string& into) {
    into.append(reinterpret_cast<const char*>(&value), size);
}

/// How many lists follow a binary record, how long each is, and the size of an element.
struct Tail {
    std::size_t lists = 0;
    std::size_t length = 0;
    std::size_t size = 0;
};

Tail tailOf(const LogEntry& entry) {
    const auto lengthIn = [&](Slot slot) {
        return static_cast<std::size_t>(std::clamp(entry.number(slot), 0, kLongestList));
    };
    if (entry.function == Function::AllToAllv) return {extra::kArrays.size(), lengthIn(Slot::RankCount), 8};
    if (entry.function == Function::CommInitAll && entry[Slot::SendBuffer] != 0)
        return {1, lengthIn(Slot::Root), 4};
    return {};
}

/// Whether the file ends here, or another record of the same process follows.
bool isBoundary(std::string_view bytes, const LogEntry& before) {
    return bytes.empty() || (bytes.size() >= 4 && take<std::int32_t>(bytes) == before[Slot::Process]);
}

}  // namespace

LogEntry::LogEntry(Function of) : function(of) {
    std::ranges::transform(kSlots, slots.begin(), &SlotLayout::unset);
    if (isOperation(of)) (*this)[Slot::Root] = 0;
}

std::optional<Time> LogEntry::time() const {
    constexpr Time kMostMilliseconds = kMaxTime / kMillisecond;
    const auto milliseconds = std::bit_cast<double>((*this)[Slot::Timestamp]);
    if (!(milliseconds >= 0 && milliseconds < static_cast<double>(kMostMilliseconds))) return std::nullopt;
    // In two parts, since a double cannot hold the nanoseconds since 1970.
    const double whole = std::floor(milliseconds);
    return static_cast<Time>(whole) * kMillisecond + std::llround((milliseconds - whole) * kMillisecond);
}

void LogEntry::setTime(Time time) {
    const Time whole = time / kMillisecond;
    (*this)[Slot::Timestamp] = std::bit_cast<std::uint64_t>(
        static_cast<double>(whole) + static_cast<double>(time % kMillisecond) / kMillisecond);
}

std::span<const SlotUse> slotsOf(Function function) {
    switch (function) {
    case Function::Send: return kOfSend;
    case Function::Recv: return kOfReceive;
    case Function::GroupStart:
    case Function::GroupEnd:
    case Function::GroupSimulatedEnd: return kOfGroup;
    case Function::GetUniqueId: return {&kId, 1};
    case Function::CommInitDev: return kOfInitDev;
    case Function::CommInitRank:
    case Function::CommInitRankConfig: return kOfInit;
    case Function::CommInitAll: return kOfInitAll;
    case Function::CommSplit: return kOfSplit;
    case Function::CommFinalize:
    case Function::CommDestroy:
    case Function::CommAbort: return {&kComm, 1};
    case Function::CommRegister: return kOfRegister;
    case Function::CommDeregister: return kOfDeregister;
    case Function::MemAlloc: return kOfAllocate;
    case Function::MemFree: return kOfFree;
    case Function::RedOpCreatePreMulSum: return kOfMakeReduction;
    case Function::RedOpDestroy: return kOfDestroyReduction;
    default: return isOperation(function) ? kOfCollective : std::span<const SlotUse>();
    }
}

std::string readEntry(const LogEntry& entry, ApiCall& into) {
    into.function = entry.function;
    const LogEntry blank(entry.function);
    LogEntry rest = blank;
    rest.slots = entry.slots;
    for (const SlotUse& use : slotsOf(entry.function)) {
        if (entry[use.slot] != 0 || !isOptional(use.key)) into.set(use.key, entry[use.slot]);
        rest[use.slot] = blank[use.slot];
    }
    for (const SlotUse& use : kContext) {
        const bool isTold = use.key == Key::Captured && isOperation(entry.function);
        if (isTold || entry[use.slot] != blank[use.slot]) into.set(use.key, entry[use.slot]);
        rest[use.slot] = blank[use.slot];
    }
    // An event holds the time to the nanosecond, which is all of it for any real one.
    LogEntry timed;
    if (const std::optional<Time> time = entry.time()) timed.setTime(*time);
    if (timed[Slot::Timestamp] == entry[Slot::Timestamp]) rest[Slot::Timestamp] = blank[Slot::Timestamp];

    std::string unused;
    for (std::size_t slot = toNumber(Slot::Device); slot < kSlotCount; ++slot) {
        if (rest.slots[slot] != blank.slots[slot])
            unused +=
                fmt::format("{}{}={:x}", unused.empty() ? "" : " ", kSlots[slot].name, rest.slots[slot]);
    }
    return unused;
}

LogEntry entryOf(const ApiCall& call, std::string_view unused) {
    LogEntry entry(call.function);
    if (isOperation(call.function)) entry[Slot::Captured] = call.isCaptured() ? 1 : 0;
    for (const std::span<const SlotUse> uses : {slotsOf(call.function), std::span<const SlotUse>(kContext)}) {
        for (const SlotUse& use : uses)
            entry[use.slot] = narrowed(use.slot, call.get(use.key, entry[use.slot]));
    }
    while (!unused.empty()) {
        std::string_view value = takeUpTo(unused, ' ');
        const auto* slot = std::ranges::find(kSlots, takeUpTo(value, '='), &SlotLayout::name);
        if (slot != kSlots.end())
            entry.slots[static_cast<std::size_t>(slot - kSlots.begin())] = parseNumber(value, 16).value_or(0);
    }
    return entry;
}

std::size_t recordSizeOf(Layout layout) {
    return layout == Layout::A ? 152 : 160;
}

std::optional<LogEntry> takeBinaryEntry(std::string_view& bytes, Layout layout) {
    if (bytes.size() < recordSizeOf(layout)) return std::nullopt;
    std::string_view rest = bytes;
    LogEntry entry;
    for (std::size_t slot = 0; slot < kSlotCount; ++slot) {
        if (layout == Layout::A && slot == toNumber(Slot::Bias)) continue;
        entry.slots[slot] = kSlots[slot].size == 4 ? take<std::int32_t>(rest) : take<std::uint64_t>(rest);
    }
    std::uint64_t type = std::exchange(entry[Slot::Type], 0);
    if (type > toNumber(Function::Other)) return std::nullopt;
    if (layout == Layout::A && type >= toNumber(Function::AllReduceWithBias)) ++type;
    if (type > toNumber(Function::Other) || entry.number(Slot::Captured) < -1 ||
        entry.number(Slot::Captured) > 1)
        return std::nullopt;
    entry.function = static_cast<Function>(type);

    const Tail tail = tailOf(entry);
    const std::size_t tailSize = tail.lists * tail.length * tail.size;
    const bool hasTail =
        tailSize <= rest.size() && (isBoundary(rest.substr(tailSize), entry) || !isBoundary(rest, entry));
    if (!hasTail && !isBoundary(rest, entry)) return std::nullopt;
    for (std::size_t list = 0; hasTail && list < tail.lists; ++list) {
        for (std::uint64_t& element : entry.lists.emplace_back(tail.length))
            element = tail.size == 4 ? take<std::int32_t>(rest) : take<std::uint64_t>(rest);
    }
    // The layout cannot leave the arrays out, so zeros stand for none.
    const auto isBlank = [](const std::vector<std::uint64_t>& list) {
        return std::ranges::count(list, 0) == std::ssize(list);
    };
    if (entry.function == Function::AllToAllv && std::ranges::all_of(entry.lists, isBlank))
        entry.lists.clear();
    bytes = rest;
    return entry;
}

void appendBinaryEntry(const LogEntry& entry, Layout layout, std::string& into) {
    std::uint64_t type = toNumber(entry.function);
    if (layout == Layout::A && entry.function == Function::AllReduceWithBias)
        throw Error("The older binary layout has no AllReduceWithBias; write rccl-binary-b.");
    if (layout == Layout::A && entry.function > Function::AllReduceWithBias) --type;
    for (std::size_t slot = 0; slot < kSlotCount; ++slot) {
        if (layout == Layout::B || slot != toNumber(Slot::Bias))
            append(slot == toNumber(Slot::Type) ? type : entry.slots[slot], kSlots[slot].size, into);
    }
    const Tail tail = tailOf(entry);
    for (std::size_t list = 0; list < tail.lists; ++list) {
        for (std::size_t i = 0; i < tail.length; ++i)
            append(list < entry.lists.size() && i < entry.lists[list].size() ? entry.lists[list][i] : 0,
                   tail.size, into);
    }
}

}  // namespace lanescope::collectives
