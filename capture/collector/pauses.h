#pragma once

// The times when recording was off in one process.

#include <deque>

#include "capture/collector/tracks.h"

namespace lanescope::collector {

class Pauses {
public:
    Pauses(Sink& sink, Tracks& tracks) : m_sink(&sink), m_tracks(&tracks) {}

    void set(bool paused, Time time);
    /// Whether all from `start` to `end` lies within one of the recent pauses.
    bool cover(Time start, Time end) const;
    /// Tells those who read the unfinished capture of a pause that goes on.
    void storeOpenPause();
    void finish(Time end);

    auto members() { return std::tie(m_recent); }

private:
    bool isPaused() const { return !m_recent.empty() && m_recent.back().end == kMaxTime; }

    Sink* m_sink;
    Tracks* m_tracks;
    /// In order. One that goes on ends at kMaxTime.
    std::deque<TimeRange> m_recent;
};

}  // namespace lanescope::collector
