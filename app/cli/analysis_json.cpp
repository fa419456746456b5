#include "app/cli/analysis_json.h"

#include <cmath>

#include "app/cli/data_differences.h"
#include "app/cli/json_output.h"
#include "core/debuginfo/names.h"
#include "core/performance/name_meanings.h"
#include "core/performance/work_tracks.h"
#include "core/report/cells.h"

namespace lanescope::cli {
namespace {

template <typename Items, typename Convert>
Json listOf(const Items& items, Convert convert) {
    Json list = Json::array();
    for (const auto& item : items) list.push_back(convert(item));
    return list;
}

Json known(std::uint32_t number) {
    return number == KernelNeeds::kUnknown ? Json() : Json(number);
}

Json spreadJson(const Spread& spread) {
    if (spread.count == 0) return {};
    return {{"count", spread.count},      {"total_ns", spread.total}, {"min_ns", spread.min},
            {"median_ns", spread.median}, {"p90_ns", spread.p90},     {"p99_ns", spread.p99},
            {"max_ns", spread.max}};
}

class AnalysisJson {
public:
    AnalysisJson(const Trace& trace, const Analysis& analysis)
        : m_trace(trace), m_analysis(analysis), m_names(trace) {}

    Json write() const {
        const auto all = [this](const auto& items) {
            return listOf(items, [this](const auto& item) { return of(item); });
        };
        return {{"range", of(m_analysis.range)},
                {"active", m_analysis.active.length() > 0 ? of(m_analysis.active) : Json()},
                {"emulated", orNull(m_trace.info().emulatedArch)},
                {"advice", all(m_analysis.advice)},
                {"devices", all(m_analysis.devices)},
                {"kernels", namesOf(EventKind::Kernel)},
                {"calls", namesOf(EventKind::Call)},
                {"copies", all(m_analysis.copies)},
                {"memory", all(m_analysis.memory)},
                {"ranges", all(m_analysis.ranges)},
                {"occupancy", all(m_analysis.shapes)},
                {"lacks", m_analysis.lacks}};
    }

private:
    Time since(Time time) const { return time - m_trace.span().begin; }
    Json of(TimeRange range) const {
        return {{"start_ns", since(range.begin)}, {"end_ns", since(range.end)}};
    }

    Json of(const Series& series) const {
        if (series.values().empty()) return {};
        return {{"start_ns", since(series.range().begin)},
                {"step_ns", series.bin(0).length()},
                {"values", series.values()}};
    }

    Json of(const Advice& advice) const {
        return {{"kind", toText(advice.kind)}, {"title", advice.title},  {"evidence", advice.evidence},
                {"remedy", advice.remedy},     {"cost_ns", advice.cost}, {"share", advice.share},
                {"basis", advice.basis},       {"count", advice.count},  {"example", of(advice.example)}};
    }

    Json of(const DeviceAnalysis& device) const {
        const Track& track = m_trace.track(device.device);
        const LaunchLatency& latency = device.latency;
        Json json{{"title", deviceTitle(m_trace, device.device)},
                  {"process", m_trace.track(processOfTrack(m_trace, device.device)).number},
                  {"device", track.kind == TrackKind::Device ? Json(track.number) : Json()},
                  {"busy_ns", device.time.busy},
                  {"idle_ns", m_analysis.range.length() - device.time.busy},
                  {"overlap_ns", device.time.overlap}};
        for (std::size_t i = 0; const DeviceTime::OfClass& time : device.time.classes)
            json["work"][std::string(toText(static_cast<WorkClass>(i++)))] = {{"busy_ns", time.busy},
                                                                              {"exposed_ns", time.exposed}};
        for (std::size_t i = 0; const IdleTime::OfCause& time : device.idle.causes)
            json["idle"][std::string(toText(static_cast<IdleCause>(i++)))] = {{"total_ns", time.total},
                                                                              {"gaps", time.gaps}};
        json["launch_latency"] = spreadJson(latency.onIdleDevice);
        json["queue_wait"] = spreadJson(latency.inQueue);
        json["queue_depth"] = latency.inQueue.count == 0
                                  ? Json()
                                  : Json{{"mean", latency.meanDepth}, {"max", latency.maxDepth}};
        json["phases"] = latency.running.count == 0 ? Json()
                                                    : Json{{"queued", spreadJson(latency.queued)},
                                                           {"submitted", spreadJson(latency.submitted)},
                                                           {"running", spreadJson(latency.running)}};
        return json;
    }

    Json of(const CopyClass& copies) const {
        const bool isSized = copies.leastBytes > 0;
        return {{"direction", orNull(std::string(toText(copies.direction)))},
                {"pinned", copies.hostMemory == HostMemory::Unknown
                               ? Json()
                               : Json(copies.hostMemory == HostMemory::Pinned)},
                {"least_bytes", isSized ? Json(copies.leastBytes) : Json()},
                {"count", copies.count},
                {"bytes", isSized ? Json(copies.bytes) : Json()},
                {"total_ns", copies.time},
                {"bytes_per_second", copies.rate() > 0 ? Json(copies.rate()) : Json()}};
    }

    Json of(const DeviceMemory& memory) const {
        return {{"process", m_trace.track(memory.process).number},
                {"device", memory.device < 0 ? Json() : Json(memory.device)},
                {"peak_bytes", memory.peak},
                {"peak_at_ns", since(memory.peakTime)},
                {"over_time", of(memory.bytes)}};
    }

    Json of(const RangeTime& range) const {
        return {{"kind", toText(range.kind)},    {"name", m_trace.text(range.name)},
                {"count", range.count},          {"host_ns", range.hostTime},
                {"device_ns", range.deviceTime}, {"own_device_ns", range.ownDeviceTime},
                {"device_work", range.workCount}};
    }

    Json of(const KernelShape& shape) const {
        const KernelNeeds& needs = shape.needs;
        const std::optional<Occupancy>& occupancy = shape.occupancy;
        return {{"kernel", m_trace.text(shape.name)},
                {"count", shape.count},
                {"total_ns", shape.time},
                {"group_size", known(needs.groupSize)},
                {"registers", known(needs.registers)},
                {"scalar_registers", known(needs.scalarRegisters)},
                {"lds_bytes", known(needs.lds)},
                {"private_bytes", known(needs.privateBytes)},
                {"spills", known(needs.spills)},
                {"idle_lanes", orNull(shape.idleLanes)},
                {"waves", occupancy ? Json(occupancy->waves) : Json()},
                {"max_waves", occupancy ? Json(occupancy->maxWaves) : Json()},
                {"limit", occupancy ? Json(toText(occupancy->limit)) : Json()},
                {"upper_bound", occupancy ? Json(occupancy->isUpperBound) : Json()}};
    }

    Json namesOf(EventKind kind) const {
        double total = 0;
        for (const NameStatistics& name : m_analysis.names)
            total += name.kind == kind ? static_cast<double>(name.total) : 0;
        Json list = Json::array();
        for (const NameStatistics& name : m_analysis.names) {
            if (name.kind != kind) continue;
            const auto timed = [&](Time time) { return name.untimed < name.count ? Json(time) : Json(); };
            Json json{{"name", m_trace.text(name.name)}};
            if (kind == EventKind::Kernel) {
                json["short_name"] = shortKernelName(m_trace.text(name.name));
                json["mangled_name"] = orNull(std::string(m_names.mangled(name.name)));
            }
            json.update({{"count", name.count},
                         {"untimed", name.untimed},
                         {"total_ns", name.total},
                         {"share", shareOf(name.total, total)},
                         {"min_ns", timed(name.min)},
                         {"median_ns", timed(name.median)},
                         {"p90_ns", timed(name.p90)},
                         {"p99_ns", timed(name.p99)},
                         {"max_ns", timed(name.max)},
                         {"exact", name.exact},
                         {"histogram",
                          {{"start_ns", name.histogram.first},
                           {"step_ns", name.histogram.binWidth},
                           {"values", name.histogram.counts}}},
                         {"over_time", of(name.timeOverRun)}});
            list.push_back(std::move(json));
        }
        return list;
    }

    const Trace& m_trace;
    const Analysis& m_analysis;
    report::Names m_names;
};

Json totalsJson(const Comparison::Totals& totals) {
    return {{"kernels", totals.kernels},
            {"kernel_ns", totals.kernelTime},
            {"copy_ns", totals.copyTime},
            {"active_ns", totals.active}};
}

Json changeJson(const KernelChange& kernel) {
    const auto runJson = [](const KernelRun& run) {
        return Json{{"count", run.count}, {"total_ns", run.total}};
    };
    return {{"name", kernel.name},
            {"verdict", toText(kernel.verdict)},
            {"change_percent",
             kernel.before.count > 0 && kernel.after.count > 0 ? Json(kernel.change * 100) : Json()},
            {"noise_percent", kernel.noise ? Json(*kernel.noise * 100) : Json()},
            {"effect_ns", std::llround(std::clamp(kernel.effect, -4e18, 4e18))},
            {"before", runJson(kernel.before)},
            {"after", runJson(kernel.after)}};
}

}  // namespace

void printAnalysisJson(const Trace& trace, const Analysis& analysis) {
    printJson(AnalysisJson(trace, analysis).write());
}

void printComparisonJson(const Comparison& comparison,
                         const std::optional<std::vector<std::string>>& regressions,
                         const DataComparison& data) {
    const auto settingJson = [](const SettingChange& setting) {
        return Json{
            {"name", setting.name}, {"before", orNull(setting.before)}, {"after", orNull(setting.after)}};
    };
    printJson({{"change_percent", comparison.change * 100},
               {"first_difference", data.first ? Json(data.first->launch) : Json()},
               {"data", toJson(data)},
               {"regressions", orNull(regressions)},
               {"by_kernel", listOf(comparison.kernels, changeJson)},
               {"before", totalsJson(comparison.before)},
               {"after", totalsJson(comparison.after)},
               {"settings", listOf(comparison.settings, settingJson)},
               {"warnings", comparison.caveats}});
}

}  // namespace lanescope::cli
