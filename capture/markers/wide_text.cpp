#include "capture/markers/wide_text.h"

#include <bit>

namespace lanescope::markers {

std::string_view WideText::convert(const wchar_t* text) {
    constexpr std::array<std::uint32_t, 4> kLeads{0, 0xc0, 0xe0, 0xf0};
    std::size_t size = 0;
    for (; text && *text != 0; ++text) {
        auto code = std::bit_cast<std::uint32_t>(*text);
        if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) code = 0xfffd;
        unsigned following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        if (size + following >= m_bytes.size()) break;
        m_bytes[size++] = static_cast<char>(kLeads[following] | code >> 6 * following);
        while (following-- > 0) m_bytes[size++] = static_cast<char>(0x80 | (code >> 6 * following & 0x3f));
    }
    return {m_bytes.data(), size};
}

}  // namespace lanescope::markers
