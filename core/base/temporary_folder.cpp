#include "core/base/temporary_folder.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>

#include "core/base/error.h"
#include "core/base/files.h"

namespace lanescope {

std::filesystem::path TemporaryFolder::defaultParent() {
    std::error_code error;
    const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
    return error ? "/tmp" : std::filesystem::absolute(parent);
}

TemporaryFolder::TemporaryFolder(std::string_view stem, const std::filesystem::path& parent) {
    std::string pattern = parent / fmt::format("{}-XXXXXX", stem);
    if (!::mkdtemp(pattern.data())) {
        throw Error(
            fmt::format("Cannot make a temporary folder in '{}': {}; set TMPDIR to a writable folder.",
                        parent.string(), describeErrno(errno)));
    }
    m_path = pattern;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

}  // namespace lanescope
