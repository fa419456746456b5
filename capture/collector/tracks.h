#pragma once

// The tracks of one process: its own, and those of its threads, devices and streams, with their names.

#include <map>
#include <optional>

#include "capture/collector/cached_map.h"
#include "capture/collector/sink.h"
#include "capture/spool/reader.h"
#include "capture/spool/records.h"

namespace lanescope::collector {

struct KnownStream {
    TrackId track{};
    Api api = Api::Hip;
};

class Tracks {
public:
    explicit Tracks(Sink& sink) : m_sink(&sink) {}

    void addProcess(std::uint32_t pid, const std::string& name);
    TrackId process() const { return m_process; }
    /// Removes it if there is no value.
    void setProperty(const std::string& key, const std::optional<std::string>& value);

    /// Adds it at its first use.
    TrackId thread(const spool::ThreadIdentity& identity);
    /// Null for one that was never defined.
    const KnownStream* stream(std::uint32_t id) {
        if (id == 0) return nullptr;
        const KnownStream* known = m_streams.find(id);
        return known || !m_furtherStreams ? known : &*m_furtherStreams;
    }
    /// The track of work whose stream nobody named.
    TrackId unknownStream();

    // As ProcessDecoder's: false if the record is malformed.
    bool take(const spool::DeviceRecord& record);
    bool take(const spool::StreamRecord& record);
    bool take(const spool::PropertyRecord& record);
    /// Of a thread, a stream or a device.
    bool take(const spool::RenameRecord& record);

    auto members() {
        return std::tie(m_process, m_unknownStream, m_threads, m_devices, m_streams, m_furtherStreams,
                        m_threadNames, m_streamNames);
    }

private:
    struct Thread {
        TrackId track{};
        /// As the system knew it, which a name from the program overrides until it changes.
        std::string systemName;

        auto members() { return std::tie(track, systemName); }
    };
    /// Matches the names that the program gives by id or handle to tracks, which may come later.
    struct Names {
        /// The latest track with each key.
        std::map<std::uint64_t, TrackId> tracks;
        std::map<std::uint64_t, std::string> early;

        auto members() { return std::tie(tracks, early); }
    };

    TrackId device(Api api, std::int32_t ordinal, const std::string& name);
    TrackId addNamed(Names& names, std::uint64_t key, Track track);
    void rename(Names& names, std::uint64_t key, const std::string& name);

    Sink* m_sink;
    TrackId m_process{};
    std::optional<TrackId> m_unknownStream;
    /// By lane. Those that share a track are not kept.
    CachedMap<Thread> m_threads;
    /// By API and ordinal.
    std::map<std::uint64_t, TrackId> m_devices;
    CachedMap<KnownStream> m_streams;
    /// Stands for all that share a track, of which a program can make any number.
    std::optional<KnownStream> m_furtherStreams;
    Names m_threadNames;
    Names m_streamNames;
};

}  // namespace lanescope::collector
