#pragma once

// What importers make of other formats, and exporters of a trace: an event with its names spelt out.

#include <optional>
#include <string_view>

#include "core/exchange/fields.h"
#include "core/trace/event.h"
#include "core/trace/flow.h"
#include "core/trace/launch.h"

namespace lanescope {

/// As in Launch.
struct Geometry {
    Dim3 grid;
    Dim3 block;
    std::optional<Dim3> workItems;
    std::uint32_t dynamicLds = 0;

    /// For AMD's tools and OpenCL, whose grids count work-items.
    static Geometry ofWorkItems(Dim3 items, Dim3 block);
};

/// The first three numbers in text such as "[8, 4]", "(8,4,1)" or "8 × 4 × 1". Those missing are 1, unless
/// all are.
Dim3 parseDim3(std::string_view text);

/// It owns none of its texts.
struct Record {
    /// Stands for a time that a file does not have. The event is then untimed.
    static constexpr Time kNoTime = kMinTime;

    TrackId track{};
    EventKind kind = EventKind::Other;
    std::string_view name;
    Time start = kNoTime;
    Time end = kNoTime;
    std::uint64_t correlation = 0;
    std::uint64_t bytes = 0;
    CopyDirection direction = CopyDirection::Unknown;
    EventFlags flags = EventFlags::None;
    std::int32_t result = 0;
    std::string_view resultName;
    /// Of a sample.
    double value = 0;

    // Of a kernel.
    Api api = Api::Hip;
    Geometry geometry;

    // Of device work.
    std::optional<Time> queued;
    std::optional<Time> submitted;
};

/// In an export, what a record has besides its track, name and times are its *attributes*. Their names are
/// released. Formats that mix them with the fields put this before them.
inline constexpr std::string_view kAttributePrefix = "lanescope.";

/// The values of the attribute "kind" besides those of EventKind.
inline constexpr std::string_view kAllocationKind = "allocation";
inline constexpr std::string_view kFlowKind = "flow";

inline constexpr std::string_view kUnnamedAllocation = "(allocation)";

/// In a format whose slices must nest, a track has several lanes, each of which is a row. Rows count from 1.
constexpr std::uint64_t rowNumber(TrackId track, std::uint32_t lane, std::uint64_t trackCount) {
    return lane * trackCount + toNumber(track) + 1;
}

// Times among the attributes count from the record's start.
void addAttributes(const Record& record, Fields& into);
void addAttributes(const AllocationLifetime& lifetime, Fields& into);
void addAttributes(const FlowPoint& point, Fields& into);

// Each fills in what addAttributes() gave, once the start is set.
void readAttributes(FieldSpan attributes, Record& record);
void readAttributes(FieldSpan attributes, AllocationLifetime& lifetime);
void readAttributes(FieldSpan attributes, FlowPoint& point);

/// Record::kNoTime if the sum is not a time.
Time addTimes(Time a, Time b);

}  // namespace lanescope
