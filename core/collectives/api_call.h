#pragma once

// One call to NCCL or RCCL, whatever it was read from. In a trace it is a call with NCCL's name for the
// function, and with values that have the names of these keys. Those names are stored in files.

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/trace/event.h"
#include "core/trace/values.h"

namespace lanescope::collectives {

enum class Function : std::uint8_t {
    // These have the numbers of RCCL's newer binary log.
    Broadcast,
    Reduce,
    AllGather,
    ReduceScatter,
    AllReduce,
    AllReduceWithBias,
    Send,
    Recv,
    AllToAll,
    AllToAllv,
    Gather,
    Scatter,
    Bcast,
    GroupStart,
    GroupEnd,
    GroupSimulatedEnd,
    GetUniqueId,
    /// What the library does inside each way of making a communicator. Only logs have it.
    CommInitDev,
    CommInitRank,
    CommInitAll,
    CommInitRankConfig,
    CommSplit,
    CommFinalize,
    CommDestroy,
    CommAbort,
    CommRegister,
    CommDeregister,
    MemAlloc,
    MemFree,
    RedOpCreatePreMulSum,
    RedOpDestroy,
    Other,

    CommShrink,
    /// A debug log calls it an operation, but its meaning is not known.
    UnknownOperation,
    /// A call to HIP or CUDA that launches a communication kernel.
    Launch,
    EndCapture,
    InstantiateGraph,
    LaunchGraph,
};

constexpr bool isOperation(Function function) {
    return function <= Function::Bcast;
}

/// As in RCCL's log: "AllReduce". It must be no later than Function::Other.
std::string_view logNameOf(Function function);
/// As in a trace: "ncclAllReduce".
std::string callNameOf(Function function);
/// By its name in a trace. Nothing unless it is of NCCL or RCCL.
std::optional<Function> functionCalled(std::string_view name);

enum class Key : std::uint8_t {
    SendBuffer,
    SendBase,
    SendSize,
    ReceiveBuffer,
    ReceiveBase,
    ReceiveSize,
    Buffer,
    BufferBase,
    BufferSize,
    Bias,
    Count,
    DataType,
    Reduction,
    Root,
    Peer,
    Comm,
    Stream,
    /// The same on all ranks of a communicator.
    CommId,
    Rank,
    RankCount,
    /// The communicator's, or in a log the thread's current one.
    Device,
    CommDevice,
    OpCount,
    /// How many collectives the communicator had before, or transfers with this peer in this direction.
    Sequence,
    Task,
    GraphId,
    Captured,
    GroupDepth,
    Color,
    SplitKey,
    NewComm,
    NewCommId,
    Handle,
    Size,
    Pointer,
    Scalar,
    Residence,
    /// Its place in its log, which orders calls that have no time or the same.
    Entry,
    // Of the calls to HIP or CUDA.
    Graph,
    GraphExec,
    /// Which of a graph's communication kernels a Launch stands for, and of how many.
    Part,
    PartCount,
};
inline constexpr std::size_t kKeyCount = toNumber(Key::PartCount) + 1;

std::string_view nameOf(Key key);
ValueKind kindOf(Key key);
std::optional<Key> keyNamed(std::string_view name);

/// Values that few calls have, and that are no single numbers.
namespace extra {
/// Of an AllToAllv, in the order of RCCL's log.
inline constexpr std::array<std::string_view, 4> kArrays{"sendcounts", "sdispls", "recvcounts", "rdispls"};
inline constexpr std::string_view kDeviceList = "devlist";
/// These two hold the words of a text log.
inline constexpr std::string_view kConfig = "ncclConfig";
inline constexpr std::string_view kSimulation = "simulation";
/// What a binary log has in fields that mean nothing for the function.
inline constexpr std::string_view kUnused = "unused fields";
}  // namespace extra

struct ApiCall {
    Function function = Function::Other;
    EventFlags flags = EventFlags::None;
    std::int32_t result = 0;
    /// For an operation of a graph that is launched, the call that was captured.
    EventId event;
    TrackId thread{};
    Time start = 0;
    Time end = 0;
    std::uint64_t correlation = 0;

    bool has(Key key) const { return (m_present >> toNumber(key) & 1) != 0; }
    std::uint64_t get(Key key, std::uint64_t otherwise = 0) const {
        return has(key) ? m_values[toNumber(key)] : otherwise;
    }
    /// -1 if it is absent.
    std::int32_t number(Key key) const { return static_cast<std::int32_t>(get(key, ~std::uint64_t{0})); }
    void set(Key key, std::uint64_t value) {
        m_values[toNumber(key)] = value;
        m_present |= std::uint64_t{1} << toNumber(key);
    }
    void setNumber(Key key, std::int64_t value) { set(key, static_cast<std::uint64_t>(value)); }
    void clear(Key key) { m_present &= ~(std::uint64_t{1} << toNumber(key)); }

    /// Its event has values in the namespace `extra`.
    bool hasExtras = false;

    /// It was only put into a graph, and did not run.
    bool isCaptured() const { return has(Key::Captured) ? get(Key::Captured) == 1 : get(Key::GraphId) != 0; }

    bool operator<(const ApiCall& other) const {
        return std::tuple(get(Key::Entry), start, event) <
               std::tuple(other.get(Key::Entry), other.start, other.event);
    }

private:
    std::uint64_t m_present = 0;
    std::array<std::uint64_t, kKeyCount> m_values{};
};

/// Exports and importers keep some numbers as text: "0x7f00", "-1" or "ncclFloat32".
std::optional<std::uint64_t> numberIn(const Value& value);
/// A list of 64-bit numbers, or of 32-bit ones as Binary, or text such as "[1, 2]". Nothing for any other.
std::optional<std::vector<std::uint64_t>> listIn(const Value& value, ValueKind kind);
/// "ncclFloat32" or "ncclSum". Empty for any other key, and for a number that has no name.
std::string_view enumeratorOf(Key key, std::uint64_t value);

/// ncclDataType_t.
enum class DataType : std::uint8_t {
    Int8,
    Uint8,
    Int32,
    Uint32,
    Int64,
    Uint64,
    Float16,
    Float32,
    Float64,
    Bfloat16,
    Float8e4m3,
    Float8e5m2,
    Unknown,
};
/// ncclRedOp_t. The numbers of custom ones differ between ranks.
enum class Reduction : std::uint8_t { Sum, Product, Maximum, Minimum, Average, Custom, Unknown };

/// 1 for an unknown one.
std::uint64_t sizeOf(DataType type);

}  // namespace lanescope::collectives
