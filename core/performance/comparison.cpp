#include "core/performance/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/base/ordered_work.h"
#include "core/base/text.h"
#include "core/debuginfo/names.h"
#include "core/performance/settings.h"
#include "core/performance/work_reader.h"
#include "core/trace/saturating.h"

namespace lanescope {
namespace {

using Verdict = KernelChange::Verdict;

constexpr std::size_t kMostBatches = 16;
constexpr std::size_t kLeastBatches = 4;
/// Clocks and temperature differ by as much between runs, which the launches of one run cannot show.
constexpr double kLeastNoise = 0.03;
/// The same for very short kernels, in nanoseconds.
constexpr double kLeastDifference = 250;
/// Stands in for the noise where that cannot be measured.
constexpr double kAssumedNoise = 0.1;

/// The sums of a kernel's durations, in the order of its calls, over batches of equal size.
class Batches {
public:
    void add(Time duration) {
        if (m_count == kMostSums * m_size) {
            for (std::size_t i = 0; i < kMostSums / 2; ++i) m_sums[i] = m_sums[2 * i] + m_sums[2 * i + 1];
            m_sums.resize(kMostSums / 2);
            m_size *= 2;
        }
        if (m_count++ % m_size == 0) m_sums.push_back(0);
        m_sums.back() += static_cast<double>(duration);
    }

    std::size_t size() const { return m_sums.size(); }

    /// The mean duration in the one of so many parts of the run.
    double mean(std::size_t part, std::size_t parts) const {
        const std::size_t first = part * size() / parts;
        const std::size_t end = (part + 1) * size() / parts;
        const double sum = std::accumulate(m_sums.data() + first, m_sums.data() + end, 0.0);
        return std::max(shareOf(sum, std::min(end * m_size, m_count) - first * m_size), 1.0);
    }

private:
    static constexpr std::size_t kMostSums = 8 * kMostBatches;

    std::vector<double> m_sums;
    std::uint64_t m_size = 1;
    std::uint64_t m_count = 0;
};

struct Measured {
    KernelRun run;
    Batches batches;
};

struct MeasuredRun {
    Comparison::Totals totals;
    std::map<std::string_view, Measured> kernels;
    std::uint64_t untimed = 0;
};

MeasuredRun measure(const Trace& trace, TimeRange range, const Progress& progress) {
    WorkReader reader(trace, range, progress);
    runTogether(reader.preparations());
    MeasuredRun measured{{.active = reader.activeRange().length()}};
    // Correlations rise with the calls, so this is the program's own order, whatever the device did.
    std::unordered_map<StringId, Measured*> byName;
    reader.forEachWork([&](const Work& work) {
        const Event& event = work.event;
        if (!range.overlaps(event.start, event.end)) return;
        if (event.kind == EventKind::Copy) addTo(measured.totals.copyTime, event.duration());
        if (event.kind != EventKind::Kernel) return;
        if (!work.isTimed()) {
            ++measured.untimed;
            return;
        }
        Measured*& kernel = byName[event.name];
        if (!kernel) kernel = &measured.kernels[trace.text(event.name)];
        ++measured.totals.kernels;
        addTo(measured.totals.kernelTime, event.duration());
        kernel->batches.add(event.duration());
        ++kernel->run.count;
        addTo(kernel->run.total, event.duration());
        if (event.duration() > kernel->run.exampleDuration)
            kernel->run = {kernel->run.count, kernel->run.total, work.id, event.duration(), work.needs};
    });
    return measured;
}

struct Weighted {
    double value;
    double weight;
};

double medianOf(std::vector<Weighted> all) {
    std::ranges::sort(all, {}, &Weighted::value);
    double half = 0;
    for (const Weighted& each : all) half += each.weight / 2;
    double seen = 0;
    for (std::size_t i = 0; i + 1 < all.size(); ++i) {
        seen += all[i].weight;
        if (std::abs(seen - half) <= half * 1e-9) return (all[i].value + all[i + 1].value) / 2;
        if (seen > half) return all[i].value;
    }
    return all.back().value;
}

/// How far from 0 the median of such ratios lies by chance, 99 times in 100.
double chanceOf(const std::vector<Weighted>& ratios, double median) {
    // For 4 to 16 values, the 99th percentile of their median over the deviation below, in 200,000 draws from
    // a normal distribution.
    constexpr std::array kFactors{13.97, 6.88, 7.91, 5.37, 3.80, 3.19, 2.58,
                                  3.00,  2.50, 2.30, 2.01, 1.89, 1.98};
    static_assert(kFactors.size() == kMostBatches - kLeastBatches + 1);
    std::vector<double> deviations;
    deviations.reserve(ratios.size());
    for (const Weighted& ratio : ratios) deviations.push_back(std::abs(ratio.value - median));
    // The furthest fifth may be outliers.
    std::ranges::sort(deviations);
    deviations.resize(ratios.size() - (ratios.size() + 4) / 5);
    return kFactors[ratios.size() - kLeastBatches] *
           shareOf(std::reduce(deviations.begin(), deviations.end()), deviations.size());
}

/// Compares each part of one run with the same part of the other, so that a kernel that is launched on
/// several sizes of data is compared like with like. The ratios' median is the change, and their spread the
/// noise.
void estimate(const Batches& before, const Batches& after, KernelChange& kernel) {
    const std::size_t parts = std::min({before.size(), after.size(), kMostBatches});
    std::vector<Weighted> ratios;
    for (std::size_t part = 0; part < parts; ++part) {
        const double a = before.mean(part, parts);
        const double b = after.mean(part, parts);
        ratios.push_back({std::log(b / a), std::min(a, b)});
    }
    const double centre = medianOf(ratios);
    kernel.change = std::expm1(centre);
    const double floor = kLeastDifference / std::max(kernel.before.mean(), 1.0);
    double threshold = std::log1p(std::max(kAssumedNoise, floor));
    if (parts >= kLeastBatches) {
        threshold = std::max(chanceOf(ratios, centre), std::log1p(std::max(kLeastNoise, floor)));
        kernel.noise = std::expm1(threshold);
    }
    if (std::abs(centre) > threshold) kernel.verdict = centre > 0 ? Verdict::Slower : Verdict::Faster;
}

KernelChange compare(std::string_view name, const Measured& before, const Measured& after) {
    KernelChange kernel{std::string(name), before.run, after.run};
    if (before.run.count == 0 || after.run.count == 0) {
        kernel.verdict = before.run.count == 0 ? Verdict::Came : Verdict::Went;
        kernel.effect = static_cast<double>(after.run.total - before.run.total);
        return kernel;
    }
    estimate(before.batches, after.batches, kernel);
    const double factor = kernel.verdict == Verdict::Same ? 1 : 1 + kernel.change;
    kernel.effect =
        static_cast<double>(before.run.total) * (factor * shareOf(after.run.count, before.run.count) - 1);
    return kernel;
}

void addCaveats(const char* which, const Trace& trace, const MeasuredRun& run,
                std::vector<std::string>& caveats) {
    const auto add = [&](const std::string& rest) {
        caveats.push_back(fmt::format("The {} run {}.", which, rest));
    };
    if (!trace.info().emulatedArch.empty()) add("is emulated, and says nothing of a real GPU's speed");
    if (trace.dumpCount() > 0) add("was dumped, which changes its times");
    if (run.totals.kernels == 0) add("has no timed kernels");
    if (run.untimed > 0)
        add(fmt::format("has {} without times", formatCount(run.untimed, "launch", "launches")));
    if (!trace.info().losses.empty()) add("lost records");
}

}  // namespace

std::string_view toText(KernelChange::Verdict verdict) {
    constexpr std::array<std::string_view, 5> kNames{"slower", "faster", "came", "went", "same"};
    return kNames[toNumber(verdict)];
}

Comparison compareRuns(const Trace& before, const Trace& after, TimeRange range, const std::stop_token& stop,
                       const Progress::Listener& listener) {
    const Progress progress(stop, listener);
    const auto shifted = [&](Time time) {
        if (time == kMinTime || time == kMaxTime) return time;
        return before.span().begin +
               std::clamp<Time>(time - after.span().begin, 0, before.span().length() + 1);
    };
    MeasuredRun a = measure(before, {shifted(range.begin), shifted(range.end)}, progress.part(0, 0.5));
    MeasuredRun b = measure(after, range, progress.part(0.5, 1));
    Comparison comparison{a.totals, b.totals};
    for (const auto& [name, kernel] : b.kernels) a.kernels.try_emplace(name);
    for (const auto& [name, kernel] : a.kernels) {
        comparison.kernels.push_back(compare(name, kernel, b.kernels[name]));
        comparison.change += shareOf(comparison.kernels.back().effect, a.totals.kernelTime);
    }
    std::ranges::stable_sort(comparison.kernels, {}, [](const KernelChange& kernel) {
        return std::tuple(kernel.verdict, -std::abs(kernel.effect), -kernel.after.total);
    });
    comparison.settings = compareSettings(before, after);
    addCaveats("first", before, a, comparison.caveats);
    addCaveats("second", after, b, comparison.caveats);
    return comparison;
}

std::vector<std::string> regressionsOver(const Comparison& comparison, double share) {
    // A change of just that much must not fail by the rounding of a logarithm.
    const double limit = share + 1e-9;
    std::vector<std::string> sentences;
    for (const KernelChange& kernel : comparison.kernels) {
        // Where the noise cannot be measured, the limit that the user gave stands for it.
        if (kernel.change > limit && (kernel.verdict == Verdict::Slower || !kernel.noise)) {
            sentences.push_back(fmt::format("{} is {} slower.", elided(shortKernelName(kernel.name), 120),
                                            formatPercent(kernel.change)));
        }
    }
    if (comparison.change > limit)
        sentences.push_back(
            fmt::format("All kernels together take {} longer.", formatPercent(comparison.change)));
    return sentences;
}

}  // namespace lanescope
