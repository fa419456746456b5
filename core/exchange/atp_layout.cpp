#include "core/exchange/atp_layout.h"

namespace lanescope::atp {
namespace {

constexpr std::string_view kSpace = "&nbsp;";
constexpr std::string_view kComma = "&comma;";

}  // namespace

std::string escaped(std::string_view name) {
    std::string word;
    for (const char& letter : name) {
        const bool isBlank = static_cast<unsigned char>(letter) <= ' ';
        word += isBlank ? kSpace : std::string_view(&letter, 1);
    }
    return word;
}

std::string unescaped(std::string_view word) {
    std::string name;
    while (!word.empty()) {
        const bool isSpace = word.starts_with(kSpace);
        const bool isComma = word.starts_with(kComma);
        name += isSpace ? ' ' : isComma ? ',' : word.front();
        word.remove_prefix(isSpace ? kSpace.size() : isComma ? kComma.size() : 1);
    }
    return name;
}

}  // namespace lanescope::atp
