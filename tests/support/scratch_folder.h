#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lanescope::test {

/// A fresh temporary folder, removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    const std::filesystem::path& path() const { return m_path; }
    std::filesystem::path operator/(std::string_view name) const { return m_path / name; }

    /// Makes a file with this content, and returns its path.
    std::filesystem::path write(std::string_view name, std::string_view content) const;
    std::string read(std::string_view name) const;

private:
    std::filesystem::path m_path;
};

}  // namespace lanescope::test
