#pragma once

// One entry of RCCL's replay log, and how it is laid out in a binary one. Which slot holds what differs by
// function.

#include <string>

#include "core/collectives/api_call.h"

namespace lanescope::collectives {

/// In the order of a binary record.
enum class Slot : std::uint8_t {
    Process,
    Thread,
    Device,
    GroupDepth,
    Timestamp,
    GraphId,
    Captured,
    Type,
    OpCount,
    SendBuffer,
    ReceiveBuffer,
    Bias,
    SendBase,
    ReceiveBase,
    SendSize,
    ReceiveSize,
    Count,
    DataType,
    Reduction,
    Root,
    RankCount,
    Comm,
    Stream,
    Task,
    Rank,
    CommId,
};
inline constexpr std::size_t kSlotCount = toNumber(Slot::CommId) + 1;

/// B is the newer, and has Slot::Bias and AllReduceWithBias.
enum class Layout : std::uint8_t { A, B };

struct LogEntry {
    explicit LogEntry(Function of = Function::Other);

    std::uint64_t& operator[](Slot slot) { return slots[toNumber(slot)]; }
    std::uint64_t operator[](Slot slot) const { return slots[toNumber(slot)]; }
    std::int32_t number(Slot slot) const { return static_cast<std::int32_t>((*this)[slot]); }

    /// Nanoseconds since 1970. Nothing if it has none.
    std::optional<Time> time() const;
    void setTime(Time time);

    Function function;
    /// Those of 32 bits are sign-extended. Slot::Type is not kept here.
    std::array<std::uint64_t, kSlotCount> slots{};
    /// The four arrays of an AllToAllv, or the devices of a CommInitAll. Empty if it has none.
    std::vector<std::vector<std::uint64_t>> lists;
    // Only a text log has these.
    /// Of an informational call.
    std::string name;
    /// What stands in the brackets of a configuration, or of a simulation's result.
    std::string remark;
};

/// A slot that has a meaning for a function.
struct SlotUse {
    Slot slot;
    Key key;
    /// Its name in a text log, such as "sendbuff.addr". Empty if that lacks it.
    std::string_view word;
};
/// In the order of a text log, without the context.
std::span<const SlotUse> slotsOf(Function function);

/// Sets the keys that it has values for. Returns what it has in its other slots, as extra::kUnused.
std::string readEntry(const LogEntry& entry, ApiCall& into);
/// The opposite, without the process, the thread, the time and the lists.
LogEntry entryOf(const ApiCall& call, std::string_view unused);

std::size_t recordSizeOf(Layout layout);
/// Reads the entry that `bytes` start with, and removes it. Nothing if it is cut short, or makes no sense.
std::optional<LogEntry> takeBinaryEntry(std::string_view& bytes, Layout layout);
/// Throws Error for a function that the layout lacks.
void appendBinaryEntry(const LogEntry& entry, Layout layout, std::string& into);

}  // namespace lanescope::collectives
