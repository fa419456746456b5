#pragma once

// Reads JSON as profilers write it, from any place in a text and without building a tree.
//
// It takes what a strict parser refuses, where the meaning is plain: text that is not UTF-8, control
// characters and unknown escapes in strings, NaN, and a comma before a closing bracket. Numbers stay text
// until the caller says what they are. After an error, the caller can go on from anywhere else.

#include <cstddef>
#include <exception>
#include <functional>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/base/error.h"
#include "core/exchange/fields.h"

namespace lanescope {

/// Costs the record that is being read.
class BadJson : public std::exception {
public:
    explicit BadJson(const char* place) : at(place) {}
    const char* what() const noexcept override { return "The text is not JSON."; }

    const char* at;
};

/// Costs the whole file. Its text is a cause, to follow the file's name.
class OverLimit : public Error {
public:
    using Error::Error;
};

inline constexpr int kMaxNesting = 512;
inline constexpr std::size_t kMaxTextLength = std::size_t{64} << 20;

[[noreturn]] void refuseNesting();
[[noreturn]] void refuseLongText();

class JsonCursor {
public:
    /// So many zero bytes must follow the text.
    static constexpr std::size_t kPadding = 32;

    /// Strings that had escapes are kept in `texts`, and all others lie in the text itself.
    JsonCursor(const char* at, TextStore& texts) : m_at(at), m_texts(&texts) {}

    const char* position() const { return m_at; }
    void moveTo(const char* at) {
        m_at = at;
        m_depth = 0;
    }

    /// The next character that is not blank; 0 at the end.
    char peek() {
        while (static_cast<unsigned char>(*m_at - 1) < ' ') ++m_at;
        return *m_at;
    }
    bool take(char wanted) {
        if (*m_at != wanted && peek() != wanted) return false;
        ++m_at;
        return true;
    }
    void expect(char wanted) {
        if (!take(wanted)) fail();
    }
    [[noreturn]] void fail() const;

    std::string_view string() {
        expect('"');
        const char* const begin = m_at;
        m_at = endOfPlainText(begin);
        const auto length = static_cast<std::size_t>(m_at - begin);
        if (*m_at != '"' || length > kMaxTextLength) [[unlikely]] {
            return unescapedString(begin);
        }
        ++m_at;
        return {begin, length};
    }
    /// A string's content, or any other value as it is written.
    std::string_view scalar() { return peek() == '"' ? string() : skipValue(); }
    /// Returns it as it is written.
    std::string_view skipValue();
    /// Adds nothing for null.
    void readField(std::string_view name, Fields& into);

    /// `visit` is given each key, and must read its value.
    template <typename Visit>
    void object(Visit visit) {
        items('{', '}', [&] {
            const std::string_view key = string();
            expect(':');
            visit(key);
        });
    }
    /// `visit` must read each element.
    template <typename Visit>
    void array(Visit visit) {
        items('[', ']', visit);
    }

    /// Adds the members of an object. Those of objects within it are named "outer.inner".
    void readFlattened(Fields& into, std::string_view prefix = {});

private:
    static const char* endOfPlainText(const char* at) {
#ifdef __SSE2__
        for (;; at += sizeof(__m128i)) {
            const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
            const auto equal = [&](char letter) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(letter)); };
            const int found =
                _mm_movemask_epi8(_mm_or_si128(_mm_or_si128(equal('"'), equal('\\')), equal(0)));
            if (found != 0) return at + __builtin_ctz(static_cast<unsigned>(found));
        }
#else
        while (*at != '"' && *at != '\\' && *at != 0) ++at;
        return at;
#endif
    }

    template <typename Visit>
    void items(char open, char close, Visit visit) {
        expect(open);
        if (++m_depth > kMaxNesting) refuseNesting();
        while (peek() != close) {
            visit();
            if (!take(',')) break;
        }
        expect(close);
        --m_depth;
    }

    std::string_view unescapedString(const char* begin);
    std::string_view word();
    /// Nothing for null.
    std::optional<FieldValue> unusualField(std::string_view name);

    const char* m_at;
    TextStore* m_texts;
    int m_depth = 0;
};

inline void JsonCursor::readField(std::string_view name, Fields& into) {
    if (peek() == '"') return into.add(textField(name, string()));
    // Most values are short whole numbers.
    constexpr int kSafeDigits = 18;
    const char* at = m_at;
    std::uint64_t number = 0;
    for (; static_cast<unsigned char>(*at - '0') < 10; ++at) number = number * 10 + (*at - '0');
    if (at != m_at && at - m_at <= kSafeDigits && (*at == ',' || *at == '}')) {
        m_at = at;
        into.add(numberField(name, static_cast<std::int64_t>(number)));
    } else if (const std::optional<FieldValue> field = unusualField(name)) {
        into.add(*field);
    }
}

/// Adds the members of the object that `text` is, and returns whether it is one. Throws OverLimit.
bool readJsonObject(std::string_view text, Fields& into);
/// Visits the members of each object in the array that `text` is, up to anything else. Throws OverLimit.
void forEachJsonObject(std::string_view text, const std::function<void(Fields&)>& visit);

}  // namespace lanescope
