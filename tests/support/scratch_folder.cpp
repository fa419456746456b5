#include "tests/support/scratch_folder.h"

#include <fstream>

#include "core/base/files.h"

namespace lanescope::test {

std::filesystem::path ScratchFolder::write(std::string_view name, std::string_view content) const {
    std::ofstream file(path() / name, std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << content << std::flush;
    return path() / name;
}

std::string ScratchFolder::read(std::string_view name) const {
    const Bytes bytes = readFile(path() / name);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace lanescope::test
