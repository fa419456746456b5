#pragma once

// Builds the trace of one import. Importers say what a file holds, in any order; this gives names, kernels
// and signatures their ids, links kernels to their calls, and counts what was skipped.

#include <map>
#include <memory>

#include "core/base/strings.h"
#include "core/exchange/record.h"
#include "core/import/launch_joiner.h"
#include "core/import/signature_table.h"
#include "core/import/track_tree.h"
#include "core/lsc/block.h"
#include "core/lsc/trace_builder.h"

namespace lanescope::import {

class Assembler {
public:
    CaptureInfo& info() { return m_builder.info(); }
    TrackTree& tracks() { return m_tracks; }
    /// What kind of file it is, in users' words.
    void setFormat(std::string_view format) { info().properties[property::kFormat] = format; }
    /// When the file's clock read 0, in nanoseconds since 1970.
    void setClockOrigin(Time origin) { info().properties[property::kClockOrigin] = std::to_string(origin); }
    /// Adds the values to the capture's properties.
    void describe(FieldSpan facts);

    /// A Record::correlation for an id that is unique only within `scope`, such as a process. 0 stays 0.
    std::uint64_t correlation(std::int64_t scope, std::int64_t id);

    /// A kernel's name may be mangled, and have the endings that AMD's tools give it.
    void add(const Record& record, FieldSpan fields = {});
    /// For names that have been through that already.
    void keepKernelNames() { m_keepsKernelNames = true; }
    void addSample(TrackId counter, Time time, double value);
    void addFlowPoint(FlowPoint point, std::string_view name);
    void addAllocation(const AllocationLifetime& lifetime) { m_builder.addAllocation(lifetime); }
    // These two may come in any order.
    void allocate(TrackId process, Time time, const Allocation& memory);
    void free(TrackId process, Time time, std::uint64_t address);

    /// Counts records as lost. `cause` reads well after "3 records", and `place` after "the first at".
    void skip(std::string_view cause, const std::function<std::string()>& place = {},
              std::uint64_t count = 1);
    /// The same sentence is kept once.
    void warn(const std::string& sentence);

    std::uint64_t eventCount() const { return m_eventCount; }
    /// The latest time so far; 0 if there was none.
    Time latestTime() const { return m_span.begin <= m_span.end ? m_span.end : 0; }

    /// `source` names a process that has no id. Throws Error or Cancelled.
    std::shared_ptr<const Trace> finish(const std::string& source, const Progress& progress);

private:
    struct KnownKernel {
        StringId name;
        KernelId id;
    };

    struct MemoryChange {
        TrackId process;
        std::uint64_t address;
        Time time;
        /// A free comes before an allocation at the same time.
        bool allocates;
        std::uint64_t size;
        MemoryKind kind;
        std::int32_t device;

        friend auto operator<=>(const MemoryChange&, const MemoryChange&) = default;
    };

    struct Skipped {
        std::uint64_t count = 0;
        std::string firstPlace;
    };

    KnownKernel kernelOf(std::string_view name, Api api);
    /// Nothing for a new one, once there are `limit`.
    std::optional<StringId> nameOf(std::string_view name, std::size_t limit);
    SignatureId prepareValues(const Record& record, FieldSpan fields);
    void store(TrackId track, const Event& event, std::span<const Value> values, KernelId kernel,
               const Geometry& geometry);
    void storePlaceless();
    void storeAllocations(const Progress& progress);

    TraceBuilder m_builder;
    TrackTree m_tracks{m_builder};
    SignatureTable m_signatures{m_builder};
    LaunchJoiner m_launches;
    ExternalSorter<MemoryChange> m_memoryChanges;
    TextMap<StringId> m_names;
    TextMap<KnownKernel> m_kernels;
    std::size_t m_kernelNameBytes = 0;
    bool m_keepsKernelNames = false;
    std::map<std::int64_t, std::uint64_t> m_scopes;
    std::map<std::string, Skipped, std::less<>> m_skipped;
    std::uint64_t m_eventCount = 0;
    std::uint64_t m_untimedHostEvents = 0;
    std::uint32_t m_kernelCount = 0;
    TimeRange m_span{kMaxTime, kMinTime};
    Time m_lastStart = 0;

    /// Events with no time wait here until one has come to place them by.
    struct Placeless {
        TrackId track;
        KernelId kernel;
        Geometry geometry;
    };
    std::vector<Placeless> m_placeless;
    lsc::Batch m_placelessEvents;

    // Kept from one record to the next, to spare allocations.
    Fields m_fields;
    std::vector<FieldValue> m_withMessage;
    std::vector<Value> m_values;
};

}  // namespace lanescope::import
