#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/debuginfo/names.h"
#include "core/report/cells.h"
#include "core/report/sections.h"

namespace lanescope::report {
namespace {

using Verdict = KernelChange::Verdict;

Cell changeCell(double change) {
    return {fmt::format("{:+.1f}%", std::abs(change) < 0.0005 ? 0 : change * 100), change};
}

Time toTime(double nanoseconds) {
    return std::llround(std::clamp(nanoseconds, -4e18, 4e18));
}

Cell meanCell(const KernelRun& run) {
    return run.count == 0 ? Cell{} : timeCell(toTime(run.mean()));
}

/// "registers 32 → 64, group 256 → 128".
std::string describeNeeds(const KernelNeeds& before, const KernelNeeds& after) {
    std::vector<std::string> changes;
    for (const auto& [name, need] : {std::pair("group", &KernelNeeds::groupSize),
                                     {"registers", &KernelNeeds::registers},
                                     {"LDS", &KernelNeeds::lds},
                                     {"private", &KernelNeeds::privateBytes},
                                     {"spills", &KernelNeeds::spills}}) {
        if (before.*need != after.*need && std::max(before.*need, after.*need) != KernelNeeds::kUnknown)
            changes.push_back(fmt::format("{} {} → {}", name, before.*need, after.*need));
    }
    return fmt::to_string(fmt::join(changes, ", "));
}

std::string describeOutcome(const Comparison& comparison) {
    if (comparison.kernels.empty()) return "Neither run has a timed kernel, so there is nothing to compare.";
    std::vector<std::string> counts;
    for (const auto& [verdict, words] : {std::pair(Verdict::Slower, "got slower"),
                                         {Verdict::Faster, "got faster"},
                                         {Verdict::Came, "came"},
                                         {Verdict::Went, "went"}}) {
        const auto count = std::ranges::count(comparison.kernels, verdict, &KernelChange::verdict);
        if (count > 0) counts.push_back(fmt::format("{} {}", formatCount(count), words));
    }
    std::string text = counts.empty()
                           ? "No kernel changed by more than its noise."
                           : fmt::format("Of {}, {}.", formatCount(comparison.kernels.size(), "kernel"),
                                         fmt::join(counts, ", "));
    if (const KernelChange& first = comparison.kernels.front(); first.verdict == Verdict::Slower) {
        text += fmt::format(" The most time was lost in {}, which is {} slower.",
                            elided(shortKernelName(first.name), 80), formatPercent(first.change));
    }
    if (std::abs(comparison.change) >= 0.0005)
        text +=
            fmt::format(" Noise apart, all kernel time changed by {}.", changeCell(comparison.change).text);
    return text;
}

Table kernelTable(const Comparison& comparison, const Names& names) {
    Table table{.columns = {textColumn("Kernel"),
                            textColumn("Verdict"),
                            {"Change"},
                            {"Noise"},
                            {"Effect"},
                            {"Mean before"},
                            {"Mean after"},
                            {"Launches"}}};
    bool hasNeeds = false;
    for (const KernelChange& kernel : comparison.kernels) {
        if (!hasRoom(table)) continue;
        const bool isInBoth = kernel.before.count > 0 && kernel.after.count > 0;
        const Cell noise = kernel.noise ? Cell{"±" + formatPercent(*kernel.noise), kernel.noise}
                                        : Cell{isInBoth ? "too few" : ""};
        Cell effect = timeCell(toTime(kernel.effect));
        if (effect.value > 0) effect.text.insert(0, "+");
        Cell launches = countCell(kernel.after.count);
        if (kernel.before.count != kernel.after.count)
            launches.text = formatCount(kernel.before.count) + " → " + launches.text;
        const std::string needs =
            kernel.verdict == Verdict::Same ? "" : describeNeeds(kernel.before.needs, kernel.after.needs);
        hasNeeds = hasNeeds || !needs.empty();
        table.rows.push_back({{kernelCell(kernel.name), textCell(toText(kernel.verdict)),
                               isInBoth ? changeCell(kernel.change) : Cell{}, noise, effect,
                               meanCell(kernel.before), meanCell(kernel.after), launches, textCell(needs)},
                              kernel.after.count > 0 ? names.linkTo(kernel.after.example) : std::nullopt});
    }
    if (hasNeeds) table.columns.push_back(textColumn("Also changed"));
    for (Table::Row& row : table.rows) row.cells.resize(table.columns.size());
    return table;
}

Table totalsTable(const Comparison& comparison) {
    Table table{.columns = {textColumn("As measured"), {"Before"}, {"After"}, {"Change"}}};
    const auto add = [&](const char* title, const Cell& before, const Cell& after) {
        table.rows.push_back({{textCell(title), before, after,
                               *before.value > 0 ? changeCell(*after.value / *before.value - 1) : Cell{}}});
    };
    add("Kernel time", timeCell(comparison.before.kernelTime), timeCell(comparison.after.kernelTime));
    add("Launches", countCell(comparison.before.kernels), countCell(comparison.after.kernels));
    add("Copy time", timeCell(comparison.before.copyTime), timeCell(comparison.after.copyTime));
    add("First device work to last", timeCell(comparison.before.active), timeCell(comparison.after.active));
    return table;
}

}  // namespace

Section comparisonSection(const Comparison& comparison, const Trace& after) {
    Section section{"Comparison"};
    for (const std::string& caveat : comparison.caveats)
        section.blocks.emplace_back(Paragraph{caveat, Paragraph::Style::Warning});
    section.blocks.emplace_back(Paragraph{describeOutcome(comparison), Paragraph::Style::Lead});
    if (!comparison.kernels.empty()) {
        section.blocks.emplace_back(kernelTable(comparison, Names(after)));
        section.blocks.emplace_back(note(
            "Change is that of one launch, with outliers set aside. Noise is the change that chance would "
            "explain. Effect is the time gained or lost, by that change and by the number of launches."));
    }
    section.blocks.emplace_back(totalsTable(comparison));
    Table settings{.columns = {textColumn("Setting"), textColumn("Before"), textColumn("After")}};
    for (const SettingChange& setting : comparison.settings) {
        if (hasRoom(settings))
            settings.rows.push_back({{textCell(setting.name), textCell(setting.before.value_or("(none)")),
                                      textCell(setting.after.value_or("(none)"))}});
    }
    section.blocks.push_back(settings.rows.empty()
                                 ? Block(Paragraph{"No version or setting that the traces hold differs."})
                                 : std::move(settings));
    return section;
}

}  // namespace lanescope::report
