#include "core/exchange/csv_layout.h"

#include "core/base/decimal.h"
#include "core/base/strings.h"

namespace lanescope::csv {

std::string plainColumnName(std::string_view name) {
    std::string plain;
    for (const char letter : name) {
        if (const char lower = toLower(letter); isDigit(lower) || (lower >= 'a' && lower <= 'z'))
            plain += lower;
    }
    return plain;
}

bool canBeColumn(std::string_view counter) {
    const std::string plain = plainColumnName(counter);
    return !plain.empty() && !containsAny(counter, {"\n", "\r"}) &&
           std::ranges::find(kColumns, plain, plainColumnName) == kColumns.end();
}

}  // namespace lanescope::csv
