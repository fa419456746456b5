#include "core/collectives/pytorch_records.h"

#include <algorithm>
#include <numeric>

#include "core/base/communicator_ids.h"
#include "core/base/decimal.h"
#include "core/base/strings.h"
#include "core/trace/job_properties.h"

namespace lanescope::collectives {
namespace {

constexpr std::string_view kAnnotationLead = "nccl:";

/// The values of an event, by name.
class Named {
public:
    Named(const Trace& trace, const Event& event, std::span<const Value> values)
        : m_fields(trace.signature(event.signature).fields), m_values(values) {}

    std::string_view text(std::string_view name) const { return asText(find(name).bytes); }
    std::optional<std::uint64_t> number(std::string_view name) const { return numberIn(find(name)); }
    /// Nothing also for one that the profiler has cut short.
    std::optional<std::vector<std::uint64_t>> list(std::string_view name) const {
        return listIn(find(name), ValueKind::Text);
    }

private:
    Value find(std::string_view name) const {
        const auto index =
            static_cast<std::size_t>(std::ranges::find(m_fields, name, &Field::name) - m_fields.begin());
        return index < std::min(m_fields.size(), m_values.size()) ? m_values[index] : Value();
    }

    const std::vector<Field>& m_fields;
    std::span<const Value> m_values;
};

std::string squeezed(std::string_view name) {
    std::string word;
    for (const char letter : name) {
        if (letter != '_') word += toLower(letter);
    }
    return word;
}

std::optional<Function> functionOf(std::string_view name) {
    using enum Function;
    const std::string word = squeezed(name);
    // The longer of two that start alike comes first.
    for (const auto& [lead, function] : {std::pair("allreduce", AllReduce),
                                         {"barrier", AllReduce},
                                         {"allgather", AllGather},
                                         {"reducescatter", ReduceScatter},
                                         {"reduce", Reduce},
                                         {"broadcast", Broadcast},
                                         {"alltoall", AllToAllv},
                                         {"gather", Gather},
                                         {"scatter", Scatter},
                                         {"send", Send},
                                         {"recv", Recv}}) {
        if (word.starts_with(lead)) return function;
    }
    return std::nullopt;
}

/// By the name of a ScalarType, or of its type in C++.
std::optional<DataType> dataTypeOf(std::string_view name) {
    using enum DataType;
    const std::string word = squeezed(name.starts_with("c10::") ? name.substr(5) : name);
    for (const auto& [known, type] : {std::pair("float", Float32),
                                      {"bfloat16", Bfloat16},
                                      {"half", Float16},
                                      {"double", Float64},
                                      {"int", Int32},
                                      {"long", Int64},
                                      {"long int", Int64},
                                      {"char", Int8},
                                      {"signed char", Int8},
                                      {"byte", Uint8},
                                      {"unsigned char", Uint8},
                                      {"bool", Uint8},
                                      {"uint32", Uint32},
                                      {"uint64", Uint64}}) {
        if (word == known) return type;
    }
    if (word.starts_with("float8")) return contains(word, "e5m2") ? Float8e5m2 : Float8e4m3;
    return std::nullopt;
}

std::uint64_t sumOf(const std::vector<std::uint64_t>& list) {
    return std::accumulate(list.begin(), list.end(), std::uint64_t{0});
}

std::uint64_t hashOf(std::string_view text) {
    std::uint64_t hash = 0;
    for (const char letter : text) hash = childCommunicatorId(hash, 0, letter);
    return hash;
}

/// A record's "Rank" is that of the peer or the root in some versions.
std::optional<std::uint64_t> rankInGroup(const Named& record, std::int64_t rank) {
    const auto first = static_cast<std::int64_t>(record.number("Global rank start").value_or(-1));
    const auto stride = static_cast<std::int64_t>(record.number("Global rank stride").value_or(0));
    if (rank >= 0 && first >= 0 && stride > 0 && rank >= first) return (rank - first) / stride;
    if (const auto ranks = record.list("Process Group Ranks"); ranks && rank >= 0) {
        if (ranks->empty()) return rank;
        if (const auto found = std::ranges::find(*ranks, rank); found != ranks->end())
            return found - ranks->begin();
    }
    return record.number("Rank");
}

void readSizes(const Named& record, ApiCall& call) {
    const std::uint64_t size = std::max<std::uint64_t>(call.get(Key::RankCount), 1);
    const std::uint64_t in = record.number("In msg nelems").value_or(0);
    const std::uint64_t out = record.number("Out msg nelems").value_or(0);
    const bool isCountedAfter =
        call.function == Function::ReduceScatter || call.function == Function::Scatter;
    call.set(Key::Count, isCountedAfter ? out : in);
    if (call.function == Function::AllToAllv && trimmed(record.text("In split size"), "[] ").empty() &&
        trimmed(record.text("Out split size"), "[] ").empty()) {
        call.function = Function::AllToAll;
        call.set(Key::Count, in / size);
    }
    if (const std::optional<DataType> type = dataTypeOf(record.text("dtype")))
        call.set(Key::DataType, toNumber(*type));
}

void readGroup(const Named& record, std::int64_t rank, ApiCall& call) {
    const std::uint64_t id = childCommunicatorId(
        hashOf(record.text("Process Group Name")), record.number("Process Group Name").value_or(0),
        static_cast<std::int64_t>(hashOf(record.text("Process Group Ranks"))));
    call.set(Key::Comm, id);
    call.set(Key::CommId, id);
    call.set(Key::RankCount, record.number("Group size").value_or(0));
    if (const auto own = rankInGroup(record, rank)) call.set(Key::Rank, *own);
    if (call.function == Function::Send || call.function == Function::Recv) {
        if (const auto peer = record.number(call.function == Function::Send ? "Dst Rank" : "Src Rank"))
            call.set(Key::Peer, *peer);
    } else if (const auto sequence = record.number("Seq")) {
        call.set(Key::Sequence, *sequence);
    }
}

/// It has the shapes of the inputs, if they were asked for: "[[1024, 8]]" and ["float"].
void readAnnotation(const Named& annotation, ApiCall& call) {
    const std::string_view shapes = trimmed(annotation.text("Input Dims"), "[ ");
    if (const auto sides = listIn(Value::text(shapes.substr(0, shapes.find(']'))), ValueKind::Text);
        sides && !shapes.empty()) {
        const std::uint64_t count =
            std::accumulate(sides->begin(), sides->end(), std::uint64_t{1}, std::multiplies());
        call.set(Key::Count,
                 call.function == Function::ReduceScatter ? count / call.get(Key::RankCount) : count);
    }
    const std::string_view types = trimmed(annotation.text("Input type"), "[\" ");
    if (const auto type = dataTypeOf(types.substr(0, types.find('"'))))
        call.set(Key::DataType, toNumber(*type));
}

}  // namespace

bool isPytorchRecord(EventKind kind, std::string_view name) {
    return kind == EventKind::Operator ? name == "record_param_comms"
                                       : kind == EventKind::Marker && name.starts_with(kAnnotationLead);
}

PytorchRecords::PytorchRecords(const Trace& trace, TrackId process)
    : m_trace(trace),
      m_rank(parseInteger(propertyOf(trace, process, property::kRank)).value_or(-1)),
      m_worldSize(parseInteger(propertyOf(trace, process, property::kWorldSize)).value_or(0)),
      m_hasOperators(contains(propertyOf(trace, process, property::kFormat), "PyTorch")) {}

bool PytorchRecords::read(const PlacedEvent& event, std::span<const Value> values, ApiCall& call) {
    const Named record(m_trace, event, values);
    const bool isAnnotation = event.kind == EventKind::Marker;
    const std::string_view name = isAnnotation ? m_trace.text(event.name).substr(kAnnotationLead.size())
                                               : record.text("Collective name");
    m_hasNamedOperators = m_hasNamedOperators || (!isAnnotation && !name.empty());
    const std::optional<Function> function = functionOf(name);
    if (!function || (m_barrier && m_barrier->id.track == event.id.track && event.end <= m_barrier->end))
        return false;
    call.function = *function;
    if (isAnnotation) {
        // It does not name its group, so that is taken to be the whole job.
        call.set(Key::Comm, 1);
        call.setNumber(Key::RankCount, m_worldSize);
        if (m_rank >= 0) call.setNumber(Key::Rank, m_rank);
        if (m_worldSize > 0) readAnnotation(record, call);
        return true;
    }
    readGroup(record, m_rank, call);
    readSizes(record, call);
    if (name == "barrier") {
        m_barrier = event;
        call.set(Key::Count, 1);
        call.set(Key::DataType, toNumber(DataType::Float32));
    }
    return true;
}

ExchangeCounts pytorchExchangeCounts(const Trace& trace, EventId record, std::size_t ranks) {
    ExchangeCounts counts;
    trace.visitWithValues(record, [&](const PlacedEvent& event, std::span<const Value> values) {
        const Named named(trace, event, values);
        // The splits count rows, and are empty where they are even.
        const auto elementsOf = [&](std::string_view splits, std::string_view total) {
            std::optional<std::vector<std::uint64_t>> rows = named.list(splits);
            if (!rows) return std::vector<std::uint64_t>();
            if (rows->empty()) rows->assign(ranks, 1);
            const std::uint64_t width =
                named.number(total).value_or(0) / std::max<std::uint64_t>(sumOf(*rows), 1);
            for (std::uint64_t& count : *rows) count *= width;
            return std::move(*rows);
        };
        counts = {elementsOf("In split size", "In msg nelems"),
                  elementsOf("Out split size", "Out msg nelems")};
    });
    return counts;
}

std::string pytorchGroupName(const Trace& trace, EventId record) {
    std::string name;
    trace.visitWithValues(record, [&](const PlacedEvent& event, std::span<const Value> values) {
        name = Named(trace, event, values).text("Process Group Description");
    });
    return name == "undefined" ? "" : name;
}

}  // namespace lanescope::collectives
