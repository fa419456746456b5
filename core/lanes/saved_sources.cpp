#include "core/lanes/saved_sources.h"

#include <fmt/core.h>

#include <sstream>

#include "core/base/error.h"

namespace lanescope::lanes {

std::shared_ptr<const SourceText> SavedSources::get(const std::string& file) {
    auto& text = m_texts[file];
    if (!text) text = std::make_shared<const SourceText>(read(file));
    return text;
}

SourceText SavedSources::read(const std::string& file) const {
    constexpr std::uint64_t kMaxSize = 64 << 20;
    const auto saved = m_saved.sourceFiles.find(file);
    if (saved == m_saved.sourceFiles.end()) {
        return {.missing =
                    fmt::format("The capture does not hold {}; record where that file can be read.", file)};
    }
    if (saved->second.size > kMaxSize) return {.missing = fmt::format("{} is too large to show.", file)};

    std::string contents(saved->second.size, '\0');
    try {
        m_saved.readBlob(saved->second, 0, std::as_writable_bytes(std::span(contents)));
    } catch (const Error& error) {
        return {.missing = error.what()};
    }
    SourceText text;
    std::istringstream stream(std::move(contents));
    for (std::string line; std::getline(stream, line); text.lines.push_back(line)) {
        if (line.ends_with('\r')) line.pop_back();
    }
    if (text.lines.empty()) text.missing = fmt::format("{} was empty when the program was recorded.", file);
    return text;
}

}  // namespace lanescope::lanes
