#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/import/track_tree.h"

namespace lanescope::perfetto {

/// All that the file says of one of its tracks, which may come in several packets and after its events.
struct Descriptor {
    std::uint64_t uuid = 0;
    std::uint64_t parent = 0;
    std::string name;
    std::string description;
    std::optional<std::int64_t> pid;
    std::optional<std::int64_t> tid;
    std::optional<std::int64_t> rank;

    bool isCounter = false;
    bool isIncremental = false;
    std::int64_t multiplier = 1;
    std::string unit;

    std::optional<TrackId> track;
};

/// A file's tracks, by lanes that count from 0.
class Descriptors {
public:
    explicit Descriptors(import::TrackTree& tracks) : m_tracks(tracks) {}

    std::uint32_t laneOf(std::uint64_t uuid);
    /// The reference lasts until a lane is added.
    Descriptor& operator[](std::uint32_t lane) { return m_lanes[lane]; }
    const std::vector<Descriptor>& all() const { return m_lanes; }

    void add(std::string_view message);
    /// Of the oldest writers, which describe only their own thread. Returns a uuid for it.
    std::uint64_t addThread(std::string_view thread);

    // These make tracks, and so wait until all descriptors are added.
    TrackId trackOf(std::uint32_t lane, int depth = 0);
    TrackId processOf(std::uint32_t lane);
    /// It takes its name from a descriptor, if there is one.
    TrackId process(std::int64_t pid);

private:
    TrackId makeTrack(const Descriptor& descriptor, TrackId parent, TrackId process);
    std::optional<std::uint32_t> parentOf(std::uint32_t lane) const;

    import::TrackTree& m_tracks;
    std::vector<Descriptor> m_lanes;
    std::unordered_map<std::uint64_t, std::uint32_t> m_laneOfUuid;
    std::unordered_map<std::int64_t, std::string> m_processNames;
};

}  // namespace lanescope::perfetto
