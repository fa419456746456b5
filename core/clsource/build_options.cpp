#include "core/clsource/build_options.h"

#include <algorithm>

namespace lanescope::clsource {
namespace {

/// Spaces between double quotes stay within a word, and so do the quotes.
std::vector<std::string> splitWords(std::string_view options) {
    std::vector<std::string> words(1);
    bool quoted = false;
    for (const char c : options) {
        if (c == '"') quoted = !quoted;
        if (quoted || static_cast<unsigned char>(c) > ' ') {
            words.back() += c;
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    return words;
}

}  // namespace

std::string withoutIncludeFolders(std::string_view options) {
    std::string rest;
    bool isFolder = false;
    for (const std::string& word : splitWords(options)) {
        if (!isFolder && !word.starts_with("-I") && !word.empty()) rest += (rest.empty() ? "" : " ") + word;
        isFolder = word == "-I";
    }
    return rest;
}

BuildOptions parseBuildOptions(std::string_view options) {
    BuildOptions parsed;
    const std::vector<std::string> words = splitWords(options);
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i].starts_with("-cl-std=")) parsed.isCpp = words[i].find("++") != std::string::npos;
        const bool isFolder = words[i].starts_with("-I");
        if (!isFolder && !words[i].starts_with("-D")) {
            parsed.flags.push_back(words[i]);
            continue;
        }
        std::string value = words[i].substr(2);
        if (value.empty() && i + 1 < words.size()) value = words[++i];
        if (value.empty()) continue;
        if (isFolder) {
            std::erase(value, '"');
            parsed.includeFolders.push_back(std::move(value));
        } else if (const std::size_t equals = value.find('='); equals != std::string::npos) {
            value[equals] = ' ';
            parsed.definitions.push_back(std::move(value));
        } else {
            parsed.definitions.push_back(value + " 1");
        }
    }
    return parsed;
}

}  // namespace lanescope::clsource
