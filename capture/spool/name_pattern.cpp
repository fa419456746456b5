#include "capture/spool/name_pattern.h"

namespace lanescope::spool {
namespace {

std::string spellOutDigits(std::string_view pattern) {
    std::string result;
    bool inBrackets = false;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        const std::string_view pair = pattern.substr(i, 2);
        if (pair == "\\d") {
            result += inBrackets ? "0-9" : "[0-9]";
            ++i;
        } else if (pair.front() == '\\' && !inBrackets) {
            result += pair;
            ++i;
        } else if (const std::size_t end =
                       inBrackets && pair == "[:" ? pattern.find(":]", i) : std::string_view::npos;
                   end != std::string_view::npos) {
            // A class, such as [:alpha:], does not end the brackets around it.
            result += pattern.substr(i, end + 2 - i);
            i = end + 1;
        } else {
            result += pair.front();
            if (pair.front() == '[' || pair.front() == ']') inBrackets = pair.front() == '[';
        }
    }
    return result;
}

}  // namespace

NamePattern::NamePattern(std::string_view pattern) {
    const int error = ::regcomp(&m_regex, spellOutDigits(pattern).c_str(), REG_EXTENDED | REG_NOSUB);
    if (error == 0) return;
    char text[128];
    ::regerror(error, &m_regex, text, sizeof text);
    m_error = text;
}

NamePattern::~NamePattern() {
    if (m_error.empty()) ::regfree(&m_regex);
}

bool NamePattern::isFoundIn(const char* name) const {
    return m_error.empty() && ::regexec(&m_regex, name, 0, nullptr, 0) == 0;
}

}  // namespace lanescope::spool
