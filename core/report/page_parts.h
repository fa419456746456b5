#pragma once

#include <string_view>

namespace lanescope::report {

/// The files of resources/report, which the build compiles in.
extern const std::string_view kPageStyle;
extern const std::string_view kPageScript;

}  // namespace lanescope::report
