#pragma once

#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "tests/support/paths.h"

namespace lanescope::test {

/// The number of the line, in a file of the checkout, that ends in the comment "// MARK".
inline std::uint32_t markedLine(std::string_view file, const std::string& mark) {
    std::ifstream stream(sourcePath(file));
    std::uint32_t number = 1;
    for (std::string line; std::getline(stream, line); ++number) {
        if (line.ends_with("// " + mark)) return number;
    }
    throw std::invalid_argument("No line is marked " + mark);
}

}  // namespace lanescope::test
