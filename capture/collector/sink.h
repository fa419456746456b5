#pragma once

// The capture that the records of all processes go to, and the running counts of what it holds.

#include <array>
#include <functional>
#include <string>

#include "capture/collector/call_sites.h"
#include "capture/collector/marker_names.h"
#include "core/lsc/trace_builder.h"

namespace lanescope::collector {

class TypeAnswers;

struct Counts {
    std::uint64_t lastCorrelation = 0;
    std::uint64_t processes = 0;
    std::uint64_t calls = 0;
    /// Those that the program's author wrote, whether or not they are excluded.
    std::uint64_t deliberateCalls = 0;
    std::uint64_t excludedCalls = 0;
    std::uint64_t kernels = 0;
    /// And fills.
    std::uint64_t copies = 0;
    std::uint64_t commands = 0;
    std::uint64_t markers = 0;
    std::uint64_t pauses = 0;
    std::uint64_t dumpedLaunches = 0;
    std::uint64_t skippedDumps = 0;
    std::uint64_t untimed = 0;
    /// A recorder says nothing until its program turns to a GPU.
    std::uint64_t recorderWarnings = 0;

    std::uint64_t events() const { return calls + kernels + copies + commands + markers; }
};

/// Causes of CaptureInfo::losses.
inline constexpr const char* kDropped = "dropped by a full spool";
inline constexpr const char* kUnreadable = "damaged in the spool";

/// The few values of an event that is no call, whose signature follows from those that it has.
class ExtraValues {
public:
    /// `name` is one of the field_name constants.
    void add(const char* name, ValueKind kind, Value value) {
        m_shape.names.at(m_count) = name;
        m_shape.kinds.at(m_count) = kind;
        m_values.at(m_count++) = value;
    }
    void nameResult(EnumId names) { m_shape.result = names; }

private:
    friend class Sink;
    static constexpr std::size_t kMaxCount = 4;

    struct Shape {
        std::array<const char*, kMaxCount> names{};
        std::array<ValueKind, kMaxCount> kinds{};
        EnumId result = EnumId::None;

        friend bool operator==(const Shape&, const Shape&) = default;
    };

    Shape m_shape;
    std::array<Value, kMaxCount> m_values;
    std::size_t m_count = 0;
};

class Sink {
public:
    explicit Sink(TraceBuilder& target) : builder(target), markerNames(target) {}

    /// Keeps each sentence once, and only so many.
    void warn(const std::string& sentence);
    void lose(const std::string& cause, std::uint64_t count = 1);
    void noteTiming(TimingSource source);

    /// Near the most that a capture can hold, further tracks of a kind share one.
    TrackId addTrack(const Track& track);
    bool isShared(TrackId id) const { return builder.tracks()[toNumber(id)].kind == TrackKind::Other; }
    void changeTrack(TrackId id, const std::function<void(Track&)>& change);

    void addEvent(TrackId track, Event event, const ExtraValues& values);
    void addDeviceWork(TrackId track, const Event& event, const ExtraValues& values);

    auto members() { return std::tie(counts, markerNames, m_sharedTracks); }

    TraceBuilder& builder;
    Counts counts;
    MarkerNames markerNames;
    CallSites callSites;
    /// As CollectorOptions::notify.
    std::function<void(const std::string&)> notify;
    /// Null where no program waits for them.
    TypeAnswers* typeAnswers = nullptr;

private:
    SignatureId signatureOf(const ExtraValues& values);

    std::map<TrackKind, TrackId> m_sharedTracks;
    std::vector<std::pair<ExtraValues::Shape, SignatureId>> m_signatures{1};
};

}  // namespace lanescope::collector
