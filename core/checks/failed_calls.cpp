#include "core/checks/failed_calls.h"

#include <ranges>
#include <set>
#include "core/base/strings.h"
#include "core/collectives/call_reader.h"

namespace lanescope::checks {
namespace {

/// Programs and libraries make these calls to learn whether something is so, and an error is the answer.
bool isAnswer(std::string_view call, std::string_view result) {
    if (containsAny(result, {"PeerAccessAlreadyEnabled", "PEER_ACCESS_ALREADY_ENABLED", "CudartUnloading",
                             "DEINITIALIZED", "INFO_NOT_AVAILABLE", "DEVICE_NOT_FOUND",
                             "HostMemoryAlreadyRegistered"})) {
        return true;
    }
    const bool asksOpenCl =
        call.starts_with("clGet") && call.ends_with("Info") && contains(result, "INVALID_VALUE");
    return asksOpenCl || containsAny(call, {"PointerGetAttribute", "GetProcAddress", "GetDriverEntryPoint",
                                            "cuCtxGet", "GetExportTable", "MemPtrGetInfo", "HostGetFlags"});
}

/// NCCL and RCCL try what the machine may not allow, and then go another way. They do so inside the program's
/// call, or on a thread of their own.
class LibraryProbes {
public:
    explicit LibraryProbes(const Trace& trace)
        : m_trace(trace), m_hasLibrary(collectives::mayHoldCollectives(trace)) {}

    bool contain(const PlacedEvent& event) const {
        if (!m_hasLibrary || event.kind != EventKind::Call || isOfLibrary(event)) return false;
        const Track& thread = m_trace.track(event.id.track);
        if (thread.name.starts_with("NCCL ") || thread.name.starts_with("RCCL ")) return true;
        const Time born = m_trace.event({event.id.track, 0}).value_or(event).start;
        bool isInside = false;
        for (std::uint32_t index = 0; const Track& other : m_trace.tracks()) {
            const TrackId id{index++};
            if (other.kind != TrackKind::Thread || other.parent != thread.parent) continue;
            // A helper has no name. It starts within its call, or soon after one that goes on in the
            // background.
            const bool isOwn = id == event.id.track;
            const TimeRange range = isOwn ? TimeRange{event.start, event.start + 1}
                                          : TimeRange{std::max(born, kMinTime + kSoon) - kSoon, born + 1};
            m_trace.forEachEvent(id, range, [&](const PlacedEvent& it) {
                isInside = isInside || (isOfLibrary(it) && !it.has(EventFlags::Failed) &&
                                        (it.end >= event.end || it.result != 0));
            });
        }
        return isInside;
    }

private:
    static constexpr Time kSoon = 100'000'000;

    bool isOfLibrary(const Event& call) const {
        return collectives::functionCalled(m_trace.text(call.name)).has_value();
    }

    const Trace& m_trace;
    bool m_hasLibrary;
};

bool repeatsLastError(std::string_view call) {
    return containsAny(call, {"GetLastError", "PeekAtLastError"});
}

std::vector<PlacedEvent> failuresOf(const Trace& trace, const std::stop_token& stop) {
    std::vector<PlacedEvent> failures;
    if (std::ranges::none_of(trace.totals().byName, [](const NameTotals& it) { return it.failed > 0; }))
        return failures;
    for (std::uint32_t track = 0; track < trace.tracks().size(); ++track) {
        const auto add = [&](const PlacedEvent& event) {
            if (event.has(EventFlags::Failed)) failures.push_back(event);
        };
        trace.forEachEvent(TrackId{track}, {}, add, stop);
    }
    std::ranges::stable_sort(failures, {}, &Event::start);
    return failures;
}

/// How many launches were called before this time.
std::uint64_t launchesBefore(const Trace& trace, Time time) {
    const auto numbers = std::views::iota(std::uint64_t{0}, trace.launchCount());
    const auto later = std::ranges::partition_point(
        numbers, [&](std::uint64_t it) { return trace.launch(it).callTime < time; });
    return later == numbers.end() ? trace.launchCount() : *later;
}

std::string argumentsOf(const Trace& trace, EventId call) {
    std::string text;
    for (const NamedValue& value : trace.details(call).values) {
        if (!value.text.empty() && !value.field.out && value.field.name != "return")
            text +=
                fmt::format("{}{} = {}", text.empty() ? "" : ", ", value.field.name, elided(value.text, 40));
    }
    return elided(text, 200);
}

}  // namespace

void findFailedCalls(const Trace& trace, Results& results, const std::stop_token& stop) {
    std::set<std::string> seen;
    std::set<std::int32_t> codes;
    const LibraryProbes probes(trace);
    for (const PlacedEvent& event : failuresOf(trace, stop)) {
        const std::string name(trace.text(event.name));
        const std::string result = trace.resultText(event);
        if (!codes.insert(event.result).second && repeatsLastError(name)) continue;
        const bool isProbe = probes.contain(event);
        const std::string key = fmt::format("{} {} {}", name, result, isProbe);
        if (!seen.insert(key).second) {
            results.add({.kind = Kind::ApiError}, key);
            continue;
        }
        Finding finding{
            .kind = Kind::ApiError, .isNote = isProbe || isAnswer(name, result), .call = event.id};
        if (event.kind == EventKind::Call) {
            const std::uint64_t before = launchesBefore(trace, event.start);
            finding.message =
                fmt::format("{}({}) failed with {}{}.", name, argumentsOf(trace, event.id), result,
                            before == 0 ? "" : fmt::format(", after launch {}", before - 1));
            if (isProbe)
                finding.message += " The collectives library made this call, and went on without it.";
            if (before > 0) {
                finding.launch = before - 1;
                finding.kernel = trace.kernel(trace.launch(before - 1).kernel).name;
            }
        } else {
            finding.message =
                fmt::format("{} ended on the device with {}.", name, result.empty() ? "an error" : result);
            finding.launch = trace.launchOf(event);
            finding.kernel = finding.launch ? name : "";
        }
        results.add(finding, key);
    }
}

}  // namespace lanescope::checks
