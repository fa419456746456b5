#pragma once

// What is said about a trace, apart from how it is shown. The terminal, the HTML page, the PDF and the docks
// all show the same sections. Every text here is plain, and may hold any bytes: each writer escapes it.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/colors.h"
#include "core/trace/event.h"

namespace lanescope::report {

/// A place on the timeline.
struct Link {
    struct Element {
        std::uint64_t launch = 0;
        std::string buffer;
        std::int64_t index = 0;
    };

    TimeRange range{0, 0};
    std::optional<EventId> event;
    std::optional<Element> element;
};

struct Paragraph {
    enum class Style : std::uint8_t { Plain, Lead, Note, Warning, Item };

    std::string text;
    Style style = Style::Plain;
};

struct Cell {
    std::string text;
    /// What it is sorted by, if not its text.
    std::optional<double> value;
    /// Longer forms of a name, each with what it is.
    std::vector<std::pair<std::string, std::string>> forms;
    /// The heights of a small chart, which stands in place of text.
    std::vector<double> bars;
};

/// A small chart is as wide as this many bars at least, so that a single one is no slab.
inline constexpr std::size_t kLeastBars = 20;

struct Table {
    struct Column {
        enum class Kind : std::uint8_t { Text, Number, Chart };

        std::string title;
        Kind kind = Kind::Number;
        /// It is left out where there is little room.
        bool isMinor = false;
    };
    struct Row {
        std::vector<Cell> cells;
        std::optional<Link> link;
    };

    std::vector<Column> columns;
    /// What matters most comes first.
    std::vector<Row> rows;
    /// How many more there were.
    std::size_t omitted = 0;
};

struct Plot {
    /// Time: nanoseconds from the trace's start. Size: bytes, on a logarithmic scale. Rate: bytes a second.
    enum class Unit : std::uint8_t { Time, Share, Count, Bytes, Size, Rate };
    /// The curves of Stack have the same x, and lie on top of each other. In it and in Steps, a value holds
    /// until the next point.
    enum class Style : std::uint8_t { Stack, Steps, Points };
    struct Curve {
        std::string name;
        Rgb color = 0;
        std::vector<double> x;
        std::vector<double> y;
    };

    std::string title;
    Style style = Style::Steps;
    Unit xUnit = Unit::Time;
    Unit yUnit = Unit::Count;
    std::vector<Curve> curves;
};

/// Bars that each divide a whole into the same parts.
struct Breakdown {
    struct Part {
        std::string name;
        Rgb color = 0;
    };
    struct Bar {
        std::string name;
        /// By part.
        std::vector<Time> times;
    };

    std::vector<Part> parts;
    std::vector<Bar> bars;
};

struct HeatMap {
    struct Cell {
        double value = 0;
        bool isEmpty = false;
        bool isFaulty = false;
        /// The names of the row and the column that it shows, if it is worth a tip.
        std::optional<std::pair<std::string, std::string>> place;
    };

    std::string title;
    std::string rowTitle;
    std::string columnTitle;
    Plot::Unit unit = Plot::Unit::Count;
    /// The names of the first that each stands for.
    std::vector<std::string> rows;
    std::vector<std::string> columns;
    /// By row.
    std::vector<Cell> cells;
    double greatest = 0;
};

struct Timeline {
    struct Name {
        std::string text;
        Rgb color = 0;
    };
    /// An event, or several that are too narrow to tell apart.
    struct Box {
        /// From the trace's start.
        Time start = 0;
        Time end = 0;
        std::uint32_t row = 0;
        std::uint32_t name = 0;
        std::uint64_t count = 1;
    };
    struct Lane {
        std::string title;
        /// Its device or process.
        std::string group;
        std::uint32_t rows = 0;
        std::vector<Box> boxes;
    };

    /// From the trace's start.
    TimeRange range{0, 0};
    std::optional<TimeRange> marked;
    std::vector<Name> names;
    std::vector<Lane> lanes;
    /// The tracks with events here that there was no room for.
    std::size_t omitted = 0;
};

struct Finding {
    std::string title;
    /// Such as "about 12 ms, 31% of the run".
    std::string cost;
    std::string evidence;
    std::string remedy;
    std::string basis;
    Link link;
    std::optional<Timeline> closeUp;
};

using Block = std::variant<Paragraph, Table, Plot, Breakdown, HeatMap, Timeline, Finding>;

struct Section {
    std::string title;
    std::vector<Block> blocks;
};

struct Document {
    std::string title;
    std::string subtitle;
    /// The trace's start, from which times are shown.
    Time origin = 0;
    std::vector<Section> sections;
    /// The trace in as much detail as a page that can be zoomed has room for.
    std::optional<Timeline> detail;
};

/// Whether no row has anything in that column, which is then left out.
bool isBlank(const Table& table, std::size_t column);

/// In the order in which to draw them. Those of a stack have the ones below them added, and so hide each
/// other.
std::vector<Plot::Curve> drawnCurves(const Plot& plot);

/// What the axes must span. The values start at 0.
struct Bounds {
    double left = 0;
    double right = 1;
    double top = 1;
};
Bounds boundsOf(const Plot& plot);

/// A value of that unit, with as many digits as `resolution` needs.
std::string formatValue(double value, Plot::Unit unit, double resolution = 1);

/// Round values from `least` to `most`, about `count` of them.
std::vector<double> ticksOf(double least, double most, Plot::Unit unit, int count);

}  // namespace lanescope::report
