#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "core/exchange/fields.h"
#include "core/trace/capture_info.h"

namespace lanescope {
class TraceBuilder;
}

namespace lanescope::import {

/// The tracks of an import, each made when it is first asked for. Past a limit, all further ones are one.
class TrackTree {
public:
    explicit TrackTree(TraceBuilder& builder) : m_builder(builder) {}

    /// `key` tells apart siblings of one kind and number, and is the name of a new track.
    TrackId find(std::optional<TrackId> parent, TrackKind kind, std::int64_t number,
                 std::string_view key = {});
    /// A track that find() never gives.
    TrackId add(const Track& track);

    TrackId process(std::int64_t pid);
    /// For records that do not say whose they are: the first process, even if that is named only later.
    TrackId soleProcess();
    TrackId thread(TrackId process, std::int64_t tid) { return find(process, TrackKind::Thread, tid); }
    TrackId device(TrackId process, std::int64_t ordinal) {
        return find(process, TrackKind::Device, ordinal);
    }
    TrackId stream(TrackId device, std::int64_t number) { return find(device, TrackKind::Stream, number); }
    /// A hardware queue, which several streams may share.
    TrackId queue(TrackId device, std::int64_t number);
    /// A device's work that has no stream or queue.
    TrackId namedStream(TrackId device, std::string_view title);
    TrackId markers(TrackId parent, std::string_view domain = kDefaultMarkerDomain) {
        return find(parent, TrackKind::Markers, 0, domain);
    }
    TrackId other(std::optional<TrackId> parent, std::string_view name) {
        return find(parent, TrackKind::Other, 0, name);
    }
    TrackId counter(std::optional<TrackId> parent, std::string_view name, std::string_view unit = {});

    std::size_t size() const { return m_tracks.size(); }
    /// Change anything but its parent. The reference lasts until a track is added.
    Track& operator[](TrackId id) { return m_tracks.at(toNumber(id)); }
    /// Adds the values to its properties.
    void describe(TrackId id, FieldSpan facts);

    /// Stores the changes. A process whose id never came takes `unnamed` as its title.
    void finish(const std::string& unnamed);

private:
    using Key = std::tuple<std::optional<TrackId>, TrackKind, std::int64_t>;

    TraceBuilder& m_builder;
    std::vector<Track> m_tracks;
    std::vector<std::uint8_t> m_depths;
    std::map<Key, std::map<std::string, TrackId, std::less<>>> m_ids;
    std::optional<TrackId> m_firstProcess;
    bool m_firstProcessLacksId = false;
    std::optional<TrackId> m_overflow;
};

}  // namespace lanescope::import
