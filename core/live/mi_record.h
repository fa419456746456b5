#pragma once

// The lines of GDB's machine interface.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanescope::live {

/// A string, or a tuple or list of values. A member that is absent reads as an empty one.
struct MiValue {
    /// Empty in a list of plain values.
    std::string name;
    std::string text;
    std::vector<MiValue> items;

    const MiValue& operator[](std::string_view member) const;
    bool isEmpty() const { return text.empty() && items.empty(); }
    /// Decimal or hexadecimal. 0 for other text.
    std::uint64_t number() const;
};

struct MiRecord {
    /// '^' for a result, '*' and '=' for news, and '~', '@' and '&' for text. What is not MI counts as '&'.
    char kind = '&';
    std::optional<std::uint64_t> token;
    /// Its text is the class, such as "done", or the text itself.
    MiValue value;
};

/// Of a damaged record, it gives what comes before the damage.
MiRecord parseMiRecord(std::string_view line);

/// As one argument of a command. Throws Error for a control character, which could start another command.
std::string quoteForMi(std::string_view text);

}  // namespace lanescope::live
