#include <fmt/core.h>

#include "core/base/error.h"
#include "core/debuginfo/known_types.h"
#include "core/expression/formatter.h"

namespace lanescope::expression {
namespace {

/// Returns the address after its end.
std::uint64_t examineText(std::uint64_t address, const Environment& environment, std::string& text) {
    constexpr std::size_t kLongest = 200;
    std::string letters;
    while (letters.size() < kLongest && !letters.ends_with('\0'))
        letters += static_cast<char>(
            rawBitsOf(loaded({.type = basicType("char"), .address = address + letters.size()}, environment)));
    text += fmt::format("{}:\t{}\n", addressText(address), formatValue(textValue(letters), {}, environment));
    return address + letters.size();
}

}  // namespace

std::uint64_t examine(std::uint64_t address, const Examination& how, const Environment& environment,
                      std::string& text) {
    const TypePtr type = debuginfo::makeType(Type::Kind::Unsigned, {}, how.unit);
    const std::uint64_t perLine = how.unit == 8 ? 2 : how.unit == 4 ? 4 : 8;
    for (std::uint64_t i = 0; i < how.count; ++i) {
        if (how.format == 's') {
            address = examineText(address, environment, text);
            continue;
        }
        const Value value = loaded({.type = type, .address = address}, environment);
        if (i % perLine == 0) text += addressText(address) + ':';
        text += '\t' + formatValue(value, {how.format == 'x' ? 'z' : how.format}, environment);
        if ((i + 1) % perLine == 0 || i + 1 == how.count) text += '\n';
        address += how.unit;
    }
    return address;
}

}  // namespace lanescope::expression
