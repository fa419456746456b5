#pragma once

// A trace as the flat records that all formats but .lsc are written from.

#include "core/arguments/arguments.h"
#include "core/exchange/excerpt.h"
#include "core/exchange/manifest.h"
#include "core/exchange/record.h"

namespace lanescope::exporting {

/// With the warnings from reading its file.
CaptureInfo exportedInfo(const Trace& trace);

/// An event, a launch that has none, an allocation or a point of a flow. The last two are instants of kind
/// Other.
struct Row {
    Record record;
    Fields attributes;
    Fields fields;
    std::optional<PlacedEvent> event;
    std::optional<FlowPoint> flow;
};

/// Its rows last for one visit. All of it throws Error or Cancelled.
class Rows {
public:
    using Visitor = std::function<void(const Row&)>;

    Rows(const Trace& trace, TimeRange range, const Progress& progress);

    const Trace& trace() const { return m_excerpt.trace(); }
    Excerpt& excerpt() { return m_excerpt; }
    std::uint32_t trackCount() const { return static_cast<std::uint32_t>(trace().tracks().size()); }
    /// "Device 0: gfx90a / Stream 2", from below its process.
    std::string pathOf(TrackId id) const;
    /// The names of the hardware counters.
    const std::vector<std::string>& counters() const { return m_counters; }
    /// No row is earlier.
    Time earliest() const;
    std::string manifest(Time timeBase) const;

    void forEachEvent(TrackId track, const Visitor& visit);
    /// All that are no events.
    void forEachOther(const Visitor& visit);
    void forEach(const Visitor& visit);
    /// For an event that is not the one being visited.
    void read(const PlacedEvent& event, Row& into);

private:
    void fill(const PlacedEvent& event, std::span<const Value> values, Row& into);
    void addLaunch(const Launch& launch, Row& into) const;

    Excerpt m_excerpt;
    std::stop_token m_stop;
    ArgumentReader m_arguments;
    std::vector<std::string> m_counters;
    Row m_row;
};

}  // namespace lanescope::exporting
