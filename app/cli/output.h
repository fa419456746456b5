#pragma once

#include <string_view>

namespace lanescope::cli {

/// Writes a command's result to standard output. Throws Error if it cannot.
void print(std::string_view text);

/// Writes one line of Lanescope's own words to standard error.
void say(std::string_view sentence);

}  // namespace lanescope::cli
