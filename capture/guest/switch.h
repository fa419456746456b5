#pragma once

// Whether the process's calls and work are being stored.
//
// The user and the program can each stop and start the recording, and the later one has its way. With
// --range, some thread must also be inside a range of that name.

#include <atomic>
#include <string_view>

namespace lanescope::guest {

bool isRecording();

/// For the profiler start and stop calls.
void startByProgram();
void stopByProgram();

/// Whether --range names it. If so, enter it before the range is stored, and leave it afterwards.
bool isChosenRange(std::string_view name);
void enterChosenRange();
void leaveChosenRange();

}  // namespace lanescope::guest
