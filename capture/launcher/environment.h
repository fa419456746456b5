#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanescope {

/// The environment to start a program in.
class Environment {
public:
    static Environment ofThisProcess();

    /// Empty if the variable is not set.
    std::string get(std::string_view name) const;
    void set(std::string_view name, std::string_view value);

    /// Each entry is "NAME=value".
    const std::vector<std::string>& entries() const { return m_entries; }

private:
    std::vector<std::string> m_entries;
};

/// The null-terminated array that exec takes. It points into `strings`.
std::vector<char*> execArray(const std::vector<std::string>& strings);

}  // namespace lanescope
