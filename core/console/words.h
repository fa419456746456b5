#pragma once

// The pieces of a command line: words, numbers and lists of ids.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>
#include "core/base/strings.h"

namespace lanescope::console {

/// Takes the first word, and the blanks around it, off `text`.
std::string_view takeWord(std::string_view& text);

/// The same, but a word in quotes may have blanks.
std::string_view takeQuoted(std::string_view& text);

/// Takes the letters and digits that start `text`, any of `extra` among them, and the blanks that follow.
std::string_view takeName(std::string_view& text, std::string_view extra);

/// Both ends are included.
struct IdRange {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
};

/// Reads a list like "7 0-3" into sorted ranges that do not overlap. `what` names the ids in errors.
std::vector<IdRange> parseIds(std::string_view text, std::string_view what);

/// An empty list selects everything.
bool selects(const std::vector<IdRange>& ids, std::uint64_t id);

/// Throws Error if `command` was given arguments.
void expectNoArguments(std::string_view command, std::string_view arguments);

}  // namespace lanescope::console
