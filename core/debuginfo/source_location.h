#pragma once

#include <cstdint>
#include <string>

namespace lanescope {

struct SourceLocation {
    /// The whole path, on the machine where the code was compiled.
    std::string file;
    std::uint32_t line = 0;

    friend bool operator==(const SourceLocation&, const SourceLocation&) = default;
};

/// "saxpy.hip:12", without the folders.
inline std::string toText(const SourceLocation& location) {
    return location.file.substr(location.file.rfind('/') + 1) + ':' + std::to_string(location.line);
}

}  // namespace lanescope
