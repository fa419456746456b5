#pragma once

// Reads a launch's sizes and arguments out of its record.

#include "capture/spool/records.h"

namespace lanescope::collector {

/// Whether `rest`, which follows the record, holds all that its flags promise.
bool isWhole(const spool::LaunchRecord& record, ByteView rest);

/// Sets all of `launch` that tells its size. Returns the arguments, which are the end of `rest`.
ByteView readGeometry(const spool::LaunchRecord& record, ByteView rest, Launch& launch);

}  // namespace lanescope::collector
