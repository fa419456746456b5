#include "core/expression/formatter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/debuginfo/known_types.h"

namespace lanescope::expression {
namespace {

using Kind = Type::Kind;

std::string realText(const Value& value) {
    const double real = realOf(value);
    const std::uint64_t size = value.type->size;
    if (!std::isnan(real)) return fmt::format("{:.{}g}", real, size == 8 ? 17 : size == 4 ? 9 : 5);
    const unsigned digits = size == 8 ? 52 : size == 4 ? 23 : value.type->kind == Kind::Float ? 10 : 7;
    const std::uint64_t bits = rawBitsOf(value);
    return fmt::format("{}nan({:#x})", bits >> (8 * size - 1) != 0 ? "-" : "",
                       bits & ((std::uint64_t{1} << digits) - 1));
}

std::string escaped(std::byte byte, char quote) {
    constexpr std::string_view kEscaped = "\a\b\t\n\v\f\r\\";
    constexpr std::string_view kEscapes = "abtnvfr\\";
    const auto letter = static_cast<char>(byte);
    if (const std::size_t index = kEscaped.find(letter); index != std::string_view::npos)
        return {'\\', kEscapes[index]};
    if (letter == quote) return {'\\', quote};
    return letter < ' ' || letter > '~' ? fmt::format("\\{:03o}", std::to_integer<unsigned>(byte))
                                        : std::string(1, letter);
}

bool isCharacter(const Type& type) {
    return type.name == "char" && type.size == 1;
}

class Formatter {
public:
    Formatter(const PrintOptions& options, const Environment& environment)
        : m_options(options), m_environment(environment) {}

    std::string format(const Value& value) {
        const Type& type = *value.type;
        if (!value.missing.empty() && std::ranges::count(value.missing, false) == 0)
            return fmt::format("<{}>", value.whyMissing);
        // A damaged type can have any number of members on the same bytes.
        if (++m_parts > kMostParts) return "...";
        if (type.kind == Kind::Array) return array(value);
        if (type.kind == Kind::Struct || type.kind == Kind::Union) return record(value);
        if (!isScalar(type)) return "<incomplete type>";
        Value plain = value;
        plain.mayBeUnset = value.mayBeUnset && m_options.format == kNaturalFormat;
        if (const char* why = whyUnknown(plain)) return fmt::format("<{}>", why);
        return m_options.format == kNaturalFormat ? natural(plain) : inFormat(plain);
    }

private:
    static constexpr std::uint64_t kMostParts = 1 << 21;

    std::string address(std::uint64_t bits) const {
        const std::string name = m_environment.nameOfCode(bits);
        return addressText(bits) + (name.empty() ? "" : ' ' + name);
    }

    std::string text(ByteView bytes) const {
        const auto length = static_cast<std::size_t>(std::ranges::find(bytes, std::byte{0}) - bytes.begin());
        std::string quoted = "\"";
        for (const std::byte byte : bytes.first(std::min(length, m_options.elements)))
            quoted += escaped(byte, '"');
        return quoted + (length > m_options.elements ? "\"..." : "\"");
    }

    std::string pointer(const Value& value) const {
        const std::uint64_t target = integerOf(value);
        if (value.type->name.ends_with('&')) return '@' + addressText(target);
        Bytes letters;
        const bool isText = value.type->element && isCharacter(*value.type->element);
        for (std::byte next{1}; isText && next != std::byte{0} && letters.size() <= m_options.elements &&
                                m_environment.read(target + letters.size(), {&next, 1});)
            letters.push_back(next);
        return letters.empty() ? address(target) : addressText(target) + ' ' + text(letters);
    }

    std::string natural(const Value& value) const {
        const Type& type = *value.type;
        if (type.kind == Kind::Float || type.kind == Kind::BFloat16) return realText(value);
        if (type.kind == Kind::Pointer) return pointer(value);
        const std::uint64_t bits = integerOf(value);
        if (type.kind == Kind::Bool && bits < 2) return bits != 0 ? "true" : "false";
        const auto enumerator = std::ranges::find(type.enumerators, bits, &Type::Constant::bits);
        if (enumerator != type.enumerators.end()) return enumerator->name;
        const std::string number = type.kind == Kind::Signed ? std::to_string(static_cast<std::int64_t>(bits))
                                                             : std::to_string(bits);
        return isCharacter(type) ? fmt::format("{} '{}'", number, escaped(value.bytes[0], '\'')) : number;
    }

    std::string inFormat(const Value& value) const {
        const std::uint64_t bits = rawBitsOf(value);
        const std::uint64_t size = value.type->size;
        const auto as = [&](Kind kind) {
            return natural(valueOf(debuginfo::makeType(kind, {}, size), bits));
        };
        switch (m_options.format) {
        case 'x': return fmt::format("{:#x}", bits);
        case 'z': return fmt::format("0x{:0{}x}", bits, 2 * size);
        case 'o': return fmt::format("{:#o}", bits);
        case 't': return fmt::format("{:b}", bits);
        case 'u': return std::to_string(bits);
        case 'c': return natural(valueOf(basicType("char"), bits));
        case 'f':
            return as(size == 1                            ? Kind::Signed
                      : value.type->kind == Kind::BFloat16 ? Kind::BFloat16
                                                           : Kind::Float);
        case 'a': return address(bits);
        default: return as(Kind::Signed);
        }
    }

    std::string array(const Value& value) {
        const TypePtr& element = value.type->element;
        if (isCharacter(*element) && m_options.format == kNaturalFormat && value.missing.empty())
            return text(value.bytes);
        const std::uint64_t count = element->size == 0 ? 0 : value.bytes.size() / element->size;
        const auto at = [&](std::uint64_t index) { return partOf(value, element, index * element->size); };
        std::string list;
        std::uint64_t shown = 0;
        std::uint64_t runEnd = 0;
        for (std::uint64_t i = 0; i < count; ++shown) {
            if (shown == m_options.elements) return '{' + list + "...}";
            const Value first = at(i);
            runEnd = std::max(runEnd, i + 1);
            while (m_options.repeats < count && runEnd < count && at(runEnd).bytes == first.bytes &&
                   at(runEnd).missing == first.missing)
                ++runEnd;
            const std::uint64_t run = runEnd - i;
            list += (i == 0 ? "" : ", ") + format(first);
            if (run > m_options.repeats) list += fmt::format(" <repeats {} times>", run);
            i += run > m_options.repeats ? run : 1;
        }
        return '{' + list + '}';
    }

    std::string record(const Value& value) {
        std::string list;
        for (const Type::Member& member : value.type->members) {
            if (!list.empty()) list += ", ";
            if (member.isBase || !member.name.empty())
                list += (member.isBase ? '<' + member.type->name + '>' : member.name) + " = ";
            list += format(loaded(memberOf(value, member, m_environment), m_environment));
        }
        return list.empty() ? "{<No data fields>}" : '{' + list + '}';
    }

    const PrintOptions& m_options;
    const Environment& m_environment;
    std::uint64_t m_parts = 0;
};

}  // namespace

std::string formatValue(const Value& value, const PrintOptions& options, const Environment& environment,
                        bool namesPointerType) {
    const std::string text = Formatter(options, environment).format(value);
    const bool isPointer =
        value.type->kind == Kind::Pointer && options.format == kNaturalFormat && whyUnknown(value) == nullptr;
    return namesPointerType && isPointer ? fmt::format("({}) {}", value.type->name, text) : text;
}

}  // namespace lanescope::expression
