#pragma once

#include <filesystem>
#include <string_view>

namespace lanescope {

/// A new folder that only this user can enter, removed with all that it holds.
class TemporaryFolder {
public:
    /// $TMPDIR if it is a folder, else /tmp.
    static std::filesystem::path defaultParent();

    /// Makes PARENT/STEM-XXXXXX, or throws Error.
    explicit TemporaryFolder(std::string_view stem, const std::filesystem::path& parent = defaultParent());
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::filesystem::path& path() const { return m_path; }

private:
    std::filesystem::path m_path;
};

}  // namespace lanescope
