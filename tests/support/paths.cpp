#include "tests/support/paths.h"

namespace lanescope::test {

std::filesystem::path sourcePath(std::string_view relative) {
    return std::filesystem::path(LANESCOPE_SOURCE_DIR) / relative;
}

std::filesystem::path buildPath(std::string_view relative) {
    return std::filesystem::path(LANESCOPE_BUILD_DIR) / relative;
}

}  // namespace lanescope::test
