#pragma once

#include <string>
#include <string_view>

namespace lanescope {

/// One word for a POSIX shell, in which nothing is special.
inline std::string shellWord(std::string_view text) {
    std::string word = "'";
    for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
    return word + '\'';
}

}  // namespace lanescope
