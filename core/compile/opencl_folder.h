#pragma once

// Lays the source of an OpenCL program out in a temporary folder, so that a compiler finds its headers.

#include <string>
#include <vector>

#include "core/base/temporary_folder.h"

namespace lanescope {

/// What one call of clBuildProgram or clCompileProgram was given.
struct OpenClUnit {
    /// As ProgramHeader.
    struct Header {
        std::string name;
        std::string path;
        std::string text;
    };

    /// What debug information is to call it.
    std::string fileName;
    std::string source;
    std::string options;
    std::vector<Header> headers;
    /// Searched for headers before those above, if not empty: the folder of a file that the user edited.
    std::filesystem::path ownFolder;
};

class OpenClFolder {
public:
    /// Throws Error.
    explicit OpenClFolder(const OpenClUnit& unit);

    const std::filesystem::path& path() const { return m_folder.path(); }

    /// The unit's options that only shape the code. A capture's options may come from anyone, and others
    /// could make a compiler load or write any file.
    const std::vector<std::string>& options() const { return m_options; }
    /// Those that are not absolute lie in path().
    const std::vector<std::filesystem::path>& includeFolders() const { return m_includeFolders; }

    /// Where a header lies in path(), which is also what debug information calls it.
    static std::filesystem::path placeOf(const OpenClUnit::Header& header);

private:
    void write(const std::filesystem::path& place, std::string_view text) const;

    TemporaryFolder m_folder{"lanescope-build"};
    std::vector<std::string> m_options;
    std::vector<std::filesystem::path> m_includeFolders;
};

}  // namespace lanescope
