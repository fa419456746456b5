#pragma once

// How the emulated GPU behaves as a guest in somebody else's process.

#include <cstdint>
#include <string_view>

namespace lanescope::emulator {

/// Writes "lanescope: TEXT" and a newline to standard error, in one piece.
void say(std::string_view text);

/// Says `text` and aborts, as AMD's runtime does after a GPU fault. What the program has printed comes out
/// first. Of several threads, only the first speaks.
[[noreturn]] void abortWith(std::string_view text);

/// From now on, a child made by fork() knows that it has none of our threads.
void watchForFork();

/// True in such a child. Any of our locks may be held for ever there, so it must touch nothing.
bool isForkedChild();

/// Ends such a child, which has turned to a GPU that will never answer. If it is already exiting, that was
/// only HIP tidying up, and it keeps its own exit status. Otherwise it aborts, and is told why.
[[noreturn]] void endForkedChild();

/// Nanoseconds of CLOCK_BOOTTIME, which is the system clock of AMD's runtime.
std::uint64_t timestampNow();
constexpr std::uint64_t kTimestampFrequency = 1'000'000'000;

}  // namespace lanescope::emulator
