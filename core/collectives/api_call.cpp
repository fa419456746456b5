#include "core/collectives/api_call.h"

#include <algorithm>
#include <cstring>

#include "core/base/decimal.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"

namespace lanescope::collectives {
namespace {

constexpr std::array<std::string_view, toNumber(Function::Other) + 1> kLogNames{"Broadcast",
                                                                                "Reduce",
                                                                                "AllGather",
                                                                                "ReduceScatter",
                                                                                "AllReduce",
                                                                                "AllReduceWithBias",
                                                                                "Send",
                                                                                "Recv",
                                                                                "AllToAll",
                                                                                "AllToAllv",
                                                                                "Gather",
                                                                                "Scatter",
                                                                                "Bcast",
                                                                                "GroupStart",
                                                                                "GroupEnd",
                                                                                "GroupSimulatedEnd",
                                                                                "GetUniqueId",
                                                                                "CommInitDev",
                                                                                "CommInitRank",
                                                                                "CommInitAll",
                                                                                "CommInitRankConfig",
                                                                                "CommSplit",
                                                                                "CommFinalize",
                                                                                "CommDestroy",
                                                                                "CommAbort",
                                                                                "CommRegister",
                                                                                "CommDeregister",
                                                                                "MemAlloc",
                                                                                "MemFree",
                                                                                "RedOpCreatePreMulSum",
                                                                                "RedOpDestroy",
                                                                                "OtherCall"};

constexpr std::pair<std::string_view, Function> kOtherNames[] = {
    {"AlltoAll", Function::AllToAll},
    {"AlltoAllv", Function::AllToAllv},
    {"AllToAllPivot", Function::AllToAll},
    {"AlltoAllPivot", Function::AllToAll},
    {"GroupSimulateEnd", Function::GroupSimulatedEnd},
    {"CommInitRankScalable", Function::CommInitRankConfig},
    {"CommShrink", Function::CommShrink},
    {"CommWindowRegister", Function::CommRegister},
    {"CommWindowDeregister", Function::CommDeregister}};

using enum ValueKind;
constexpr std::array<std::pair<std::string_view, ValueKind>, kKeyCount> kKeys{{
    {"sendbuff", Pointer},
    {"sendbuff.base", Pointer},
    {"sendbuff.size", Unsigned},
    {"recvbuff", Pointer},
    {"recvbuff.base", Pointer},
    {"recvbuff.size", Unsigned},
    {"buff", Pointer},
    {"buff.base", Pointer},
    {"buff.size", Unsigned},
    {"acc", Pointer},
    {"count", Unsigned},
    {"datatype", Signed},
    {"op", Signed},
    {"root", Signed},
    {"peer", Signed},
    {"comm", Pointer},
    {"stream", Pointer},
    {"commId", Pointer},
    {"rank", Signed},
    {"nranks", Signed},
    {"device", Signed},
    {"dev", Signed},
    {"opCount", Unsigned},
    {"sequence", Unsigned},
    {"task", Signed},
    {"graphID", Unsigned},
    {"captured", Signed},
    {"groupDepth", Signed},
    {"color", Signed},
    {"key", Signed},
    {"newcomm", Pointer},
    {"newCommId", Pointer},
    {"handle", Pointer},
    {"size", Unsigned},
    {"ptr", Pointer},
    {"scalar", Pointer},
    {"residence", Signed},
    {"entry", Unsigned},
    {"graph", Pointer},
    {"graphExec", Pointer},
    {"", Unsigned},
    {"", Unsigned},
}};

/// What other tools, and the GPU runtimes, call them.
constexpr std::pair<std::string_view, Key> kOtherKeys[] = {
    {"sendcount", Key::Count},       {"recvcount", Key::Count},     {"pGraph", Key::Graph},
    {"phGraph", Key::Graph},         {"hGraph", Key::Graph},        {"pGraphExec", Key::GraphExec},
    {"phGraphExec", Key::GraphExec}, {"hGraphExec", Key::GraphExec}};

constexpr std::array<std::string_view, toNumber(DataType::Unknown)> kDataTypes{
    "ncclInt8",    "ncclUint8",   "ncclInt32",   "ncclUint32",   "ncclInt64",      "ncclUint64",
    "ncclFloat16", "ncclFloat32", "ncclFloat64", "ncclBfloat16", "ncclFloat8e4m3", "ncclFloat8e5m2"};
constexpr std::array<std::string_view, toNumber(Reduction::Custom)> kReductions{
    "ncclSum", "ncclProd", "ncclMax", "ncclMin", "ncclAvg"};
constexpr std::array<std::string_view, 2> kResidences{"ncclScalarDevice", "ncclScalarHostImmediate"};

std::span<const std::string_view> enumeratorsOf(Key key) {
    switch (key) {
    case Key::DataType: return kDataTypes;
    case Key::Reduction: return kReductions;
    case Key::Residence: return kResidences;
    default: return {};
    }
}

std::optional<std::uint64_t> numberInText(std::string_view text) {
    if (text.starts_with("0x")) return parseNumber(text.substr(2), 16);
    if (text.starts_with('-')) return parseInteger(text);
    if (!text.starts_with("nccl")) return parseNumber(text);
    for (const Key key : {Key::DataType, Key::Reduction, Key::Residence}) {
        const std::span<const std::string_view> names = enumeratorsOf(key);
        if (const auto found = std::ranges::find(names, text); found != names.end())
            return found - names.begin();
    }
    return std::nullopt;
}

template <typename Element>
std::vector<std::uint64_t> elementsOf(ByteView bytes) {
    std::vector<std::uint64_t> list;
    for (Element element = 0; bytes.size() >= sizeof element; bytes = bytes.subspan(sizeof element)) {
        std::memcpy(&element, bytes.data(), sizeof element);
        list.push_back(static_cast<std::uint64_t>(element));
    }
    return list;
}

}  // namespace

std::string_view logNameOf(Function function) {
    return kLogNames.at(toNumber(function));
}

std::string callNameOf(Function function) {
    return "nccl" +
           std::string(function == Function::GroupSimulatedEnd ? "GroupSimulateEnd" : logNameOf(function));
}

std::optional<Function> functionCalled(std::string_view name) {
    // RCCL hands some operations to MSCCL++.
    if (constexpr std::string_view kLead = "mscclpp_"; name.starts_with(kLead))
        name.remove_prefix(kLead.size());
    if (!name.starts_with("nccl")) return std::nullopt;
    name.remove_prefix(4);
    if (const auto* found = std::ranges::find(kLogNames, name); found != kLogNames.end())
        return static_cast<Function>(found - kLogNames.begin());
    for (const auto& [other, function] : kOtherNames) {
        if (name == other) return function;
    }
    return Function::Other;
}

std::string_view nameOf(Key key) {
    return kKeys[toNumber(key)].first;
}

ValueKind kindOf(Key key) {
    return kKeys[toNumber(key)].second;
}

std::optional<Key> keyNamed(std::string_view name) {
    for (std::size_t key = 0; key < kKeyCount && !name.empty(); ++key) {
        if (kKeys[key].first == name) return static_cast<Key>(key);
    }
    for (const auto& [other, key] : kOtherKeys) {
        if (name == other) return key;
    }
    return std::nullopt;
}

std::optional<std::uint64_t> numberIn(const Value& value) {
    if (value.form == Value::Form::Number) return value.bits;
    return value.form == Value::Form::Data ? numberInText(asText(value.bytes)) : std::nullopt;
}

std::optional<std::vector<std::uint64_t>> listIn(const Value& value, ValueKind kind) {
    if (value.form != Value::Form::Data) return std::nullopt;
    if (kind == Binary) return elementsOf<std::int32_t>(value.bytes);
    if (kind != Text) return elementsOf<std::uint64_t>(value.bytes);
    std::vector<std::uint64_t> list;
    for (std::string_view rest = trimmed(asText(value.bytes), "[] "); !rest.empty();) {
        const std::optional<std::uint64_t> element = numberInText(trimmed(takeUpTo(rest, ',')));
        if (!element) return std::nullopt;
        list.push_back(*element);
    }
    return list;
}

std::string_view enumeratorOf(Key key, std::uint64_t value) {
    const std::span<const std::string_view> names = enumeratorsOf(key);
    return value < names.size() ? names[value] : std::string_view();
}

std::uint64_t sizeOf(DataType type) {
    constexpr std::array<std::uint8_t, toNumber(DataType::Unknown) + 1> kSizes{1, 1, 4, 4, 8, 8, 2,
                                                                               4, 8, 2, 1, 1, 1};
    return kSizes[toNumber(type)];
}

}  // namespace lanescope::collectives
