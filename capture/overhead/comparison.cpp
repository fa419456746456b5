#include "capture/overhead/comparison.h"

#include <algorithm>
#include <chrono>

namespace lanescope {
namespace {

template <class Number>
std::vector<Number> column(const Series& series, Number RunFigures::* member) {
    std::vector<Number> numbers;
    numbers.reserve(series.runs.size());
    for (const RunFigures& run : series.runs) numbers.push_back(run.*member);
    return numbers;
}

RunFigures typicalOf(const Series& series) {
    RunFigures typical;
    for (const auto member : {&RunFigures::wallNs, &RunFigures::launcherCpuNs})
        typical.*member = median(column(series, member));
    for (const auto member :
         {&RunFigures::programBytes, &RunFigures::launcherBytes, &RunFigures::fileBytes, &RunFigures::events})
        typical.*member = median(column(series, member));
    for (const auto member : {&RunFigures::lost, &RunFigures::untimed})
        typical.*member = std::ranges::max(column(series, member));
    return typical;
}

bool reportsEveryRun(const Series& series) {
    return std::ranges::all_of(series.runs, [](const RunFigures& run) { return run.reportedNs.has_value(); });
}

}  // namespace

Comparison compare(std::span<const Series> all) {
    Comparison comparison{.reportedByProgram = std::ranges::all_of(all, reportsEveryRun)};
    const auto timeOf = [&](const RunFigures& run) {
        return comparison.reportedByProgram ? run.reportedNs.value_or(0) : run.wallNs;
    };
    for (const Series& series : all) {
        std::vector<double> times;
        std::vector<double> added;
        std::vector<double> ratios;
        for (std::size_t round = 0; round < series.runs.size(); ++round) {
            const double bare = timeOf(all.front().runs[round]);
            times.push_back(timeOf(series.runs[round]));
            added.push_back(times.back() - bare);
            ratios.push_back(times.back() / bare);
        }
        const auto [lowest, highest] = std::ranges::minmax(ratios);
        comparison.series.push_back(
            {series.name, median(times), median(added), median(ratios), lowest, highest, typicalOf(series)});
    }
    return comparison;
}

double clockReadNs() {
    using Clock = std::chrono::steady_clock;
    constexpr int kBatches = 51;
    constexpr int kReads = 2000;
    std::vector<double> costs;
    for (int batch = 0; batch < kBatches; ++batch) {
        const auto start = Clock::now();
        auto end = start;
        for (int i = 0; i < kReads; ++i) end = Clock::now();
        costs.push_back(std::chrono::duration<double, std::nano>(end - start).count() / kReads);
    }
    return median(costs);
}

}  // namespace lanescope
