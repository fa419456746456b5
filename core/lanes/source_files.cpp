#include "core/lanes/source_files.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/strings.h"

namespace lanescope::lanes {

std::string SourceFiles::readFromDisk(const std::string& file) {
    std::error_code error;
    // It fails for a pipe or a device too.
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (error) throw Error(fmt::format("{} cannot be read: {}.", file, describeErrno(error.value())));
    if (size > kMaxSize) throw Error(fmt::format("{} is too large to show.", file));
    return std::string(asText(readFile(file)));
}

void SourceFiles::substitute(const std::string& from, const std::string& to) {
    m_rules.emplace(m_rules.begin(), from.substr(0, from.find_last_not_of('/') + 1), to);
    std::erase_if(m_texts, [](const auto& entry) { return entry.second->lines.empty(); });
}

std::string SourceFiles::read(const std::string& file) const {
    try {
        return m_reader(file);
    } catch (const Error&) {
        for (const auto& [from, to] : m_rules) {
            if (file == from) return readFromDisk(to);
            if (file.starts_with(from + '/')) return readFromDisk(to / confined(file.substr(from.size())));
        }
        throw;
    }
}

std::shared_ptr<const SourceText> SourceFiles::get(const std::string& file) {
    if (const auto known = m_texts.find(file); known != m_texts.end()) return known->second;
    SourceText text;
    try {
        const std::string contents = read(file);
        for (std::string_view rest = contents; !rest.empty();) {
            const std::string_view line = takeUpTo(rest, '\n');
            text.lines.emplace_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
        }
        if (text.lines.empty()) text.missing = fmt::format("{} is empty.", file);
    } catch (const Error& error) {
        text.missing = error.what();
    }
    return m_texts[file] = std::make_shared<const SourceText>(std::move(text));
}

}  // namespace lanescope::lanes
