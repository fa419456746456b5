#pragma once

// The tracks of device work, and whose they are.

#include <string>

#include "core/trace/trace.h"

namespace lanescope {

bool holdsWork(const Trace& trace, TrackId track);

/// The device of a track with work. For work whose device is unknown, it is that track itself.
TrackId deviceOfTrack(const Trace& trace, TrackId track);

/// The track's process, or else the root above it.
TrackId processOfTrack(const Trace& trace, TrackId track);

/// "Device 0: gfx90a", and with its process or rank where several have devices.
std::string deviceTitle(const Trace& trace, TrackId device);

}  // namespace lanescope
