#pragma once

// A Trace is an immutable snapshot of a capture, and all that views, commands and analyses read.
//
// Every method may be called from any thread. Names, tracks and totals are in memory; events, launches and
// blobs are read on demand through a bounded cache. Ids come from files, so every method takes any id, and
// gives a placeholder or nothing for one that it does not know. Damage that is first met on such a read costs
// the events there and adds a warning: only launches, dumps, allocations and blobs throw (Error).

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/trace/call_stack.h"
#include "core/trace/capture_info.h"
#include "core/trace/draw_item.h"
#include "core/trace/event.h"
#include "core/trace/flow.h"
#include "core/trace/launch.h"
#include "core/trace/program.h"
#include "core/trace/totals.h"
#include "core/trace/values.h"

namespace lanescope {

class TraceStore;
struct Catalog;

/// An event with its place in a trace.
struct PlacedEvent : Event {
    /// As DrawItem::row.
    std::uint16_t row = 0;
    EventId id;
};

struct EventDetails {
    /// In the signature's order.
    std::vector<NamedValue> values;
    /// The return code's name, or else its number. Empty if there is no code, or the call never returned.
    std::string result;
};

class Trace {
public:
    /// See openTrace() in core/lsc/open.h.
    explicit Trace(std::unique_ptr<const TraceStore> store);
    ~Trace();

    const CaptureInfo& info() const;
    /// The capture's own warnings, then those from reading its file. Later calls may give more.
    std::vector<std::string> warnings() const;
    const Totals& totals() const;
    /// From the first start to the last end of all events, untimed ones too; {0, 0} if there are none.
    TimeRange span() const;
    /// Lives as long as the trace.
    std::string_view text(StringId id) const;
    const Signature& signature(SignatureId id) const;
    const Enumeration& enumeration(EnumId id) const;
    /// Every definition, for those who copy a trace.
    const Catalog& catalog() const;

    // Tracks

    /// Indexed by TrackId. A parent comes before its children.
    std::span<const Track> tracks() const;
    const Track& track(TrackId id) const;
    /// The track itself or its nearest ancestor of this kind.
    std::optional<TrackId> ancestor(TrackId id, TrackKind kind) const;
    /// How many rows its events take; 0 if it has none.
    std::uint32_t rowCount(TrackId id) const;
    std::uint64_t eventCount(TrackId id) const;
    std::uint64_t eventCount() const;
    /// Whether the track has an event of this kind.
    bool holds(TrackId id, EventKind kind) const;
    /// In an unfinished capture, the start of the process's last pause, if that has no event yet.
    std::optional<Time> pausedSince(TrackId process) const;

    // Events. A track's order is by start, and the longer first.

    std::optional<PlacedEvent> event(EventId id) const;
    /// Up to `count` events, from `first` on.
    std::vector<PlacedEvent> eventsFrom(EventId first, std::uint64_t count) const;
    EventDetails details(EventId id) const;
    /// As EventDetails::result, without reading the values.
    std::string resultText(const Event& event) const;
    /// How many of the track's events start before `time`, which is the position of the next one.
    std::uint64_t countBefore(TrackId track, Time time) const;
    /// Visits the track's events that overlap `range`, in order. Throws Cancelled.
    void forEachEvent(TrackId track, TimeRange range, const std::function<void(const PlacedEvent&)>& visit,
                      const std::stop_token& stop = {}) const;
    /// The same, with each event's values, which follow its signature and last for the visit.
    using ValuesVisitor = std::function<void(const PlacedEvent&, std::span<const Value>)>;
    void forEachEventWithValues(TrackId track, TimeRange range, const ValuesVisitor& visit,
                                const std::stop_token& stop = {}) const;
    /// The same for one event.
    void visitWithValues(EventId id, const ValuesVisitor& visit) const;

    /// What to paint for `range` across `pixels`, ordered by start within each row. It has at most a few
    /// items for each pixel and row, and its cost follows that. An event as wide as a pixel is never folded.
    /// For a counter it starts with the sample before the range.
    std::vector<DrawItem> drawList(TrackId track, TimeRange range, int pixels) const;
    /// The event of this row at `time`, or else the nearest within `tolerance` (a few pixels' worth).
    /// Where very many lie within `tolerance`, it is the longest of the nearest fold.
    std::optional<PlacedEvent> hitTest(TrackId track, std::uint32_t row, Time time, Time tolerance) const;

    /// The call that caused this device work.
    std::optional<PlacedEvent> callOf(const Event& work) const;
    /// The device work that this call caused, by start.
    std::vector<PlacedEvent> workOf(const Event& call) const;

    /// Visits the points that lie in `range`, in order. Throws Cancelled.
    void forEachFlowPoint(TimeRange range, const std::function<void(const FlowPoint&)>& visit,
                          const std::stop_token& stop = {}) const;
    /// Visits the points that have this id, in order.
    void forEachPointOfFlow(std::uint64_t id, const std::function<void(const FlowPoint&)>& visit) const;

    // Launches

    std::uint64_t launchCount() const;
    /// Throws Error, with the numbers that there are, if there is no such launch.
    Launch launch(std::uint64_t number) const;
    /// Visits those whose call began in `range`, in order, as they are stored. Throws Error or Cancelled.
    void forEachLaunch(TimeRange range, const std::function<void(const Launch&)>& visit,
                       const std::stop_token& stop = {}) const;
    /// The launch of a kernel event, or the first launch of a call.
    std::optional<std::uint64_t> launchOf(const Event& event) const;
    std::optional<PlacedEvent> callOf(const Launch& launch) const;
    /// Nothing if its device record never came.
    std::optional<PlacedEvent> kernelEventOf(const Launch& launch) const;
    /// Nothing if no dump was asked for. See also Dump::skipped.
    std::optional<Dump> dumpOf(const Launch& launch) const;
    /// How many launches have a Dump, skipped ones too.
    std::uint64_t dumpCount() const;
    const Kernel& kernel(KernelId id) const;
    /// Null for CodeObjectId::None.
    const CodeObject* codeObject(CodeObjectId id) const;
    /// It has no frames for StackId::None.
    const CallStack& callStack(StackId id) const;
    /// Their ids count from 1, in the order in which they were first seen.
    std::span<const Program> programs() const;
    /// Null for ProgramId::None.
    const Program* program(ProgramId id) const;

    // Memory and files

    /// Visits every allocation, by the time at which it was made. Throws Cancelled.
    void forEachAllocation(const std::function<void(const AllocationLifetime&)>& visit,
                           const std::stop_token& stop = {}) const;
    std::uint64_t allocationCount() const;
    /// In the same order.
    std::optional<AllocationLifetime> allocation(std::uint64_t position) const;
    /// By the path that debug information gives.
    const std::map<std::string, Blob>& sourceFiles() const;
    /// Fills `into` from `offset` on. Throws Error if that passes the blob's end, or the bytes are damaged.
    void readBlob(Blob blob, std::uint64_t offset, std::span<std::byte> into) const;
    /// A number for each of its chunks (core/base/content_hash.h). Within one trace, equal chunks have equal
    /// numbers. Throws Error.
    std::vector<std::uint64_t> chunksOf(Blob blob) const;
    /// The whole blob. Throws Error if it is damaged or larger than `limit`.
    Bytes readBlob(Blob blob, std::uint64_t limit = std::uint64_t{1} << 30) const;

private:
    std::unique_ptr<const TraceStore> m_store;
    TimeRange m_span;
};

}  // namespace lanescope
