#include "core/report/svg.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/heat_colors.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/performance/work.h"

namespace lanescope::report {
namespace {

constexpr int kFontSize = 12;
constexpr double kLineHeight = 18;
constexpr Rgb kOnColor = 0x10151c;

/// There is no font here to measure with, so this errs on the wide side.
double widthOf(std::string_view text) {
    double width = 0;
    for (const char letter : text) {
        if ((static_cast<unsigned char>(letter) & 0xc0) == 0x80) continue;
        width += std::string_view("iljtfr.,:; ()").find(letter) != std::string_view::npos
                     ? 4.2
                     : (letter >= 'A' && letter <= 'Z' ? 8.6 : 7.4);
    }
    return width;
}

std::string lowered(std::string text) {
    std::ranges::transform(text, text.begin(), toLower);
    return text;
}

/// Empty if hardly anything fits.
std::string fitted(const std::string& text, double room) {
    constexpr double kNarrowestLetter = 4;
    if (widthOf(text) <= room) return text;
    for (auto length =
             std::min(text.size(), static_cast<std::size_t>(std::max(room, 0.0) / kNarrowestLetter));
         length >= 3; --length) {
        if (std::string cut = elided(text, length); widthOf(cut) <= room) return cut;
    }
    return {};
}

class Canvas {
public:
    explicit Canvas(const SvgStyle& style) : m_style(style) {}

    void box(double x, double y, double width, double height, Rgb color, const std::string& tip = {},
             double opacity = 1) {
        m_body += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="#{:06x}")",
                              x, y, width, height, color);
        if (opacity < 1) m_body += fmt::format(R"( fill-opacity="{}")", opacity);
        m_body += tip.empty() ? "/>" : fmt::format("><title>{}</title></rect>", escapedMarkup(tip));
    }

    /// `y` is the middle of the line.
    void text(double x, double y, std::string_view words, Rgb color, const char* anchor = "start",
              bool isBold = false) {
        if (words.empty()) return;
        m_body += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" fill="#{:06x}" text-anchor="{}"{}>{}</text>)", x,
                              y + kFontSize * 0.35, color, anchor, isBold ? R"( font-weight="600")" : "",
                              escapedMarkup(words));
    }

    void add(const std::string& element) { m_body += element; }

    /// Returns the y below it.
    double legend(double y, const std::vector<Breakdown::Part>& parts) {
        double x = 0;
        for (const Breakdown::Part& part : parts) {
            const std::string name = fitted(printable(part.name), m_style.width - 16);
            if (x > 0 && x + 15 + widthOf(name) > m_style.width) {
                x = 0;
                y += kLineHeight;
            }
            box(x, y + 4, 10, 10, part.color);
            text(x + 15, y + kLineHeight / 2, name, m_style.dimText);
            x += widthOf(name) + 26;
        }
        return y + kLineHeight;
    }

    Picture finish(double height) const {
        const auto whole = static_cast<int>(std::ceil(height));
        return {
            fmt::format(
                R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}" font-family="{}" font-size="{}">{}</svg>)",
                m_style.width, whole, escapedMarkup(m_style.font), kFontSize, m_body),
            whole};
    }

private:
    const SvgStyle& m_style;
    std::string m_body;
};

/// Maps values onto pixels.
struct Axis {
    double least;
    double most;
    double from;
    double to;
    Plot::Unit unit;

    double operator()(double value) const {
        const auto scaled = [this](double each) {
            return unit == Plot::Unit::Size ? std::log2(std::max(each, 0.25)) : each;
        };
        return from + (to - from) * shareOf(scaled(value) - scaled(least), scaled(most) - scaled(least));
    }

    template <typename Visit>
    void forEachTick(int count, Visit visit) const {
        const std::vector<double> ticks = ticksOf(least, most, unit, count);
        for (const double tick : ticks)
            visit((*this)(tick),
                  formatValue(tick, unit, ticks.size() > 1 ? ticks[1] - ticks[0] : (most - least) / 10));
    }
};

void drawTimeTicks(Canvas& canvas, const Axis& x, double top, double bottom, double labelY,
                   const SvgStyle& style) {
    x.forEachTick(std::max(static_cast<int>((x.to - x.from) / 110), 2),
                  [&](double at, const std::string& label) {
                      canvas.box(at - 0.5, top, 1, bottom - top, style.line);
                      if (at + widthOf(label) / 2 <= style.width)
                          canvas.text(at, labelY, label, style.dimText, "middle");
                  });
}

void drawCurve(Canvas& canvas, const Plot::Curve& curve, Plot::Style style, const Axis& x, const Axis& y) {
    if (curve.x.empty()) return;
    std::string path;
    for (std::size_t i = 0; i < curve.x.size(); ++i) {
        const char* step =
            i == 0 ? "M{:.1f} {:.1f}" : (style == Plot::Style::Points ? "L{:.1f} {:.1f}" : "H{:.1f}V{:.1f}");
        path += fmt::format(fmt::runtime(step), x(curve.x[i]), y(curve.y[i]));
        if (style != Plot::Style::Points) continue;
        canvas.box(x(curve.x[i]) - 3, y(curve.y[i]) - 3, 6, 6, curve.color,
                   fmt::format("{}: {} at {}", curve.name, formatValue(curve.y[i], y.unit),
                               formatValue(curve.x[i], x.unit)));
    }
    if (style == Plot::Style::Stack) {
        return canvas.add(fmt::format(R"(<path d="{}V{:.1f}H{:.1f}Z" fill="#{:06x}"/>)", path, y.from,
                                      x(curve.x.front()), curve.color));
    }
    canvas.add(
        fmt::format(R"(<path d="{}" fill="none" stroke="#{:06x}" stroke-width="1.5"/>)", path, curve.color));
}

}  // namespace

std::string escapedMarkup(std::string_view text) {
    std::string escaped;
    for (const char letter : printable(text)) {
        const bool isSpecial = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
        isSpecial ? escaped += fmt::format("&#{};", static_cast<int>(letter)) : escaped += letter;
    }
    return escaped;
}

Picture toSvg(const Plot& plot, const SvgStyle& style) {
    constexpr double kLeft = 76;
    constexpr double kTop = 30;
    constexpr double kBottom = 150;
    const std::vector<Plot::Curve> curves = drawnCurves(plot);
    const Bounds bounds = boundsOf(plot);
    const Axis x{bounds.left, bounds.right, kLeft, style.width - 8.0, plot.xUnit};
    const Axis y{0, bounds.top, kBottom, kTop, plot.yUnit};
    Canvas canvas(style);
    canvas.text(0, kLineHeight / 2, fitted(printable(plot.title), style.width * 0.9), style.text, "start",
                true);
    y.forEachTick(5, [&](double at, const std::string& label) {
        canvas.box(x.from, at - 0.5, x.to - x.from, 1, style.line);
        canvas.text(kLeft - 8, at, label, style.dimText, "end");
    });
    drawTimeTicks(canvas, x, kBottom, kBottom + 4, kBottom + 14, style);
    for (const Plot::Curve& curve : curves) drawCurve(canvas, curve, plot.style, x, y);
    std::vector<Breakdown::Part> parts;
    parts.reserve(plot.curves.size());
    for (const Plot::Curve& curve : plot.curves) parts.push_back({curve.name, curve.color});
    return canvas.finish(canvas.legend(kBottom + 24, parts));
}

Picture toSvg(const Breakdown& breakdown, const SvgStyle& style) {
    constexpr double kBarHeight = 24;
    Canvas canvas(style);
    std::vector<bool> isUsed(breakdown.parts.size());
    double y = 0;
    for (const Breakdown::Bar& bar : breakdown.bars) {
        canvas.text(0, y + kLineHeight / 2, fitted(printable(bar.name), style.width), style.dimText);
        y += kLineHeight + 1;
        const Time whole = std::accumulate(bar.times.begin(), bar.times.end(), Time{0});
        double x = 0;
        for (std::size_t i = 0; i < bar.times.size(); ++i) {
            const double share = shareOf(bar.times[i], whole);
            const double width = share * style.width;
            if (width < 0.5) continue;
            isUsed[i] = true;
            const std::string& name = breakdown.parts[i].name;
            const std::string percent = formatPercent(share);
            canvas.box(x, y, width, kBarHeight, breakdown.parts[i].color,
                       fmt::format("{}: {}, {}", name, formatDuration(bar.times[i]), percent));
            const std::string both = fmt::format("{} {}", name, percent);
            const std::string& label = widthOf(both) + 6 < width ? both : percent;
            if (widthOf(label) + 2 < width)
                canvas.text(x + width / 2, y + kBarHeight / 2, label, kOnColor, "middle");
            x += width;
        }
        y += kBarHeight + 4;
    }
    std::vector<Breakdown::Part> used;
    for (std::size_t i = 0; i < isUsed.size(); ++i) {
        if (isUsed[i]) used.push_back(breakdown.parts[i]);
    }
    return canvas.finish(canvas.legend(y, used));
}

Picture toSvg(const HeatMap& map, const SvgStyle& style) {
    constexpr double kLeft = 52;
    constexpr double kTop = 28;
    constexpr int kShades = 16;
    const auto rows = static_cast<double>(map.rows.size());
    const auto columns = static_cast<double>(map.columns.size());
    const double height = std::clamp(std::floor(320 / rows), 4.0, 22.0);
    const double width = std::min((style.width - kLeft) / columns, map.rows == map.columns ? 2 * height : 40);
    const double gap = std::min(width, height) >= 8 ? 1 : 0;
    const auto colorOf = [&](const HeatMap::Cell& cell) {
        return cell.isFaulty
                   ? kFaultRgb
                   : heatRgb(style.line, std::round(kShades * heatShare(cell.value, map.greatest)) / kShades);
    };

    Canvas canvas(style);
    canvas.text(0, kLineHeight / 2,
                fmt::format("{} by {} and {}", map.title, lowered(map.rowTitle), lowered(map.columnTitle)),
                style.text, "start", true);
    for (std::size_t y = 0; y < map.rows.size(); ++y) {
        const double top = kTop + static_cast<double>(y) * height;
        if (y % static_cast<std::size_t>(std::ceil(15 / height)) == 0)
            canvas.text(kLeft - 8, top + height / 2, map.rows[y], style.dimText, "end");
        const std::span<const HeatMap::Cell> row =
            std::span(map.cells).subspan(y * map.columns.size(), map.columns.size());
        for (std::size_t x = 0, end = 1; x < row.size(); x = end++) {
            const HeatMap::Cell& cell = row[x];
            if (cell.isEmpty) continue;
            // Neighbours that look alike are one box.
            while (gap == 0 && end < row.size() && !cell.place && !row[end].place && !row[end].isEmpty &&
                   colorOf(row[end]) == colorOf(cell))
                ++end;
            const std::string tip =
                !cell.place
                    ? ""
                    : fmt::format(
                          "{} {}, {} {}: {}", map.rowTitle, cell.place->first, lowered(map.columnTitle),
                          cell.place->second,
                          cell.isFaulty ? "at fault" : formatValue(cell.value, map.unit, cell.value / 100));
            canvas.box(kLeft + static_cast<double>(x) * width, top,
                       static_cast<double>(end - x) * width - gap, height - gap, colorOf(cell), tip);
        }
    }
    const double bottom = kTop + rows * height;
    const double room = widthOf(map.columns.back()) + 14;
    for (std::size_t x = 0; x < map.columns.size(); x += static_cast<std::size_t>(std::ceil(room / width))) {
        const double at = kLeft + (static_cast<double>(x) + 0.5) * width;
        if (at + room / 2 < style.width)
            canvas.text(at, bottom + 10, map.columns[x], style.dimText, "middle");
    }
    std::vector<Breakdown::Part> legend;
    for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
        if (map.greatest > 0)
            legend.push_back({formatValue(share * share * map.greatest, map.unit, map.greatest / 1000),
                              heatRgb(style.line, share)});
    }
    if (std::ranges::any_of(map.cells, &HeatMap::Cell::isFaulty)) legend.push_back({"at fault", kFaultRgb});
    return canvas.finish(canvas.legend(bottom + 22, legend));
}

Picture toSvg(const Timeline& timeline, const SvgStyle& style) {
    constexpr double kLeft = 150;
    constexpr double kRow = 16;
    const auto number = [](Time time) { return static_cast<double>(time); };
    const Axis x{number(timeline.range.begin), number(timeline.range.end), kLeft, number(style.width),
                 Plot::Unit::Time};
    const auto place = [&](Time time) { return std::clamp(x(number(time)), x.from, x.to); };
    Canvas canvas(style);
    drawTimeTicks(canvas, x, kLineHeight - 3, kLineHeight, 7, style);
    double y = kLineHeight;
    const std::string* group = nullptr;
    for (const Timeline::Lane& lane : timeline.lanes) {
        if (!group || *group != lane.group) {
            canvas.box(0, y, style.width, kLineHeight, style.line, {}, 0.6);
            canvas.text(4, y + kLineHeight / 2, fitted(printable(lane.group), style.width * 0.9), style.text,
                        "start", true);
            y += kLineHeight + 2;
        }
        group = &lane.group;
        canvas.text(10, y + kRow / 2, fitted(printable(lane.title), kLeft - 14), style.dimText);
        for (const Timeline::Box& box : lane.boxes) {
            const Timeline::Name& name = timeline.names[box.name];
            const double left = place(box.start);
            const double width = place(box.end) - left;
            const bool isWide = box.count == 1 && width > 3;
            canvas.box(left, y + box.row * kRow, isWide ? width - 0.6 : std::max(width, 0.6), kRow - 1,
                       name.color,
                       isWide ? fmt::format("{}: {}", name.text, formatDuration(box.end - box.start)) : "");
            if (isWide)
                canvas.text(left + 3, y + box.row * kRow + kRow / 2 - 0.5,
                            fitted(printable(name.text), width - 6), kOnColor);
        }
        y += lane.rows * kRow + 3;
    }
    if (timeline.marked) {
        constexpr Rgb kMark = 0xc23326;
        const double left = place(timeline.marked->begin);
        const double right = place(timeline.marked->end);
        canvas.box(left, kLineHeight - 2, right - left, 3, kMark);
        for (const double edge : {left, right})
            canvas.box(edge - 0.5, kLineHeight, 1, y - kLineHeight, kMark);
    }
    if (timeline.omitted == 0) return canvas.finish(y);
    canvas.text(0, y + kLineHeight / 2, formatCount(timeline.omitted, "more track") + " not shown",
                style.dimText);
    return canvas.finish(y + kLineHeight);
}

}  // namespace lanescope::report
