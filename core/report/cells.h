#pragma once

// The pieces from which sections are made.

#include <unordered_map>

#include "core/analysis/series.h"
#include "core/report/document.h"
#include "core/trace/trace.h"

namespace lanescope::report {

/// A table keeps this many rows, and counts the rest.
inline constexpr std::size_t kMostRows = 1000;

inline Table::Column textColumn(std::string title) {
    return {std::move(title), Table::Column::Kind::Text};
}
inline Table::Column minorColumn(std::string title) {
    return {std::move(title), Table::Column::Kind::Number, true};
}
inline Paragraph note(std::string text) {
    return {std::move(text), Paragraph::Style::Note};
}

Cell textCell(std::string_view text);
Cell countCell(std::uint64_t count);
Cell timeCell(Time time);
Cell shareCell(double share);
Cell bytesCell(std::uint64_t bytes);
Cell rateCell(double bytesPerSecond);
/// Shortened, with the longer forms at hand. `mangled` may be empty.
Cell kernelCell(std::string_view name, std::string_view mangled = {});

/// Counts the row as omitted, and returns false, if the table is full.
bool hasRoom(Table& table);

/// A point for the start of each stretch, and one for the end.
Plot::Curve curveOf(const Series& series, Time origin, std::string name, Rgb color);

/// Names events, and finds them.
class Names {
public:
    explicit Names(const Trace& trace);

    Cell cell(EventKind kind, StringId name) const;
    /// Empty if it is the name itself.
    std::string_view mangled(StringId name) const;
    std::optional<Link> linkTo(EventId id) const;

private:
    const Trace& m_trace;
    std::unordered_map<std::string_view, std::string_view> m_mangled;
};

}  // namespace lanescope::report
