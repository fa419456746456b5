#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/exchange/json_text.h"
#include "core/report/page_parts.h"
#include "core/report/report.h"
#include "core/report/svg.h"

namespace lanescope::report {
namespace {

using Kind = Table::Column::Kind;

/// The page's script shows the rest on a click.
constexpr std::size_t kRowsAtFirst = 12;

std::string barsHtml(const std::vector<double>& bars) {
    constexpr double kHeight = 16;
    const double highest = bars.empty() ? 0 : std::ranges::max(bars);
    if (highest <= 0) return {};
    std::string path;
    for (std::size_t i = 0; i < bars.size(); ++i) {
        if (bars[i] > 0)
            path += fmt::format("M{} 16h1v-{:.0f}h-1z", i, std::max(bars[i] / highest * kHeight, 1.0));
    }
    return fmt::format(
        R"(<svg class="bars" viewBox="0 0 {} 16" preserveAspectRatio="none"><path d="{}"/></svg>)",
        std::max(bars.size(), kLeastBars), path);
}

/// No "<" is left in it, so that nothing can end the script element that it stands in.
std::string timelineJson(const Timeline& timeline) {
    const auto quoted = [](const std::string& text) {
        std::string json;
        appendJsonString(json, printable(text));
        for (std::size_t at = 0; (at = json.find('<', at)) != std::string::npos;)
            json.replace(at, 1, "\\u003c");
        return json;
    };
    std::string json = fmt::format(R"({{"range":[{},{}],"omitted":{},"names":[)", timeline.range.begin,
                                   timeline.range.end, timeline.omitted);
    const auto close = [&json](std::string_view ending) {
        if (json.ends_with(',')) json.pop_back();
        json += ending;
    };
    for (const Timeline::Name& name : timeline.names)
        json += fmt::format(R"([{},"#{:06x}"],)", quoted(name.text), name.color);
    close(R"(],"lanes":[)");
    for (const Timeline::Lane& lane : timeline.lanes) {
        json += fmt::format(R"({{"title":{},"group":{},"rows":{},"boxes":[)", quoted(lane.title),
                            quoted(lane.group), lane.rows);
        // Five numbers for each, of which the start counts from the one before.
        Time last = 0;
        for (const Timeline::Box& box : lane.boxes)
            json += fmt::format("{},{},{},{},{},", box.start - std::exchange(last, box.start),
                                box.end - box.start, box.row, box.name, box.count);
        close("]},");
    }
    close("]}");
    return json;
}

class HtmlWriter {
public:
    explicit HtmlWriter(const Document& document) : m_document(document) {}

    std::string write() && {
        m_html = fmt::format(
            "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
            "'unsafe-inline'; script-src 'unsafe-inline'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>{0} – Lanescope report</title>\n<style>{1}</style></head>\n"
            "<body><header><h1>{0}</h1><p class=\"note\">{2}</p><nav>",
            escapedMarkup(m_document.title), kPageStyle, escapedMarkup(m_document.subtitle));
        for (std::size_t i = 0; const Section& section : m_document.sections)
            m_html += fmt::format(R"(<a href="#section-{}">{}</a> )", i++, escapedMarkup(section.title));
        m_html += "</nav></header>\n<main>";
        for (std::size_t i = 0; const Section& section : m_document.sections) {
            m_html +=
                fmt::format("<section id=\"section-{}\"><h2>{}</h2>\n", i++, escapedMarkup(section.title));
            for (const Block& block : section.blocks)
                std::visit([this](const auto& each) { add(each); }, block);
            m_html += "</section>\n";
        }
        m_html += "</main>\n";
        if (m_document.detail)
            m_html += fmt::format("<script type=\"application/json\" id=\"detail\">{}</script>\n",
                                  timelineJson(*m_document.detail));
        return m_html + fmt::format("<script>{}</script></body></html>\n", kPageScript);
    }

private:
    std::string linkHtml(const Link& link, std::string_view words) const {
        return fmt::format(R"(<a href="#timeline" data-from="{}" data-to="{}">{}</a>)",
                           link.range.begin - m_document.origin, link.range.end - m_document.origin, words);
    }

    void add(const Paragraph& paragraph) {
        constexpr std::array kClasses{"plain", "lead", "note", "warning", "item"};
        m_html += fmt::format("<p class=\"{}\">{}</p>\n", kClasses[toNumber(paragraph.style)],
                              escapedMarkup(paragraph.text));
    }

    void add(const Plot& plot) { m_html += "<figure>" + toSvg(plot).svg + "</figure>\n"; }
    void add(const HeatMap& map) { m_html += "<figure>" + toSvg(map).svg + "</figure>\n"; }
    void add(const Breakdown& breakdown) { m_html += "<figure>" + toSvg(breakdown).svg + "</figure>\n"; }

    void add(const Timeline& timeline) {
        m_html += fmt::format("<figure id=\"timeline\" data-from=\"{}\" data-to=\"{}\">{}</figure>\n",
                              timeline.range.begin, timeline.range.end, toSvg(timeline).svg);
    }

    void add(const Finding& finding) {
        m_html += fmt::format(
            R"(<article><h3>{} <span class="cost">{}</span></h3><p>{}</p><p><b>What to do.</b> {}</p>)",
            escapedMarkup(finding.title), escapedMarkup(finding.cost), escapedMarkup(finding.evidence),
            escapedMarkup(finding.remedy));
        if (finding.closeUp) m_html += "<figure>" + toSvg(*finding.closeUp).svg + "</figure>";
        m_html += fmt::format("<p class=\"note\">Estimate: {} {}</p></article>\n",
                              escapedMarkup(finding.basis), linkHtml(finding.link, "Show on the timeline"));
    }

    void add(const Cell& cell, const Table::Column& column) {
        m_html += column.kind == Kind::Text ? "<td class=\"text\"" : "<td";
        if (cell.value) m_html += fmt::format(R"( data-value="{}")", *cell.value);
        m_html += '>';
        if (cell.forms.empty()) {
            m_html += escapedMarkup(cell.text) + barsHtml(cell.bars);
        } else {
            m_html += fmt::format("<details><summary>{}</summary>", escapedMarkup(cell.text));
            for (const auto& [what, text] : cell.forms)
                m_html += fmt::format("<p>{}: <code>{}</code></p>", what, escapedMarkup(text));
            m_html += "</details>";
        }
        m_html += "</td>";
    }

    void add(const Table& table) {
        const bool hasLinks =
            std::ranges::any_of(table.rows, [](const Table::Row& row) { return row.link.has_value(); });
        std::vector<std::size_t> shown;
        m_html += fmt::format(R"(<div class="table"><table data-rows="{}"><thead><tr>)", kRowsAtFirst);
        for (std::size_t i = 0; i < table.columns.size(); ++i) {
            if (isBlank(table, i)) continue;
            shown.push_back(i);
            const Table::Column& column = table.columns[i];
            m_html += fmt::format(
                fmt::runtime(column.kind == Kind::Chart ? "<th{}>{}</th>" : "<th{}><button>{}</button></th>"),
                column.kind == Kind::Text ? " class=\"text\"" : "", escapedMarkup(column.title));
        }
        m_html += hasLinks ? "<th></th></tr></thead><tbody>\n" : "</tr></thead><tbody>\n";
        for (const Table::Row& row : table.rows) {
            m_html += "<tr>";
            for (const std::size_t i : shown) add(row.cells[i], table.columns[i]);
            if (hasLinks) m_html += fmt::format("<td>{}</td>", row.link ? linkHtml(*row.link, "Show") : "");
            m_html += "</tr>\n";
        }
        m_html += "</tbody></table></div>\n";
        if (table.omitted > 0)
            add(Paragraph{formatCount(table.omitted, "more row") + " left out.", Paragraph::Style::Note});
    }

    const Document& m_document;
    std::string m_html;
};

}  // namespace

std::string toHtml(const Document& document) {
    return HtmlWriter(document).write();
}

}  // namespace lanescope::report
