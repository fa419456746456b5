#include "core/collectives/call_reader.h"

#include <algorithm>
#include "core/base/strings.h"
#include "core/collectives/graph_expander.h"
#include "core/collectives/pytorch_records.h"
#include "core/performance/name_meanings.h"
#include "core/trace/catalog.h"
#include "core/trace/external_sorter.h"

namespace lanescope::collectives {
namespace {

std::optional<Function> graphFunctionCalled(std::string_view name) {
    if (!name.starts_with("hip") && !name.starts_with("cu")) return std::nullopt;
    if (contains(name, "StreamEndCapture")) return Function::EndCapture;
    if (contains(name, "GraphInstantiate")) return Function::InstantiateGraph;
    return contains(name, "GraphLaunch") ? std::optional(Function::LaunchGraph) : std::nullopt;
}

bool isExtraList(std::string_view name) {
    return name == extra::kDeviceList || std::ranges::count(extra::kArrays, name) > 0;
}

bool isExtraText(std::string_view name) {
    return isOneOf(name, {extra::kConfig, extra::kSimulation, extra::kUnused});
}

ApiCall callAt(Function function, const PlacedEvent& event) {
    ApiCall call;
    call.function = function;
    call.flags = event.flags;
    call.result = event.result;
    call.event = event.id;
    call.thread = event.id.track;
    call.start = event.start;
    call.end = event.end;
    call.correlation = event.correlation;
    return call;
}

/// ncclBcast has one buffer for both.
void spreadBuffer(ApiCall& call) {
    using enum Key;
    for (const auto& [one, sent, received] : {std::tuple(Buffer, SendBuffer, ReceiveBuffer),
                                              {BufferBase, SendBase, ReceiveBase},
                                              {BufferSize, SendSize, ReceiveSize}}) {
        if (!call.has(one)) continue;
        call.set(sent, call.get(one));
        call.set(received, call.get(one));
    }
}

}  // namespace

bool mayHoldCollectives(const Trace& trace) {
    return std::ranges::any_of(trace.totals().byName, [&](const NameTotals& totals) {
        const std::string_view name = trace.text(totals.name);
        if (totals.kind == EventKind::Kernel) return name.starts_with("nccl");
        return totals.kind == EventKind::Call || totals.kind == EventKind::Other
                   ? functionCalled(name).has_value()
                   : isPytorchRecord(totals.kind, name);
    });
}

CallReader::CallReader(const Trace& trace)
    : m_trace(trace), m_functions(trace.catalog().strings.size()), m_kernels(m_functions.size()) {
    for (const NameTotals& totals : trace.totals().byName) {
        const std::size_t index = toNumber(totals.name);
        if (index >= m_functions.size()) continue;
        const std::string_view name = trace.text(totals.name);
        if (totals.kind == EventKind::Call) {
            const std::optional<Function> function = functionCalled(name);
            m_functions[index] = function ? function : graphFunctionCalled(name);
        } else if (totals.kind == EventKind::Kernel &&
                   classOfWork(totals.kind, name) == WorkClass::Communication) {
            const bool isOfLibrary = containsAny(name.substr(0, name.find('(')), {"nccl", "rccl", "msccl"});
            m_kernels[index] = isOfLibrary ? KernelRole::OfLibrary : KernelRole::Communicates;
        }
    }
    for (const Signature& signature : trace.catalog().signatures) {
        std::vector<std::optional<Key>>& keys = m_keys.emplace_back();
        for (const Field& field : signature.fields) keys.push_back(keyNamed(field.name));
        m_hasExtras.push_back(std::ranges::any_of(
            signature.fields, [](const Field& it) { return isExtraList(it.name) || isExtraText(it.name); }));
    }
}

ApiCall CallReader::read(Function function, const PlacedEvent& event, std::span<const Value> values) const {
    ApiCall call = callAt(function, event);
    if (toNumber(event.signature) >= m_keys.size()) return call;
    call.hasExtras = m_hasExtras[toNumber(event.signature)];
    const std::vector<std::optional<Key>>& keys = m_keys[toNumber(event.signature)];
    for (std::size_t i = 0; i < std::min(keys.size(), values.size()); ++i) {
        const std::optional<Key> key = keys[i];
        if (!key) continue;
        if (values[i].form == Value::Form::Number) {
            call.set(*key, values[i].bits);
        } else if (const std::optional<std::uint64_t> number = numberIn(values[i])) {
            call.set(*key, *number);
        }
    }
    if (function == Function::Bcast) spreadBuffer(call);
    if (function == Function::Other && call.has(Key::OpCount)) call.function = Function::UnknownOperation;
    return call;
}

void CallReader::forEachCall(const ProcessTracks& process, const LaunchFilter& isLaunch,
                             const std::function<void(const ApiCall&)>& visit,
                             const std::stop_token& stop) const {
    ExternalSorter<ApiCall> calls;
    PytorchRecords records(m_trace, process.process);
    const auto addRecord = [&](TrackId thread, const PlacedEvent& event, std::span<const Value> values) {
        if (!isPytorchRecord(event.kind, m_trace.text(event.name))) return;
        ApiCall call = callAt(Function::Other, event);
        call.thread = thread;
        if (records.read(event, values, call)) calls.add(call);
    };
    for (const TrackId thread : process.threads) {
        const auto add = [&](const PlacedEvent& event, std::span<const Value> values) {
            if (event.kind != EventKind::Call) return addRecord(thread, event, values);
            std::optional<Function> function =
                toNumber(event.name) < m_functions.size() ? m_functions[toNumber(event.name)] : std::nullopt;
            // RCCL's log names its informational calls in no fixed way.
            if (!function && values.size() == 1) {
                if (const ApiCall call = read(Function::Other, event, values); call.has(Key::Entry))
                    calls.add(call);
            }
            if (function) {
                calls.add(read(*function, event, values));
            } else if (event.correlation != 0 && isLaunch && isLaunch(event.correlation)) {
                calls.add(callAt(Function::Launch, event));
            }
        };
        m_trace.forEachEventWithValues(thread, {}, add, stop);
    }
    for (const TrackId markers : records.needsAnnotations() ? process.markers : std::vector<TrackId>()) {
        const TrackId thread = m_trace.track(markers).parent.value_or(markers);
        m_trace.forEachEventWithValues(
            markers, {},
            [&](const PlacedEvent& event, std::span<const Value> values) {
                addRecord(thread, event, values);
            },
            stop);
    }

    GraphExpander graphs(visit);
    while (calls.next()) graphs.add(calls.record());
}

Extras extrasOf(const Trace& trace, EventId call) {
    Extras extras;
    trace.visitWithValues(call, [&](const PlacedEvent& event, std::span<const Value> values) {
        const std::vector<Field>& fields = trace.signature(event.signature).fields;
        for (std::size_t i = 0; i < std::min(fields.size(), values.size()); ++i) {
            const std::string_view name = fields[i].name;
            if (isExtraList(name)) {
                if (auto list = listIn(values[i], fields[i].kind)) extras.lists[name] = std::move(*list);
            } else if (isExtraText(name)) {
                extras.texts[name] = asText(values[i].bytes);
            }
        }
    });
    return extras;
}

ExchangeCounts exchangeCountsOf(const Trace& trace, EventId call, std::size_t ranks) {
    Extras extras = extrasOf(trace, call);
    ExchangeCounts counts{std::move(extras.lists[extra::kArrays[0]]),
                          std::move(extras.lists[extra::kArrays[2]])};
    if (counts.sent.empty()) counts = pytorchExchangeCounts(trace, call, ranks);
    return counts.sent.size() == ranks && counts.received.size() == ranks ? counts : ExchangeCounts();
}

}  // namespace lanescope::collectives
