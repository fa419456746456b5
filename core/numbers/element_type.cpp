#include "core/numbers/element_type.h"

#include <algorithm>

#include "core/base/decimal.h"
#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"

namespace lanescope {
namespace {

constexpr std::uint64_t kMaxSize = 1 << 20;
constexpr unsigned kMaxDepth = 16;

std::uint64_t roundUp(std::uint64_t size, std::uint64_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

class Parser {
public:
    explicit Parser(std::string_view text) : m_whole(trimmed(text)), m_rest(m_whole) {}

    ElementType parse() {
        const Part part = declaration(0).second;
        if (!m_rest.empty()) fail("it goes on with '" + std::string(m_rest) + "'");
        if (part.components.empty()) fail("it holds no number");
        return {std::string(m_whole), static_cast<std::uint32_t>(part.size), part.components};
    }

private:
    struct Part {
        std::uint64_t size = 0;
        std::uint64_t alignment = 1;
        std::vector<Component> components;
    };

    [[noreturn]] void fail(const std::string& because) const {
        throw Error("'" + std::string(m_whole) + "' is not an element type, as " + because +
                    "; write one such as float, bf16, int4, fp8_e4m3 or '{float x; int id}'.");
    }

    bool take(char mark) {
        if (!m_rest.starts_with(mark)) return false;
        m_rest = trimmed(m_rest.substr(1));
        return true;
    }

    std::string_view takeUntil(std::string_view marks) {
        const std::string_view words = m_rest.substr(0, m_rest.find_first_of(marks));
        m_rest.remove_prefix(words.size());
        return trimmed(words);
    }

    void append(Part& whole, const Part& part, const std::string& name, std::uint64_t offset) const {
        whole.size = offset + part.size;
        if (whole.size > kMaxSize ||
            whole.components.size() + part.components.size() > ElementType::kMaxComponents)
            fail("it is too large");
        for (const Component& inner : part.components)
            whole.components.push_back(
                {name + inner.name, static_cast<std::uint32_t>(offset + inner.offset), inner.scalar});
    }

    /// A number, a vector of them such as "float4" or "bf16x2", or a byte of padding.
    static std::optional<Part> named(std::string_view name) {
        if (name == "pad") return Part{1};
        if (const auto scalar = scalarNamed(name))
            return Part{sizeOf(*scalar), sizeOf(*scalar), {{"", 0, *scalar}}};
        std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
        const auto count = parseNumber<std::uint32_t>(name.substr(stem.size()));
        if (stem.ends_with('x')) stem.remove_suffix(1);
        const auto scalar = scalarNamed(stem);
        if (!scalar || !count || *count < 1 || *count > 16) return std::nullopt;
        const ElementType vector = ElementType::of(*scalar, *count);
        // As in HIP and CUDA, a vector of three is aligned as its parts are.
        return Part{vector.size, *count == 3 ? sizeOf(*scalar) : std::min(vector.size, 16U),
                    vector.components};
    }

    Part record(unsigned depth, bool isPacked) {
        if (depth > kMaxDepth) fail("it is nested too deeply");
        Part whole;
        for (unsigned index = 0; !take('}'); ++index) {
            if (m_rest.empty()) fail("a '}' is missing");
            const auto [name, field] = declaration(depth + 1);
            const std::uint64_t alignment = isPacked ? 1 : field.alignment;
            append(whole, field, '.' + (name.empty() ? 'f' + std::to_string(index) : name),
                   roundUp(whole.size, alignment));
            whole.alignment = std::max(whole.alignment, alignment);
            if (!take(';')) take(',');
        }
        whole.size = roundUp(whole.size, whole.alignment);
        return whole;
    }

    /// Takes any "[N]".
    Part repeated(const Part& element, unsigned depth) {
        if (!take('[')) return element;
        const auto count = parseNumber(takeUntil("]"));
        if (!count || *count == 0 || *count > kMaxSize || !take(']') || depth > kMaxDepth)
            fail("an array lacks a sensible length");
        const Part inner = repeated(element, depth + 1);
        Part array{.alignment = inner.alignment};
        for (std::uint64_t i = 0; i < *count; ++i)
            append(array, inner, '[' + std::to_string(i) + ']', array.size);
        return array;
    }

    /// A type, and within a struct the name that may follow it.
    std::pair<std::string, Part> declaration(unsigned depth) {
        constexpr std::string_view kMarks = "{}[];,";
        const std::string_view words = takeUntil(kMarks);
        std::string_view name;
        std::optional<Part> part;
        if (isOneOf(words, {"", "struct", "packed"}) && take('{')) {
            part = record(depth, words == "packed");
            if (depth > 0) name = takeUntil(kMarks);
        } else if (part = named(words); !part && depth > 0 && contains(words, " ")) {
            name = words.substr(words.rfind(' ') + 1);
            part = named(trimmed(words.substr(0, words.rfind(' '))));
        }
        if (!part) fail(words.empty() ? "a type is missing" : "'" + std::string(words) + "' is unknown");
        return {std::string(name), repeated(*part, depth)};
    }

    std::string_view m_whole;
    std::string_view m_rest;
};

}  // namespace

ElementType ElementType::of(Scalar scalar) {
    return {std::string(toText(scalar)), sizeOf(scalar), {{"", 0, scalar}}};
}

ElementType ElementType::of(Scalar scalar, std::uint32_t count) {
    ElementType type = of(scalar);
    if (count == 1) return type;
    type.name += 'x' + std::to_string(count);
    type.size *= count;
    type.components.clear();
    for (std::uint32_t i = 0; i < count; ++i) {
        type.components.push_back({count <= 4 ? std::string{'.', "xyzw"[i]} : '[' + std::to_string(i) + ']',
                                   i * sizeOf(scalar), scalar});
    }
    return type;
}

ElementType ElementType::parse(std::string_view text) {
    return Parser(text).parse();
}

std::optional<Scalar> ElementType::uniformScalar() const {
    const Scalar first = components.front().scalar;
    const bool alike =
        std::ranges::all_of(components, [&](const Component& it) { return it.scalar == first; });
    return alike && components.size() * sizeOf(first) == size ? std::optional(first) : std::nullopt;
}

bool ElementType::hasFloats() const {
    return std::ranges::any_of(components, isFloating, &Component::scalar);
}

const Component* ElementType::componentAt(std::uint64_t offset) const {
    const auto above = std::ranges::upper_bound(components, offset, {}, &Component::offset);
    if (above == components.begin()) return nullptr;
    const Component& below = *std::prev(above);
    return offset - below.offset < sizeOf(below.scalar) ? &below : nullptr;
}

}  // namespace lanescope
