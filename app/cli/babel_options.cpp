#include "app/cli/babel_options.h"

#include <fmt/core.h>

#include <set>

#include "app/cli/time_option.h"
#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"

namespace lanescope::cli {
namespace {

using namespace babel;

bool isWord(std::string_view text, std::string_view word) {
    return std::ranges::equal(text, word, {}, toLower, toLower);
}

std::vector<Kernel> kernelsNamed(const std::vector<std::string>& lists) {
    using enum Kernel;
    std::set<Kernel> chosen;
    for (std::string_view rest : lists) {
        do {
            const std::string_view name = takeUpTo(rest, ',');
            bool isKnown = isWord(name, "Classic");
            if (isKnown) chosen.insert({Copy, Mul, Add, Triad, Dot});
            for (std::size_t i = 0; i < kTimedKernelCount; ++i) {
                if (!isWord(name, "All") && !isWord(name, kKernels[i].title)) continue;
                chosen.insert(static_cast<Kernel>(i));
                isKnown = true;
            }
            if (!isKnown)
                throw Error(
                    fmt::format("'{}' is not a kernel; choose Read, Write, Copy, Mul, Add, Triad, Nstream, "
                                "Dot, Classic or All.",
                                name));
        } while (!rest.empty());
    }
    return {chosen.begin(), chosen.end()};
}

template <typename Choice>
Choice choose(const std::string& word, std::initializer_list<std::pair<std::string_view, Choice>> choices,
              const char* refusal) {
    for (const auto& [name, choice] : choices) {
        if (isWord(word, name)) return choice;
    }
    throw Error(fmt::format("'{}' {}.", word, refusal));
}

}  // namespace

void applyFlags(const BabelOptions& options, TestPlan& plan) {
    using Order = TestPlan::Order;
    using Data = TestPlan::Data;
    if (int{options.triadOnly} + int{options.nstreamOnly} + int{!options.kernels.empty()} > 1)
        throw Error("Choose the kernels with only one of --only, --triad-only and --nstream-only.");
    if (options.duration && options.iterations) throw Error("Give either --numtimes or --duration.");
    if (!options.kernels.empty()) plan.kernels = kernelsNamed(options.kernels);
    if (options.nstreamOnly) plan.kernels = {Kernel::Nstream};
    if (options.triadOnly) plan.kernels = {Kernel::Triad};
    if (options.triadOnly) plan.order = Order::WholeLoop;
    if (plan.order == Order::WholeLoop && plan.kernels != std::vector{Kernel::Triad})
        plan.order = Order::Classic;
    if (options.order) {
        plan.order = choose<Order>(
            *options.order,
            {{"Classic", Order::Classic}, {"Isolated", Order::Isolated}, {"Sustained", Order::Sustained}},
            "is not an order; choose Classic, Isolated or Sustained");
    }
    if (options.data) {
        plan.data = choose<Data>(
            *options.data, {{"constant", Data::Constant}, {"zero", Data::Zero}, {"normal", Data::Normal}},
            "is no kind of data; choose constant, zero or normal");
    }
    if (options.nontemporal) setNontemporal(plan, *options.nontemporal);
    if (options.duration || options.iterations) plan.duration = parseTime(options.duration, "--duration");
    for (const auto& [given, setting] : {std::pair(&options.elements, &plan.elements),
                                         {&options.iterations, &plan.iterations},
                                         {&options.groupSize, &plan.groupSize},
                                         {&options.words, &plan.words},
                                         {&options.chunks, &plan.chunks}}) {
        if (*given) *setting = *given;
    }
    plan.isFloat = plan.isFloat || options.isFloat;
    plan.sweeps = options.sweeps;
    requireValid(plan);
}

std::optional<BandwidthUnit> unitOf(const BabelOptions& options) {
    for (const BandwidthUnit& unit :
         {kMegabytes, kMebibytes, kGigabytes, kGibibytes, kTerabytes, kTebibytes}) {
        if (options.unit == unit.symbol) return unit;
    }
    return std::nullopt;
}

std::vector<DeviceFacts> availableDevices(const BabelOptions& options, bool ofEachApi) {
    if (options.api) {
        return listDevices(choose<Api>(*options.api,
                                       {{"hip", Api::Hip}, {"opencl", Api::OpenCl}, {"cuda", Api::Cuda}},
                                       "is not an API; choose hip, opencl or cuda"));
    }
    std::vector<DeviceFacts> all;
    std::string reasons;
    for (const Api api : {Api::Hip, Api::Cuda, Api::OpenCl}) {
        try {
            std::ranges::move(listDevices(api), std::back_inserter(all));
            if (!ofEachApi) break;
        } catch (const Error& error) {
            reasons += fmt::format(" {}", error.what());
        }
    }
    if (all.empty()) throw Error("There is no device to test." + reasons);
    return all;
}

std::vector<DeviceFacts> chosenDevices(const BabelOptions& options, const std::vector<DeviceFacts>& all) {
    if (options.devices.empty()) {
        const auto gpu = std::ranges::find(all, false, &DeviceFacts::isCpu);
        return {gpu != all.end() ? *gpu : all.front()};
    }
    std::set<std::uint64_t> numbers;
    for (std::string_view rest : options.devices) {
        if (rest == "all") return all;
        do {
            const std::string_view word = takeUpTo(rest, ',');
            const std::optional<std::uint64_t> number = parseNumber(word);
            if (!number || *number >= all.size()) {
                throw Error(fmt::format(
                    "'{}' is not a device: {} has {}. See 'lanescope babel --list'.", word,
                    toText(all.front().api),
                    all.size() == 1 ? "only device 0" : fmt::format("devices 0 to {}", all.size() - 1)));
            }
            numbers.insert(*number);
        } while (!rest.empty());
    }
    std::vector<DeviceFacts> chosen;
    chosen.reserve(numbers.size());
    for (const std::uint64_t number : numbers) chosen.push_back(all[number]);
    return chosen;
}

}  // namespace lanescope::cli
