#include <fmt/core.h>

#include <algorithm>

#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/report/report.h"

namespace lanescope::report {
namespace {

constexpr std::size_t kWidth = 100;
constexpr std::size_t kLongestCell = 56;

/// Lines after the first are indented as far as `lead` is long.
std::string wrapped(const std::string& lead, const std::string& text) {
    const std::string safe = printable(text);
    std::string lines = lead;
    std::size_t length = 0;
    for (std::string_view rest = safe; !rest.empty();) {
        const std::string_view word = takeUpTo(rest, ' ');
        if (length > 0 && lead.size() + length + word.size() >= kWidth) {
            lines += '\n' + std::string(lead.size(), ' ');
            length = 0;
        }
        if (length > 0) lines += ' ';
        lines += word;
        length += word.size() + 1;
    }
    return lines + '\n';
}

std::string tableText(const Table& table, std::size_t mostRows) {
    using Kind = Table::Column::Kind;
    std::vector<std::size_t> shown;
    std::vector<TextTable::Column> columns;
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        const Table::Column& column = table.columns[i];
        if (column.isMinor || column.kind == Kind::Chart || isBlank(table, i)) continue;
        shown.push_back(i);
        columns.push_back(
            {column.title, column.kind == Kind::Text ? TextTable::Align::Left : TextTable::Align::Right});
    }
    TextTable text(columns);
    const std::size_t count = std::min(table.rows.size(), mostRows);
    for (std::size_t row = 0; row < count; ++row) {
        std::vector<std::string> cells;
        cells.reserve(shown.size());
        for (const std::size_t i : shown)
            cells.push_back(elided(table.rows[row].cells[i].text, kLongestCell));
        text.addRow(std::move(cells));
    }
    const std::size_t more = table.rows.size() - count + table.omitted;
    return text.render() + (more > 0 ? fmt::format("… and {} more\n", formatCount(more)) : "");
}

std::string findingText(const Finding& finding, Time origin) {
    const TimeRange range = finding.link.range;
    return wrapped("", finding.title + ". " + finding.cost + '.') + wrapped("   ", finding.evidence) +
           wrapped("   To do:    ", finding.remedy) + wrapped("   Estimate: ", finding.basis) +
           fmt::format("   See it:   lanescope screenshot FILE -o OUT.png --from {}ns --to {}ns\n",
                       range.begin - origin, std::max(range.end, range.begin + 1) - origin);
}

}  // namespace

std::string toText(const Section& section, Time origin, std::size_t rows) {
    std::string text = "== " + section.title + '\n';
    bool wasItem = false;
    for (const Block& block : section.blocks) {
        const auto* paragraph = std::get_if<Paragraph>(&block);
        const bool isItem = paragraph && paragraph->style == Paragraph::Style::Item;
        std::string piece;
        if (paragraph) piece = wrapped(isItem ? "- " : "", paragraph->text);
        if (const auto* table = std::get_if<Table>(&block)) piece = tableText(*table, rows);
        if (const auto* finding = std::get_if<Finding>(&block)) piece = findingText(*finding, origin);
        if (!piece.empty()) text += (isItem && wasItem ? "" : "\n") + piece;
        wasItem = isItem;
    }
    return text;
}

}  // namespace lanescope::report
