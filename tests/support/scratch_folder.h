#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/base/temporary_folder.h"

namespace lanescope::test {

/// A temporary folder for one test's files.
class ScratchFolder : public TemporaryFolder {
public:
    ScratchFolder() : TemporaryFolder("lanescope-test") {}

    std::filesystem::path operator/(std::string_view name) const { return path() / name; }

    /// Makes a file with this content, and returns its path.
    std::filesystem::path write(std::string_view name, std::string_view content) const;
    std::string read(std::string_view name) const;
};

}  // namespace lanescope::test
