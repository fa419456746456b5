#pragma once

namespace lanescope::emulator {

/// Whether the process's calls to munmap pass through this library, as they do when it is preloaded.
bool seesUnmapping();

}  // namespace lanescope::emulator
