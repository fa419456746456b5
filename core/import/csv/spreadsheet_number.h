#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lanescope::import {

/// A number as a spreadsheet may show it, in plain digits with a point: "1.234,5" gives "1234.5". Nothing if
/// it is no number. `prefersComma` settles what "1.234" and "1,234" are, which `isWhole` makes 1234.
std::optional<std::string> plainNumber(std::string_view text, bool prefersComma, bool isWhole);

/// Whether a plain number with an exponent spells out all digits before its point.
bool hasAllDigits(std::string_view plain);

}  // namespace lanescope::import
