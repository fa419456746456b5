#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanescope::clsource {

/// What the options of clBuildProgram and clCompileProgram tell the preprocessor.
struct BuildOptions {
    /// From -D, as they would follow "#define": "SIZE 16".
    std::vector<std::string> definitions;
    /// From -I, in order.
    std::vector<std::string> includeFolders;
    /// All other words.
    std::vector<std::string> flags;
    /// -cl-std names C++ for OpenCL.
    bool isCpp = false;
};

BuildOptions parseBuildOptions(std::string_view options);

std::string withoutIncludeFolders(std::string_view options);

}  // namespace lanescope::clsource
