#include "app/cli/collectives_json.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "core/collectives/process_tracks.h"
#include "core/collectives/wording.h"

namespace lanescope::cli {
namespace {

using namespace collectives;

template <typename Value>
Json when(bool isKnown, const Value& value) {
    return isKnown ? Json(value) : Json();
}

Json rankJson(const Trace& trace, const JobReport& report, std::size_t index) {
    const Rank& rank = report.job.ranks[index];
    const RankTime& time = report.study.ranks[index];
    const bool hasKernels = time.communicating > 0;
    Json causes = Json::array();
    for (const LateCause& cause : time.causes)
        causes.push_back({{"what", toText(cause)}, {"name", orNull(cause.name)}, {"share", cause.share}});
    return {{"rank", rank.number},
            {"host", orNull(std::string(hostOf(trace, rank.process)))},
            {"pid", trace.track(rank.process).number},
            {"device", when(rank.device >= 0, rank.device)},
            {"calls", rank.calls.size()},
            {"times_late", when(time.arrivals > 0, time.timesLate)},
            {"delay_ns", when(time.arrivals > 0, time.delay)},
            {"waiting_ns", when(hasKernels, time.waiting)},
            {"transfer_ns", when(hasKernels, time.transfer)},
            {"communication_ns", when(hasKernels, time.communicating)},
            {"hidden_ns", when(hasKernels, time.overlapped)},
            {"late_causes", causes}};
}

Json communicatorJson(const Job& job, const Communicator& it) {
    Json ranks = Json::array();
    for (const Communicator::Seat& seat : it.seats) ranks.push_back(job.ranks[seat.rank].number);
    return {{"id", when(it.id != 0, fmt::format("{:#x}", it.id))},
            {"name", orNull(it.name)},
            {"size", it.size},
            {"ranks", ranks},
            {"guessed", it.isGuessed || it.hasMadeUpRanks}};
}

Json timedOperationJson(const Trace& trace, const JobReport& report, std::uint32_t index) {
    const Job& job = report.job;
    const OperationTime& time = report.study.operations[index];
    const std::optional<Rates> rates = ratesOf(job, report.study, index);
    const double rate = rates ? rates->bytes / rates->seconds : 0;
    const Operation& operation = job.operations[index];
    Json object = operationJson(job, index);
    object["start_ns"] = time.hasArrivals() ? Json(time.first - trace.span().begin) : Json();
    object["last_rank"] = when(time.hasArrivals(), job.ranks[time.lastRank].number);
    object["late_ns"] = when(time.hasArrivals(), time.last - time.typical);
    object["waiting_ns"] = when(time.hasKernels(), time.waiting);
    object["transfer_ns"] = when(time.hasKernels(), time.transfer());
    object["algbw"] = when(rates.has_value(), rate);
    object["busbw"] =
        when(rates.has_value(), rate * busFactor(job.call(job.leadOf(operation)).kind,
                                                 job.communicators[operation.communicator].size));
    return object;
}

}  // namespace

Json operationJson(const Job& job, std::uint32_t index) {
    const Operation& operation = job.operations[index];
    const CallRef lead = job.leadOf(operation);
    const Call& call = job.call(lead);
    const Json own = job.ranks[lead.rank].number;
    const Json peer = call.peer >= 0 ? orNull(jobRankOf(job, operation.communicator, call.peer)) : Json();
    return {{"operation", index},
            {"communicator", operation.communicator},
            {"number", operation.number},
            {"kind", toText(call.kind)},
            {"count", call.count},
            {"type", orNull(toText(call.type))},
            {"reduction", orNull(std::string(toText(call.reduction)))},
            {"root", when(hasRoot(call.kind), peer)},
            {"sender", when(isTransfer(call.kind), call.kind == Kind::Send ? own : peer)},
            {"receiver", when(isTransfer(call.kind), call.kind == Kind::Send ? peer : own)},
            {"bytes", when(call.type != DataType::Unknown, bytesOf(job, operation))},
            {"ranks", operation.callCount}};
}

Json jobJson(const Trace& trace, const JobReport& report) {
    const auto& [job, faults, study] = report;
    if (job.ranks.empty() && job.caveats.empty()) return {};
    Json object{{"size", job.size},
                {"operation_count", job.operations.size()},
                {"errors", std::ranges::count(faults.list, false, &Fault::isNote)}};
    for (const char* key : {"stragglers", "ranks", "communicators", "bandwidth", "clocks"})
        object[key] = Json::array();
    for (const std::uint32_t index : study.lateRanks) {
        if (study.ranks[index].isStraggler) object["stragglers"].push_back(job.ranks[index].number);
    }
    for (std::size_t index = 0; index < job.ranks.size(); ++index)
        object["ranks"].push_back(rankJson(trace, report, index));
    for (const Communicator& communicator : job.communicators)
        object["communicators"].push_back(communicatorJson(job, communicator));
    for (const BandwidthClass& it : study.bandwidth) {
        object["bandwidth"].push_back({{"kind", toText(it.kind)},
                                       {"ranks", it.ranks},
                                       {"bytes", it.meanBytes()},
                                       {"count", it.count},
                                       {"algbw", it.algorithmRate()},
                                       {"busbw", it.busRate()}});
    }
    for (const Clock& clock : job.clocks) {
        object["clocks"].push_back({{"name", orNull(clock.name)},
                                    {"correction_ns", clock.correction},
                                    {"uncertainty_ns", orNull(clock.uncertainty)},
                                    {"drift", clock.fit.drift}});
    }
    object["caveats"] = job.caveats;
    return object;
}

void printWholeJobJson(const Trace& trace, const JobReport& report) {
    const auto textOf = [](const Json& json) {
        return json.dump(-1, ' ', false, Json::error_handler_t::replace);
    };
    // The long lists go out an item at a time.
    print(fmt::format("{{\"job\": {},\n\"operations\": [", textOf(jobJson(trace, report))));
    const char* separator = "\n";
    for (const std::uint32_t index : axesOf(report, std::nullopt, false).operations)
        print(std::exchange(separator, ",\n") + textOf(timedOperationJson(trace, report, index)));
    const Traffic& traffic = report.study.traffic;
    print(fmt::format("],\n\"traffic\": {{\"ranks_per_side\": {}, \"bytes\": [", traffic.ranksPerSide));
    separator = "\n";
    for (std::size_t sender = 0; sender < traffic.side; ++sender)
        print(fmt::format(
            "{}[{:.0f}]", std::exchange(separator, ",\n"),
            fmt::join(std::span(traffic.bytes).subspan(sender * traffic.side, traffic.side), ",")));
    print("]}}\n");
}

}  // namespace lanescope::cli
