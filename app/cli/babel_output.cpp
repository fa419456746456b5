#include "app/cli/babel_output.h"

#include <fmt/core.h>

#include <cmath>

#include "app/cli/json_output.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/base/text_table.h"

namespace lanescope::cli {
namespace {

using namespace babel;

bool isWholeLoop(const BabelResults& results) {
    return results.plan.order == TestPlan::Order::WholeLoop;
}

/// The triad alone is given in the next larger unit.
BandwidthUnit unitOf(const BabelResults& results) {
    if (!isWholeLoop(results) || results.unit.bytes > kMebibytes.bytes) return results.unit;
    return results.unit.bytes == kMegabytes.bytes ? kGigabytes : kGibibytes;
}

std::string nameOf(Api api) {
    std::string name(toText(api));
    std::ranges::transform(name, name.begin(), toLower);
    return name;
}

Json realJson(double number) {
    if (std::isfinite(number)) return number;
    return std::isnan(number) ? "NaN" : (number > 0 ? "Infinity" : "-Infinity");
}

Json deviceJson(const DeviceFacts& device) {
    return {{"api", nameOf(device.api)},     {"device", device.number},
            {"name", device.name},           {"emulated", device.isEmulated},
            {"memory_bytes", device.memory}, {"cache_bytes", device.cache > 0 ? Json(device.cache) : Json()}};
}

Json timesJson(const KernelTimes& times, const BandwidthUnit& unit) {
    return {{"function", factsOf(times.kernel).title},
            {"bandwidth", times.rate() / unit.bytes},
            {"bytes_per_second", times.rate()},
            {"min_seconds", times.min},
            {"max_seconds", times.max},
            {"mean_seconds", times.mean()}};
}

Json sampleJson(const RateSample& sample) {
    return {{"function", factsOf(sample.kernel).title},
            {"seconds", sample.time},
            {"bytes_per_second", sample.rate}};
}

Json measurementJson(const BabelResults& results, const Measurement& measurement) {
    Json json = deviceJson(measurement.device);
    json.update({{"action", orNull(results.action)},
                 {"precision", measurement.shape.isFloat ? "float" : "double"},
                 {"n_elements", measurement.elements},
                 {"array_bytes", measurement.arrayBytes()},
                 {"num_times", measurement.iterations},
                 {"fits_in_cache", measurement.fitsInCache()},
                 {"unit", fmt::format("{}/s", results.unit.symbol)},
                 {"results", Json::array()},
                 {"runtime_copy", nullptr},
                 {"samples", Json::array()},
                 {"valid", !measurement.mismatch},
                 {"mismatch", nullptr}});
    for (const KernelTimes& times : measurement.kernels)
        json["results"].push_back(timesJson(times, results.unit));
    if (measurement.runtimeCopy) json["runtime_copy"] = timesJson(*measurement.runtimeCopy, results.unit);
    for (const RateSample& sample : measurement.samples) json["samples"].push_back(sampleJson(sample));
    if (const auto& wrong = measurement.mismatch) {
        json["mismatch"] = {{"array", wrong->array},           {"index", orNull(wrong->index)},
                            {"value", realJson(wrong->value)}, {"expected", realJson(wrong->expected)},
                            {"count", wrong->count},           {"message", describe(*wrong)}};
    }
    return json;
}

void printLine(const Json& json) {
    print(json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
}

std::string headingOf(const BabelResults& results) {
    const Measurement& last = results.measurements.back();
    std::string text = results.action.empty() ? "" : fmt::format("Action: {}\n", printable(results.action));
    const DeviceFacts* named = nullptr;
    for (const Measurement& measurement : results.measurements) {
        if (named && named->number == measurement.device.number) continue;
        named = &measurement.device;
        text += fmt::format("Using {}{}\n", printable(describe(*named)),
                            named->isEmulated ? ": EMULATED, not a real GPU's speed" : "");
    }
    const char* what = isWholeLoop(results) ? "triad" : "kernels";
    text += results.plan.duration
                ? fmt::format("Running {} for {}\n", what, formatDuration(results.plan.duration->count()))
                : fmt::format("Running {} {} times\n", what, last.iterations);
    const double size = static_cast<double>(last.arrayBytes()) / results.unit.bytes;
    return text + fmt::format("Precision: {0}\nArray size: {1:.1f} {3}\nTotal size: {2:.1f} {3}\n",
                              last.shape.isFloat ? "float" : "double", size, 3 * size, results.unit.symbol);
}

std::string comparisonOf(const BabelResults& results, const Measurement& measurement) {
    if (!measurement.runtimeCopy) return {};
    const double copy = measurement.runtimeCopy->rate();
    const auto triad = std::ranges::find(measurement.kernels, Kernel::Triad, &KernelTimes::kernel);
    return fmt::format("The runtime's own copy{}: {:.3f} {}/s{}\n",
                       results.isLabelled ? fmt::format(" on device {}", measurement.device.number) : "",
                       copy / unitOf(results).bytes, unitOf(results).symbol,
                       triad == measurement.kernels.end()
                           ? ""
                           : fmt::format("; Triad reaches {:.3f} of that", triad->rate() / copy));
}

}  // namespace

std::string babelTable(const BabelResults& results) {
    if (results.measurements.empty()) return {};
    const BandwidthUnit unit = unitOf(results);
    const auto row = [&](const auto& device, const auto& elements, const auto& function,
                         const auto&... cells) {
        std::string line = results.isLabelled ? fmt::format("{:<12}", device) : "";
        if (results.plan.sweeps) line += fmt::format("{:<11} ", elements);
        line += fmt::format("{:<12}", function);
        ((line += fmt::format("{:<11} ", cells)), ...);
        return std::string(trimmed(line)) + '\n';
    };
    const auto fixed = [](double number, int digits) { return fmt::format("{:.{}f}", number, digits); };
    std::string text = headingOf(results);
    const bool isList = isWholeLoop(results) && !results.plan.sweeps;
    if (!isList)
        text += row("GPU Id", "Elements", "Function", fmt::format("{}/sec", unit.heading), "Min (sec)", "Max",
                    "Average");
    std::string comparisons;
    for (const Measurement& each : results.measurements) {
        for (const KernelTimes& times : each.kernels) {
            if (isList && results.isLabelled) text += fmt::format("GPU Id: {}\n", each.device.number);
            text += isList ? fmt::format("Runtime (seconds): {:.5f}\nBandwidth ({}/s):  {:.3f}\n",
                                         times.total, unit.symbol, times.rate() / unit.bytes)
                           : row(each.device.number, each.elements, factsOf(times.kernel).title,
                                 fixed(times.rate() / unit.bytes, 3), fixed(times.min, 5),
                                 fixed(times.max, 5), fixed(times.mean(), 5));
        }
        if (&each == &results.measurements.back() || (&each + 1)->device.number != each.device.number)
            comparisons += comparisonOf(results, each);
    }
    const bool isValid = std::ranges::none_of(
        results.measurements, [](const Measurement& each) { return each.mismatch.has_value(); });
    return text + comparisons + (isValid ? "Validation: every element is right\n" : "Validation: FAILED\n");
}

std::string babelCsvHeader(const BabelResults& results) {
    return fmt::format(
        fmt::runtime(isWholeLoop(results) ? "{}function,num_times,n_elements,sizeof,{}_per_sec,runtime\n"
                                          : "{}function,num_times,n_elements,sizeof,max_{}_per_sec,min_"
                                            "runtime,max_runtime,avg_runtime\n"),
        results.isLabelled ? "gpu_id," : "", unitOf(results).column);
}

std::string babelCsvRows(const BabelResults& results) {
    std::string text;
    for (const Measurement& each : results.measurements) {
        for (const KernelTimes& times : each.kernels) {
            if (results.isLabelled) text += fmt::format("{},", each.device.number);
            text +=
                fmt::format("{},{},{},{},{:.9g},", factsOf(times.kernel).title, each.iterations,
                            each.elements, each.shape.elementSize(), times.rate() / unitOf(results).bytes);
            text += isWholeLoop(results)
                        ? fmt::format("{:.9g}\n", times.total)
                        : fmt::format("{:.9g},{:.9g},{:.9g}\n", times.min, times.max, times.mean());
        }
    }
    return text;
}

void printBabelJson(const std::vector<BabelResults>& all, const std::vector<std::string>& warnings) {
    Json json{{"valid", true}, {"emulated", false}, {"runs", Json::array()}, {"warnings", warnings}};
    for (const BabelResults& results : all) {
        for (const Measurement& measurement : results.measurements) {
            json["runs"].push_back(measurementJson(results, measurement));
            if (measurement.mismatch) json["valid"] = false;
            if (measurement.device.isEmulated) json["emulated"] = true;
        }
    }
    printJson(json);
}

void printBabelLine(const BabelResults& results, const Measurement& measurement) {
    printLine({{"run", measurementJson(results, measurement)}});
}

void printBabelLine(const DeviceFacts& device, const RateSample& sample) {
    Json json = deviceJson(device);
    json.update(sampleJson(sample));
    printLine({{"sample", json}});
}

void printBabelDevices(const std::vector<DeviceFacts>& devices, bool json) {
    Json list = Json::array();
    TextTable table({{"API"},
                     {"Device"},
                     {"Name"},
                     {"Memory", TextTable::Align::Right},
                     {"Cache", TextTable::Align::Right}});
    for (const DeviceFacts& device : devices) {
        list.push_back(deviceJson(device));
        table.addRow({nameOf(device.api), std::to_string(device.number), device.name,
                      formatBytes(device.memory), device.cache > 0 ? formatBytes(device.cache) : "unknown"});
    }
    json ? printJson({{"devices", list}}) : print(table.render());
}

}  // namespace lanescope::cli
