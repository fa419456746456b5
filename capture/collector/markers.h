#pragma once

// Pairs the starts and ends of one process's marker ranges, and stores them on tracks of their own.

#include <map>

#include "capture/collector/pauses.h"

namespace lanescope::collector {

class Markers {
public:
    Markers(Sink& sink, Tracks& tracks, const Pauses& pauses)
        : m_sink(&sink), m_tracks(&tracks), m_pauses(&pauses) {}

    // As ProcessDecoder's: false if the record is malformed.
    bool take(const spool::MarkerRecord& marker, ByteView text, const spool::Record& record);
    bool take(const spool::MarkerEndRecord& end, ByteView, const spool::Record& record);
    /// Of a domain or a category.
    bool take(const spool::RenameRecord& record);

    /// Stores the ranges that are still open.
    void finish(Time end);

    auto members() { return std::tie(m_open, m_markerTracks, m_domainNames, m_categoryNames); }

private:
    /// A thread's or the process's track, and a domain.
    struct Place {
        TrackId owner{};
        std::uint32_t domain = 0;

        friend auto operator<=>(const Place&, const Place&) = default;
    };
    struct RangeKey {
        Place place;
        std::uint64_t id = 0;

        friend auto operator<=>(const RangeKey&, const RangeKey&) = default;
    };
    struct Marker {
        spool::MarkerRecord record{};
        TrackId owner{};
        Time start = 0;
        std::string text;

        auto members() { return std::tie(record, owner, start, text); }
    };
    using OpenRanges = std::map<RangeKey, Marker>;

    RangeKey keyOf(spool::MarkerScope scope, std::uint32_t domain, std::uint64_t id,
                   const spool::ThreadIdentity& thread);
    void close(OpenRanges::iterator range, Time end, EventFlags flags);
    void store(const Marker& marker, Time end, EventFlags flags);
    TrackId trackOf(Place place);
    std::string domainName(std::uint32_t domain) const;

    Sink* m_sink;
    Tracks* m_tracks;
    const Pauses* m_pauses;
    OpenRanges m_open;
    std::map<Place, TrackId> m_markerTracks;
    std::map<std::uint32_t, std::string> m_domainNames;
    /// By domain and category.
    std::map<std::uint64_t, std::string> m_categoryNames;
};

}  // namespace lanescope::collector
