#pragma once

#include <filesystem>
#include <string>

namespace lanescope {

/// "run.lsc", or "rank-0.json and 7 more". A folder is named as a file is.
inline std::string titleOfFiles(const std::filesystem::path& first, std::size_t count) {
    const std::filesystem::path path = first.lexically_normal();
    const std::string name = (path.has_filename() ? path : path.parent_path()).filename();
    return count > 1 ? name + " and " + std::to_string(count - 1) + " more" : name;
}

}  // namespace lanescope
