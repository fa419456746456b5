#include "core/exchange/json_cursor.h"

#include <fmt/core.h>

#include <array>

#include "core/base/decimal.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"
#include "core/base/text.h"

namespace lanescope {
namespace {

constexpr auto kInWord = [] {
    std::array<bool, 256> table{};
    for (std::size_t i = 0; i < table.size(); ++i) {
        const char letter = toLower(static_cast<char>(i));
        table[i] = isDigit(letter) || (letter >= 'a' && letter <= 'z') || letter == '.' || letter == '-' ||
                   letter == '+';
    }
    return table;
}();

void appendUtf8(std::string& text, std::uint32_t code) {
    if (code < 0x80) return text.push_back(static_cast<char>(code));
    const int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>(0xff80U >> more | code >> 6 * more);
    for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

/// The number in "\uXXXX". The padding makes it safe to look that far.
std::optional<std::uint32_t> unicodeEscapeAt(const char* at) {
    return at[0] == '\\' && at[1] == 'u' ? parseNumber<std::uint32_t>({at + 2, 4}, 16) : std::nullopt;
}

/// Returns where the escape ends.
const char* appendEscape(std::string& text, const char* at) {
    if (const auto code = unicodeEscapeAt(at)) {
        const auto low = *code >> 10 == 0x36 ? unicodeEscapeAt(at + 6) : std::nullopt;
        const bool paired = low && *low >> 10 == 0x37;
        appendUtf8(text, paired ? 0x10000 + ((*code & 0x3ff) << 10 | (*low & 0x3ff)) : *code);
        return at + (paired ? 12 : 6);
    }
    const std::size_t known = std::string_view("\"\\/bfnrt").find(at[1]);
    // An unknown one is most likely a Windows path.
    text += known == std::string_view::npos ? '\\' : "\"\\/\b\f\n\r\t"[known];
    return at + (known == std::string_view::npos ? 1 : 2);
}

}  // namespace

void refuseNesting() {
    throw OverLimit(
        fmt::format("its values are nested more than {} deep, which no profiler writes", kMaxNesting));
}

void refuseLongText() {
    throw OverLimit(
        fmt::format("it has a text of more than {}, which no profiler writes", formatBytes(kMaxTextLength)));
}

void JsonCursor::fail() const {
    throw BadJson(m_at);
}

std::string_view JsonCursor::unescapedString(const char* begin) {
    std::string text;
    while (true) {
        if (text.size() + (m_at - begin) > kMaxTextLength) refuseLongText();
        text.append(begin, m_at);
        if (*m_at == 0) fail();
        if (*m_at == '"') break;
        begin = appendEscape(text, m_at);
        m_at = endOfPlainText(begin);
    }
    ++m_at;
    return m_texts->keep(std::move(text));
}

std::string_view JsonCursor::word() {
    const char* const begin = m_at;
    const char* end = begin;
    while (kInWord[static_cast<unsigned char>(*end)]) ++end;
    if (end == begin) fail();
    m_at = end;
    return {begin, end};
}

std::string_view JsonCursor::skipValue() {
    const char first = peek();
    const char* const begin = m_at;
    if (first == '"') {
        for (m_at = endOfPlainText(m_at + 1); *m_at != '"'; m_at = endOfPlainText(m_at + 2)) {
            if (*m_at == 0 || m_at[1] == 0) fail();
        }
        ++m_at;
    } else if (first == '{') {
        object([&](std::string_view) { skipValue(); });
    } else if (first == '[') {
        array([&] { skipValue(); });
    } else {
        return word();
    }
    return {begin, m_at};
}

std::optional<FieldValue> JsonCursor::unusualField(std::string_view name) {
    const std::string_view text = skipValue();
    if (text.size() > kMaxTextLength) fail();
    if (text[0] == '{' || text[0] == '[')
        return FieldValue{.name = name, .text = text, .role = FieldValue::Role::Json};
    if (text == "null") return std::nullopt;
    if (text == "true" || text == "false") return numberField(name, text == "true" ? 1 : 0, ValueKind::Bool);
    if (const auto integer = parseInteger(text)) return numberField(name, *integer);
    if (const auto large = parseNumber(text)) return FieldValue{name, {}, *large, ValueKind::Unsigned};
    const std::optional<double> real = parseReal(text);
    return real ? realField(name, *real) : textField(name, text);
}

void JsonCursor::readFlattened(Fields& into, std::string_view prefix) {
    // Names would otherwise grow with the square of the depth.
    constexpr std::size_t kLongestPrefix = 256;
    object([&](std::string_view key) {
        if (!prefix.empty()) key = into.keep(fmt::format("{}.{}", prefix, key));
        peek() == '{' && key.size() < kLongestPrefix ? readFlattened(into, key) : readField(key, into);
    });
}

bool readJsonObject(std::string_view text, Fields& into) {
    if (!trimmed(text).starts_with('{')) return false;
    const std::string_view padded = into.keep(std::string(text).append(JsonCursor::kPadding, '\0'));
    JsonCursor cursor(&padded.front(), into.texts());
    try {
        cursor.object([&](std::string_view key) { cursor.readField(key, into); });
        return true;
    } catch (const BadJson&) {
        return false;
    }
}

void forEachJsonObject(std::string_view text, const std::function<void(Fields&)>& visit) {
    const std::string padded = std::string(text).append(JsonCursor::kPadding, '\0');
    Fields fields;
    JsonCursor cursor(padded.data(), fields.texts());
    try {
        cursor.array([&] {
            fields.clear();
            cursor.readFlattened(fields);
            visit(fields);
        });
    } catch (const BadJson&) {
        return;
    }
}

}  // namespace lanescope
