#include "core/report/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace lanescope::report {

bool isBlank(const Table& table, std::size_t column) {
    return std::ranges::all_of(table.rows, [column](const Table::Row& row) {
        return row.cells[column].text.empty() && row.cells[column].bars.empty();
    });
}

std::vector<Plot::Curve> drawnCurves(const Plot& plot) {
    std::vector<Plot::Curve> curves = plot.curves;
    if (plot.style != Plot::Style::Stack) return curves;
    for (std::size_t i = 1; i < curves.size(); ++i)
        std::ranges::transform(curves[i].y, curves[i - 1].y, curves[i].y.begin(), std::plus());
    std::ranges::reverse(curves);
    return curves;
}

Bounds boundsOf(const Plot& plot) {
    Bounds bounds{HUGE_VAL, 0, 0};
    for (const Plot::Curve& curve : plot.curves) {
        for (const double x : curve.x)
            bounds = {std::min(bounds.left, x), std::max(bounds.right, x), bounds.top};
        for (const double y : curve.y) bounds.top = std::max(bounds.top, y * 1.08);
    }
    if (bounds.left > bounds.right) return {1, 2, 1};
    if (plot.xUnit == Plot::Unit::Size) bounds = {bounds.left / 2, bounds.right * 2, bounds.top};
    if (bounds.left == bounds.right) bounds = {0, 2 * bounds.right + 1, bounds.top};
    if (plot.yUnit == Plot::Unit::Share || bounds.top == 0) bounds.top = 1;
    return bounds;
}

std::string formatValue(double value, Plot::Unit unit, double resolution) {
    const auto whole = [](double number) { return std::llround(std::clamp(number, 0.0, 4e18)); };
    switch (unit) {
    case Plot::Unit::Time: return formatTime(whole(value), std::max<Time>(whole(resolution), 1));
    case Plot::Unit::Share: return fmt::format("{:.0f}%", value * 100);
    case Plot::Unit::Bytes:
    case Plot::Unit::Size: return formatBytes(whole(value));
    case Plot::Unit::Rate: return value > 0 ? formatRate(value) : "0";
    case Plot::Unit::Count: break;
    }
    return value >= 100 ? formatCount(whole(value)) : fmt::format("{:.3g}", value);
}

std::vector<double> ticksOf(double least, double most, Plot::Unit unit, int count) {
    std::vector<double> ticks;
    if (!(most > least) || count < 1) return ticks;
    if (unit == Plot::Unit::Size) {
        const auto first = static_cast<int>(std::ceil(std::log2(std::max(least, 1.0))));
        const auto last = static_cast<int>(std::floor(std::log2(most)));
        for (int power = first; power <= last; power += (last - first) / count + 1)
            ticks.push_back(std::ldexp(1, power));
        return ticks;
    }
    const double rough =
        std::max((most - least) / count, unit == Plot::Unit::Share || unit == Plot::Unit::Count ? 1e-3 : 1);
    double step = std::exp2(std::ceil(std::log2(rough)));
    if (unit != Plot::Unit::Bytes) {
        const double magnitude = std::pow(10, std::floor(std::log10(rough)));
        step = magnitude *
               (rough <= magnitude ? 1 : (rough <= 2 * magnitude ? 2 : (rough <= 5 * magnitude ? 5 : 10)));
    }
    for (int i = 0; i <= count; ++i) {
        const double tick = (std::ceil(least / step) + i) * step;
        if (tick <= most + step * 1e-6) ticks.push_back(tick);
    }
    return ticks;
}

}  // namespace lanescope::report
