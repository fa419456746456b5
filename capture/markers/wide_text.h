#pragma once

#include <array>
#include <string_view>

#include "capture/markers/ranges.h"

namespace lanescope::markers {

/// Room for a wide text as UTF-8. It costs nothing until it is used.
class WideText {
public:
    /// Whatever the program's locale. What is no character becomes U+FFFD, and null is empty.
    std::string_view convert(const wchar_t* text);

private:
    std::array<char, kMaxTextLength> m_bytes;
};

}  // namespace lanescope::markers
