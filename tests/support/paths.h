#pragma once

#include <filesystem>
#include <string_view>

namespace lanescope::test {

/// A file of the checkout, such as "tests/fixtures/format-1.lsc".
std::filesystem::path sourcePath(std::string_view relative);

/// A product of the build, such as "bin/lanescope" or "tests/code/saxpy.co".
std::filesystem::path buildPath(std::string_view relative);

}  // namespace lanescope::test
