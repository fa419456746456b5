#pragma once

// Writes the captures of a job that never ran, as the recorder would have.

#include <filesystem>
#include <map>

#include "core/lsc/trace_builder.h"

namespace lanescope::test {

/// One process, with one device.
class MadeRank {
public:
    struct Place {
        std::uint32_t rank = 0;
        std::uint32_t size = 1;
        std::string host = "node";
        /// How far its wall clock is ahead.
        Time clockError = 0;
        double drift = 0;
    };
    struct Communicator {
        std::uint64_t id = 1;
        /// By default, the job's.
        std::optional<std::uint32_t> rank;
        std::optional<std::uint32_t> size;
    };
    struct Call {
        std::string function = "ncclAllReduce";
        std::uint64_t count = 1000;
        std::int64_t type = 7;
        std::int64_t reduction = 0;
        /// Or the root.
        std::int64_t peer = 0;
        Communicator on;
        std::uint64_t stream = 1;
        /// Without one, its kernel never finished.
        std::optional<TimeRange> kernel;
    };

    MadeRank(const std::filesystem::path& file, Place place);

    void call(const Call& call);
    /// Its kernel is that of the first.
    void group(const std::vector<Call>& calls);
    void compute(const std::string& name, TimeRange time);
    void mark(const std::string& name, TimeRange time, EventFlags flags = EventFlags::None);
    /// The calls in it happen, and are not stored.
    void pause(const std::vector<Call>& calls = {});
    void destroy(const Communicator& communicator = {1, {}, {}});
    TraceBuilder& builder() { return m_builder; }
    void finish() { m_builder.finish(); }

private:
    Time shown(Time time) const;
    std::uint64_t& sequenceOf(const Call& call);
    void store(const Call& call, std::int64_t task, Time length);
    void launch(const std::optional<TimeRange>& kernel, Time at);
    void addCall(std::string_view name, Time start, Time end, SignatureId signature = {},
                 std::span<const Value> values = {}, std::uint64_t correlation = 0);

    Place m_place;
    TraceBuilder m_builder;
    TrackId m_process{};
    TrackId m_thread{};
    TrackId m_markers{};
    TrackId m_communication{};
    TrackId m_compute{};
    std::array<SignatureId, 2> m_signatures{};
    KernelId m_kernel{};
    StringId m_kernelName{};
    std::map<std::tuple<std::uint64_t, std::string, std::int64_t>, std::uint64_t> m_sequences;
    std::uint64_t m_correlation = 0;
    Time m_now = 0;
};

}  // namespace lanescope::test
