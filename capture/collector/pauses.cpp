#include "capture/collector/pauses.h"

#include <algorithm>

namespace lanescope::collector {
namespace {

/// More than pass while a driver holds back its records.
constexpr std::size_t kMaxRecent = 4096;

}  // namespace

void Pauses::set(bool paused, Time time) {
    if (paused == isPaused()) return;
    if (paused) {
        if (m_recent.size() >= kMaxRecent) m_recent.pop_front();
        m_recent.push_back({m_recent.empty() ? time : std::max(time, m_recent.back().end), kMaxTime});
        ++m_sink->counts.pauses;
        return;
    }
    TimeRange& pause = m_recent.back();
    pause.end = std::max(time, pause.begin);
    m_sink->builder.addEvent(m_tracks->process(), {.start = pause.begin,
                                                   .end = pause.end,
                                                   .name = m_sink->builder.intern("Recording off"),
                                                   .kind = EventKind::Pause});
}

bool Pauses::cover(Time start, Time end) const {
    const auto later = std::ranges::upper_bound(m_recent, start, {}, &TimeRange::begin);
    return later != m_recent.begin() && end < std::prev(later)->end;
}

void Pauses::storeOpenPause() {
    if (m_recent.empty()) return;
    m_tracks->setProperty(property::kPausedSince,
                          isPaused() ? std::optional(std::to_string(m_recent.back().begin)) : std::nullopt);
}

void Pauses::finish(Time end) {
    set(false, end);
    storeOpenPause();
}

}  // namespace lanescope::collector
