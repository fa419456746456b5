#include "capture/launcher/environment.h"

#include <fmt/core.h>
#include <unistd.h>

namespace lanescope {
namespace {

bool defines(std::string_view entry, std::string_view name) {
    return entry.starts_with(name) && entry.substr(name.size()).starts_with('=');
}

}  // namespace

Environment Environment::ofThisProcess() {
    Environment environment;
    for (char** entry = environ; *entry; ++entry) environment.m_entries.emplace_back(*entry);
    return environment;
}

std::string Environment::get(std::string_view name) const {
    for (const std::string& entry : m_entries) {
        if (defines(entry, name)) return entry.substr(name.size() + 1);
    }
    return {};
}

void Environment::set(std::string_view name, std::string_view value) {
    std::erase_if(m_entries, [&](const std::string& entry) { return defines(entry, name); });
    m_entries.push_back(fmt::format("{}={}", name, value));
}

std::vector<char*> execArray(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

}  // namespace lanescope
