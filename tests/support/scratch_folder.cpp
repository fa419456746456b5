#include "tests/support/scratch_folder.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "core/base/files.h"

namespace lanescope::test {

ScratchFolder::ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "lanescope-test-XXXXXX";
    if (!::mkdtemp(pattern.data())) throw std::system_error(errno, std::generic_category(), pattern);
    m_path = pattern;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

std::filesystem::path ScratchFolder::write(std::string_view name, std::string_view content) const {
    std::ofstream file(m_path / name, std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << content << std::flush;
    return m_path / name;
}

std::string ScratchFolder::read(std::string_view name) const {
    const Bytes bytes = readFile(m_path / name);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace lanescope::test
