#include "tests/support/paths.h"

namespace lanescope::test {

std::filesystem::path sourcePath(std::string_view relative) {
    return std::filesystem::path(LANESCOPE_SOURCE_DIR) / relative;
}

std::filesystem::path buildPath(std::string_view relative) {
    // Test programs lie in tests/bin, also where the build was copied to another machine.
    static const auto build = std::filesystem::read_symlink("/proc/self/exe") / "../../..";
    return (build / relative).lexically_normal();
}

}  // namespace lanescope::test
