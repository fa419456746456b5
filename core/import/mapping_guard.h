#pragma once

// Reading a mapped file past its end raises SIGBUS, and a profiler may rewrite a trace while it is being
// opened. In a guarded mapping, such a page reads as zeros instead.

#include <span>

namespace lanescope::import {

void guardMapping(std::span<char> mapping);
void unguardMapping(std::span<char> mapping);
bool hasFaulted(std::span<char> mapping);

}  // namespace lanescope::import
