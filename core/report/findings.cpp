#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/debuginfo/names.h"
#include "core/performance/work_tracks.h"
#include "core/report/cells.h"
#include "core/report/sections.h"

namespace lanescope::report {
namespace {

using Style = Paragraph::Style;

constexpr std::size_t kMostBars = 16;

struct CauseWords {
    std::string_view title;
    /// Follows "mostly".
    std::string_view reason;
};

/// By IdleCause.
constexpr std::array<CauseWords, kIdleCauseCount> kCauses{{
    {"Host was late", "because the host had not yet asked for the next work"},
    {"Host synchronised", "because the host waited for it instead of queuing more work"},
    {"Host allocated", "because the host was allocating or freeing memory"},
    {"Launch cost", "while work was on its way from the call to the device"},
    {"Work was held back", "while queued work waited for another stream, another device or a flush"},
    {"Before and after all work", "before its first work or after its last"},
    {"Not recorded", "while recording was off or launches were dumped"},
    {"Cause unknown", "for reasons that the trace does not show"},
}};

/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items) {
    if (items.size() < 2) return items.empty() ? "" : items.front();
    return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string describeShares(const Trace& trace, const Analysis& analysis) {
    double inUse = 0;
    std::array<double, kWorkClassCount> work{};
    std::array<double, kIdleCauseCount> idle{};
    std::vector<const DeviceAnalysis*> used;
    for (const DeviceAnalysis& device : analysis.devices) {
        if (timeInUse(analysis, device) == 0) continue;
        used.push_back(&device);
        inUse += static_cast<double>(timeInUse(analysis, device));
        for (std::size_t i = 0; i < work.size(); ++i)
            work[i] += static_cast<double>(device.time.classes[i].exposed);
        for (std::size_t i = 0; i < idle.size(); ++i)
            idle[i] += static_cast<double>(device.idle.causes[i].total);
    }
    if (used.empty())
        return analysis.isWhole ? "No timed device work is in this trace."
                                : "No device was in use in this range.";
    idle[toNumber(IdleCause::Outside)] = 0;

    constexpr std::array<std::string_view, kWorkClassCount> kVerbs{"computed", "only communicated",
                                                                   "only copied", "ran other commands"};
    std::vector<std::string> parts;
    double idleShare = 1;
    for (std::size_t i = 0; i < work.size(); ++i) {
        idleShare -= work[i] / inUse;
        if (i == 0 || work[i] / inUse >= 0.005)
            parts.push_back(fmt::format("{} for {}", kVerbs[i], formatPercent(work[i] / inUse)));
    }
    parts.front() += " of the time";
    parts.push_back(fmt::format("stood idle for {}", formatPercent(std::max(idleShare, 0.0))));
    const std::string length = formatDuration(std::llround(inUse / static_cast<double>(used.size())));
    const bool isOne = used.size() == 1;
    const std::string& name = trace.track(used.front()->device).name;
    std::string text =
        fmt::format("{}, {} {}.",
                    analysis.isWhole ? fmt::format("In the {} from {} first work to {} last", length,
                                                   isOne ? "its" : "their", isOne ? "its" : "their")
                                     : fmt::format("In these {}", length),
                    !isOne ? fmt::format("the {} devices on average", used.size())
                           : (name.empty() ? "the device" : "the " + elided(name, 80)),
                    listed(parts));
    if (idleShare >= 0.02) {
        text += fmt::format(" {} idle mostly {}.", isOne ? "It was" : "They were",
                            kCauses[std::ranges::max_element(idle) - idle.begin()].reason);
    }
    return text;
}

std::string describeKernels(const Trace& trace, const Analysis& analysis) {
    constexpr std::size_t kNamed = 3;
    double total = 0;
    std::uint64_t launches = 0;
    std::vector<const NameStatistics*> kernels;
    for (const NameStatistics& name : analysis.names) {
        if (name.kind != EventKind::Kernel) continue;
        total += static_cast<double>(name.total);
        launches += name.count;
        kernels.push_back(&name);
    }
    if (total == 0) return {};
    std::vector<std::string> first;
    for (const NameStatistics* kernel : std::span(kernels).first(std::min(kNamed, kernels.size()))) {
        first.push_back(fmt::format("{} ({})", elided(shortKernelName(trace.text(kernel->name)), 56),
                                    formatPercent(shareOf(kernel->total, total))));
    }
    return fmt::format("{} of {} ran. The most kernel time went to {}.",
                       formatCount(launches, "launch", "launches"), formatCount(kernels.size(), "kernel"),
                       listed(first));
}

std::string describeOperators(const Trace& trace, const Analysis& analysis) {
    std::vector<const RangeTime*> operators;
    for (const RangeTime& range : analysis.ranges) {
        if (range.kind == EventKind::Operator && range.ownDeviceTime > 0) operators.push_back(&range);
    }
    std::ranges::stable_sort(operators, std::greater(), &RangeTime::ownDeviceTime);
    operators.resize(std::min<std::size_t>(operators.size(), 3));
    std::vector<std::string> first;
    first.reserve(operators.size());
    for (const RangeTime* range : operators)
        first.push_back(fmt::format("{} ({})", elided(trace.text(range->name), 56),
                                    formatDuration(range->ownDeviceTime)));
    return first.empty()
               ? ""
               : fmt::format("The operators that gave the device the most work are {}.", listed(first));
}

Breakdown breakdownOf(const Trace& trace, const Analysis& analysis) {
    Breakdown breakdown;
    for (std::size_t i = 0; i < kWorkClassCount; ++i)
        breakdown.parts.push_back({std::string(kWorkClassTitles[i]), kWorkClassColors[i]});
    for (std::size_t i = 0; i < kCauses.size(); ++i) {
        const CauseWords& cause = kCauses[i];
        std::string title(cause.title);
        title.front() = toLower(title.front());
        breakdown.parts.push_back({"Idle: " + title, kIdleCauseColors[i]});
    }
    for (const DeviceAnalysis& device : analysis.devices) {
        if (timeInUse(analysis, device) == 0 || breakdown.bars.size() == kMostBars) continue;
        Breakdown::Bar& bar = breakdown.bars.emplace_back(deviceTitle(trace, device.device));
        for (const DeviceTime::OfClass& time : device.time.classes) bar.times.push_back(time.exposed);
        for (const IdleTime::OfCause& cause : device.idle.causes) bar.times.push_back(cause.total);
        bar.times[kWorkClassCount + toNumber(IdleCause::Outside)] = 0;
    }
    return breakdown;
}

}  // namespace

std::string_view titleOf(IdleCause cause) {
    return kCauses[toNumber(cause)].title;
}

Time timeInUse(const Analysis& analysis, const DeviceAnalysis& device) {
    return analysis.range.length() - device.idle.of(IdleCause::Outside).total;
}

Section findingsSection(const Trace& trace, const Analysis& analysis) {
    Section section{"Findings"};
    const auto say = [&](std::string text, Style style) {
        if (!text.empty()) section.blocks.emplace_back(Paragraph{std::move(text), style});
    };
    if (!trace.info().emulatedArch.empty())
        say("These times are those of an emulated GPU, and say nothing of a real one's speed.",
            Style::Warning);
    say(describeShares(trace, analysis), Style::Lead);
    if (Breakdown breakdown = breakdownOf(trace, analysis); !breakdown.bars.empty())
        section.blocks.emplace_back(std::move(breakdown));
    for (std::size_t rank = 1; const Advice& advice : analysis.advice) {
        section.blocks.emplace_back(
            Finding{fmt::format("{}. {}", rank++, advice.title),
                    fmt::format("Costs about {}, {} of the time", formatDuration(advice.cost),
                                formatPercent(advice.share)),
                    advice.evidence,
                    advice.remedy,
                    advice.basis,
                    {advice.example, advice.event}});
    }
    if (analysis.advice.empty() && analysis.active.length() > 0)
        say("No advice: no fault that Lanescope knows of recurs and costs a share of the time worth mending. "
            "What happens once, such as loading a kernel, is not counted.",
            Style::Plain);
    say(describeKernels(trace, analysis), Style::Plain);
    say(describeOperators(trace, analysis), Style::Plain);
    const Time outside = analysis.range.length() - analysis.active.length();
    if (analysis.isWhole && analysis.active.length() > 0 &&
        shareOf(outside, analysis.range.length()) >= 0.05) {
        say(fmt::format(
                "A further {} passed before the first device work or after the last, and is left out above.",
                formatDuration(outside)),
            Style::Plain);
    }
    return section;
}

Section lacksSection(const Analysis& analysis) {
    Section section{"What the trace lacks"};
    for (const std::string& lack : analysis.lacks)
        section.blocks.emplace_back(Paragraph{elided(lack, 2000), Style::Item});
    if (analysis.lacks.empty()) section.blocks.emplace_back(Paragraph{"Nothing that these analyses need."});
    return section;
}

}  // namespace lanescope::report
