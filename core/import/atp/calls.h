#pragma once

#include "core/import/atp/contents.h"
#include "core/import/atp/device_work.h"

namespace lanescope::atp {

/// Adds one thread's calls, and the work that their lines hold. Throws OverLimit or Cancelled.
void addCalls(const ThreadEntries& entries, TrackId thread, DeviceWork& work, import::Assembler& assembler,
              const Progress& progress);

}  // namespace lanescope::atp
