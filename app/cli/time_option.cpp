#include "app/cli/time_option.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <map>

#include "core/base/error.h"

namespace lanescope::cli {

std::optional<std::chrono::nanoseconds> parseTime(const std::optional<std::string>& text, const char* flag) {
    if (!text) return std::nullopt;
    static const std::map<std::string_view, double> kUnits{{"", 1e9},     {"ns", 1},    {"us", 1e3},
                                                           {"ms", 1e6},   {"s", 1e9},   {"m", 60e9},
                                                           {"min", 60e9}, {"h", 3600e9}};
    constexpr double kTenYears = 3.2e17;
    const char* const end = text->data() + text->size();
    double number = 0;
    const auto [rest, error] = std::from_chars(text->data(), end, number);
    const auto unit = kUnits.find({rest, end});
    if (error != std::errc() || unit == kUnits.end() || !(number >= 0 && number * unit->second < kTenYears)) {
        throw Error(fmt::format(
            "'{}' is not a time for {}; write seconds, or a unit as in 500ms, 3min or 1h.", *text, flag));
    }
    return std::chrono::nanoseconds(std::llround(number * unit->second));
}

TimeWindow parseWindow(const RangeOptions& options) {
    TimeWindow window;
    if (const auto from = parseTime(options.from, "--from")) window.from = from->count();
    if (const auto to = parseTime(options.to, "--to")) window.to = to->count();
    if (window.to && *window.to <= window.from.value_or(0)) throw Error("--to must be later than --from.");
    return window;
}

}  // namespace lanescope::cli
