#pragma once

// Keeps other threads from changing device memory while a launch is dumped.
//
// When dumping, launches take turns, and each holds the gate shut for as long as its call lasts. Other calls
// that touch memory pass through it and run side by side, so a launch that is to be dumped waits for those to
// return.

#include <cstdint>

#include "capture/guest/call.h"

namespace lanescope::guest {

/// False unless there are launches still to be dumped. Otherwise leaveGate() is due.
bool enterGate(Gate gate);
void leaveGate(Gate gate, std::uint32_t launches);
void reopenGateInChild();

// These are for a launch that is in the gate.

/// No later launch of this process is dumped.
void endDumping();
bool hasDumpingEnded();

/// The launches that the process made before this call.
std::uint64_t launchesSoFar();
/// False if the time ran out.
bool waitForOtherCalls(Time limit);

}  // namespace lanescope::guest
