#pragma once

#include <regex.h>

#include <string>
#include <string_view>

namespace lanescope::spool {

/// A POSIX extended regular expression, in which \d also stands for a digit. The C library's engine is used
/// because it adds nothing to a recorder, and does not overflow the stack on a kernel name of many kilobytes.
class NamePattern {
public:
    explicit NamePattern(std::string_view pattern);
    ~NamePattern();
    NamePattern(const NamePattern&) = delete;
    NamePattern& operator=(const NamePattern&) = delete;

    /// What is wrong with the pattern. Empty if nothing is.
    const std::string& error() const { return m_error; }
    bool isFoundIn(const char* name) const;

private:
    regex_t m_regex{};
    std::string m_error;
};

}  // namespace lanescope::spool
