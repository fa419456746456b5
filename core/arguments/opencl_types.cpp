#include "core/arguments/opencl_types.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <utility>

#include "core/base/parse_number.h"
#include "core/clsource/constant_expression.h"
#include "core/debuginfo/known_types.h"

namespace lanescope {
namespace {

using clsource::closingBracket;
using clsource::Token;
using clsource::TokenView;
using debuginfo::makeType;
using enum Type::Kind;

constexpr std::uint64_t kMaxSize = 1U << 20;
constexpr int kMaxDepth = 32;
/// Each may nest the one before, and the chain is freed by recursion.
constexpr std::size_t kMaxDeclarations = 4096;
constexpr std::uint64_t kPointerSize = 8;

struct Scalar {
    std::string_view name;
    Type::Kind kind;
    std::uint64_t size;
};

constexpr auto kScalars = std::to_array<Scalar>({{"bool", Bool, 1},
                                                 {"char", Signed, 1},
                                                 {"uchar", Unsigned, 1},
                                                 {"short", Signed, 2},
                                                 {"ushort", Unsigned, 2},
                                                 {"int", Signed, 4},
                                                 {"uint", Unsigned, 4},
                                                 {"long", Signed, 8},
                                                 {"ulong", Unsigned, 8},
                                                 {"half", Float, 2},
                                                 {"float", Float, 4},
                                                 {"double", Float, 8},
                                                 {"size_t", Unsigned, kPointerSize},
                                                 {"uintptr_t", Unsigned, kPointerSize},
                                                 {"intptr_t", Signed, kPointerSize},
                                                 {"ptrdiff_t", Signed, kPointerSize}});

bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

bool isQualifier(std::string_view word) {
    if (word.starts_with("__")) word.remove_prefix(2);
    return isAnyOf(word,
                   {"const", "volatile", "restrict", "global", "local", "constant", "private", "generic"});
}

bool isIntegerWord(std::string_view word) {
    return isAnyOf(word, {"signed", "unsigned", "char", "short", "int", "long"});
}

/// A scalar or a vector, by its name of one word. Null for any other name.
TypePtr builtInType(std::string_view name) {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const auto* scalar = std::ranges::find(kScalars, stem, &Scalar::name);
    if (scalar == kScalars.end()) return nullptr;
    TypePtr element = makeType(scalar->kind, std::string(stem), scalar->size);
    if (stem == name) return element;
    const std::string_view digits = name.substr(stem.size());
    if (!isAnyOf(digits, {"2", "3", "4", "8", "16"})) return nullptr;
    const std::uint64_t count = *parseNumber(digits);
    // A vector of three takes the room of four.
    return std::make_shared<const Type>(
        Type{Array, std::string(name), scalar->size * std::bit_ceil(count), {}, std::move(element), count});
}

std::size_t mix(std::size_t seed, std::string_view text, std::size_t number) {
    return (seed * 0x9e3779b97f4a7c15 ^ std::hash<std::string_view>()(text)) * 0x100000001b3 + number;
}

std::uint64_t roundUp(std::uint64_t number, std::uint64_t step) {
    return (number + step - 1) / step * step;
}

/// Takes a declaration with its semicolon, or the definition of a function.
TokenView takeDeclaration(TokenView& rest) {
    std::size_t at = 0;
    bool isFunction = false;
    for (; at < rest.size() && rest[at] != ";" && !rest[at].text.starts_with('#'); ++at) {
        if (rest[at] == "(") {
            isFunction = isFunction || (at > 0 && !rest[at - 1].text.starts_with("__attribute"));
        } else if (rest[at] != "{") {
            continue;
        }
        const bool isBody = isFunction && rest[at] == "{";
        at = closingBracket(rest, at);
        if (isBody) break;
    }
    const TokenView declaration = rest.first(std::min(at + 1, rest.size()));
    rest = rest.subspan(declaration.size());
    return declaration;
}

}  // namespace

/// Reads one declaration after another. What it does not understand has no type.
class OpenClTypes::Parser {
public:
    Parser(OpenClTypes& types, bool isPacking) : m_types(types), m_isPacking(isPacking) {}

    void read(TokenView declaration) {
        m_rest = declaration;
        m_branch = declaration.back().branch;
        m_isMixed = std::ranges::any_of(declaration, [&](const Token& it) { return it.branch != m_branch; });
        const bool isTypedef = take("typedef");
        Attributes common;
        const Declared base = specifiers(common, 0);
        if (!isTypedef) return;
        if (!base.type && declaration.size() == 5 &&
            (declaration[1] == "struct" || declaration[1] == "union")) {
            m_earlyNames.emplace(clsource::spell(declaration.subspan(1, 2)), declaration[3].text);
            return;
        }
        do {
            Attributes own = common;
            auto [name, declared] = declarator(base, own);
            if (!next(",") && !next(";")) {
                // Its name most likely comes last.
                if (declaration.size() > 1)
                    declare(std::string(declaration[declaration.size() - 2].text), {});
                return;
            }
            if (own.alignment != 0) declared.alignment = own.alignment;
            if (declared.type) declared.type = debuginfo::renamed(*declared.type, name);
            declare(std::move(name), declared);
        } while (take(","));
    }

    /// The type that these tokens name, if they do not name one of the program's.
    Declared builtIn(TokenView name) {
        m_rest = name;
        Attributes ignored;
        const Declared declared = specifiers(ignored, 0);
        return m_rest.empty() ? declared : Declared{};
    }

private:
    struct Attributes {
        std::uint64_t alignment = 0;
        bool isPacked = false;
        bool isUnknown = false;
    };

    bool next(std::string_view text) const { return !m_rest.empty() && m_rest.front() == text; }
    bool nextIsName() const { return !m_rest.empty() && m_rest.front().isName(); }
    std::string_view takeAny() { return std::exchange(m_rest, m_rest.subspan(1)).front().text; }
    bool take(std::string_view text) { return next(text) && !takeAny().empty(); }

    /// What the next bracket encloses.
    TokenView takeEnclosed() {
        const std::size_t close = closingBracket(m_rest, 0);
        const TokenView inside = m_rest.subspan(1, close - 1);
        m_rest = m_rest.subspan(std::min(close + 1, m_rest.size()));
        return inside;
    }

    clsource::Constant evaluate(TokenView expression) const {
        return clsource::evaluate(expression, [&](std::string_view name) {
            const auto found = m_constants.find(name);
            return found == m_constants.end() ? std::nullopt : found->second;
        });
    }

    void declare(std::string name, Declared declared) {
        if (m_isMixed || m_types.m_declared.size() >= kMaxDeclarations) declared.type = nullptr;
        declared.branch = m_branch;
        m_types.m_declared.emplace(std::move(name), std::move(declared));
    }

    Declared lookUp(std::string_view name) const {
        const auto [first, last] = m_types.m_declared.equal_range(name);
        if (first == last) {
            const TypePtr type = builtInType(name);
            return type ? Declared{type, type->size, mix(0, name, 0)} : Declared{};
        }
        // Those of this program come last.
        const Declared& latest = std::prev(last)->second;
        const bool isCertain = latest.branch == m_branch || latest.branch == 0 || std::next(first) == last;
        return isCertain ? latest : Declared{};
    }

    void qualifiers(Attributes& attributes) {
        while (nextIsName()) {
            if (isQualifier(m_rest.front().text)) {
                takeAny();
            } else if (!take("__attribute__") || !next("(")) {
                return;
            } else {
                const TokenView list = takeEnclosed();
                const TokenView outside = std::exchange(m_rest, list);
                if (next("(")) m_rest = takeEnclosed();
                while (!m_rest.empty()) attribute(attributes);
                m_rest = outside;
            }
        }
    }

    void attribute(Attributes& attributes) {
        const std::string_view name = takeAny();
        if (isAnyOf(name, {"packed", "__packed__"})) {
            attributes.isPacked = true;
        } else if (isAnyOf(name, {"aligned", "__aligned__"}) && next("(")) {
            const auto alignment = static_cast<std::uint64_t>(evaluate(takeEnclosed()).value_or(0));
            if (!std::has_single_bit(alignment) || alignment > kMaxSize) attributes.isUnknown = true;
            attributes.alignment = std::clamp<std::uint64_t>(alignment, attributes.alignment, kMaxSize);
        } else if (name != ",") {
            attributes.isUnknown = true;
        }
    }

    Declared specifiers(Attributes& attributes, int depth) {
        qualifiers(attributes);
        if (!nextIsName()) return {};
        Declared declared;
        if (next("struct") || next("union") || next("enum")) {
            declared = tagged(depth);
        } else if (isIntegerWord(m_rest.front().text)) {
            declared = integer();
        } else {
            declared = lookUp(takeAny());
        }
        qualifiers(attributes);
        return declared;
    }

    Declared integer() {
        std::string sign;
        std::string stem;
        while (nextIsName() && isIntegerWord(m_rest.front().text)) {
            const std::string_view word = takeAny();
            if (word == "unsigned") sign = "u";
            if (isAnyOf(word, {"char", "short", "long"})) stem += word;
        }
        return lookUp(sign + (stem.empty() ? "int" : stem));
    }

    Declared tagged(int depth) {
        const std::string keyword(takeAny());
        Attributes attributes;
        qualifiers(attributes);
        const std::string name = nextIsName() ? keyword + ' ' + std::string(takeAny()) : keyword;
        if (!next("{")) return lookUp(name);

        const TokenView body = takeEnclosed();
        qualifiers(attributes);
        const TokenView outside = std::exchange(m_rest, body);
        Declared declared;
        if (depth < kMaxDepth && !attributes.isUnknown) {
            declared = keyword == "enum"
                           ? enumeration(name, attributes)
                           : record({keyword == "union" ? Union : Struct, name}, attributes, depth);
        }
        m_rest = outside;
        if (name != keyword) declare(name, declared);
        for (auto [it, last] = m_earlyNames.equal_range(name); it != last; ++it) {
            Declared alias = declared;
            if (alias.type) alias.type = debuginfo::renamed(*alias.type, it->second);
            declare(it->second, alias);
        }
        return declared;
    }

    Declared enumeration(const std::string& name, const Attributes& attributes) {
        Type type{Unsigned, name, 4};
        std::size_t fingerprint = 0;
        bool isKnown = !attributes.isPacked && attributes.alignment == 0;
        for (clsource::Constant value = 0; nextIsName(); take(",")) {
            const std::string_view enumerator = takeAny();
            if (take("=")) {
                const TokenView expression(m_rest.begin(), std::ranges::find(m_rest, ",", &Token::text));
                m_rest = m_rest.subspan(expression.size());
                value = evaluate(expression);
            }
            if (m_isMixed || value < INT32_MIN || value > UINT32_MAX) value.reset();
            const auto [constant, isNew] = m_constants.emplace(enumerator, value);
            if (!isNew && constant->second != value) constant->second.reset();
            isKnown = isKnown && value;
            if (!value) continue;
            if (*value < 0) type.kind = Signed;
            type.enumerators.push_back({std::string(enumerator), static_cast<std::uint64_t>(*value)});
            fingerprint = mix(fingerprint, enumerator, static_cast<std::size_t>((*value)++));
        }
        if (!isKnown || !m_rest.empty()) return {};
        return {std::make_shared<const Type>(std::move(type)), 4, fingerprint};
    }

    Declared record(Type type, const Attributes& attributes, int depth) {
        Declared result{.alignment = std::max<std::uint64_t>(attributes.alignment, 1)};
        while (!m_rest.empty()) {
            if (take(";")) continue;
            Attributes common;
            const Declared base = specifiers(common, depth + 1);
            do {
                Attributes own = common;
                auto [name, member] = declarator(base, own);
                if (!member.type || (name.empty() && !isAnyOf(member.type->name, {"struct", "union"})))
                    return {};
                const std::uint64_t alignment =
                    std::max(attributes.isPacked || own.isPacked ? 1 : member.alignment, own.alignment);
                const std::uint64_t offset = type.kind == Union ? 0 : roundUp(type.size, alignment);
                type.size = std::max(type.size, offset + member.type->size);
                result.alignment = std::max(result.alignment, alignment);
                result.fingerprint = mix(result.fingerprint + offset, name, member.fingerprint);
                type.members.push_back({std::move(name), member.type, offset * 8});
            } while (take(","));
            if (!take(";")) return {};
        }
        type.size = roundUp(type.size, result.alignment);
        if (m_isPacking || type.size > kMaxSize) return {};
        result.type = std::make_shared<const Type>(std::move(type));
        return result;
    }

    std::pair<std::string, Declared> declarator(Declared declared, Attributes& attributes) {
        while (take("*")) {
            const std::string name = declared.type ? declared.type->name + '*' : "pointer";
            declared = {makeType(Pointer, name, kPointerSize), kPointerSize, mix(0, "*", 0)};
            qualifiers(attributes);
        }
        std::string name(nextIsName() ? takeAny() : "");
        std::vector<std::uint64_t> extents;
        while (next("[")) extents.push_back(static_cast<std::uint64_t>(evaluate(takeEnclosed()).value_or(0)));
        for (const std::uint64_t count : std::views::reverse(extents)) {
            if (!declared.type || extents.size() > 8 ||
                count - 1 >= kMaxSize / std::max(declared.type->size, 1UL))
                return {name, {}};
            std::string arrayName = declared.type->name;
            arrayName.insert(std::min(arrayName.find('['), arrayName.size()),
                             '[' + std::to_string(count) + ']');
            declared.type = debuginfo::makeArray(std::move(arrayName), declared.type, count);
            declared.fingerprint = mix(declared.fingerprint, "[", count);
        }
        qualifiers(attributes);
        return {std::move(name), attributes.isUnknown ? Declared{} : declared};
    }

    OpenClTypes& m_types;
    /// The program sets the packing of structs by a pragma.
    bool m_isPacking;
    std::map<std::string_view, clsource::Constant> m_constants;
    /// By tag, the typedefs of structs that are defined only later.
    std::multimap<std::string, std::string> m_earlyNames;
    TokenView m_rest;
    std::uint32_t m_branch = 0;
    /// The device's macros decide part of this declaration.
    bool m_isMixed = false;
};

void OpenClTypes::addDeclarations(TokenView tokens) {
    Parser parser(*this, std::ranges::any_of(tokens, [](const Token& token) {
        return token.text.starts_with("#pragma pack") || token.text.starts_with("\"pack");
    }));
    while (!tokens.empty()) {
        const TokenView declaration = takeDeclaration(tokens);
        if (declaration.back() == ";") parser.read(declaration);
    }
}

TypePtr OpenClTypes::find(const std::string& name, std::uint64_t size) const {
    clsource::Tokenizer tokenizer;
    OpenClTypes none;
    if (const TypePtr type = Parser(none, false).builtIn(tokenizer.split(name)).type) {
        Type named = *type;
        named.name = name;
        // Some drivers take a vector of three without its padding.
        if (named.count == 3 && size == 3 * named.element->size) named.size = size;
        return named.size == size || size == kAnySize ? std::make_shared<const Type>(std::move(named))
                                                      : nullptr;
    }
    const Declared* fitting = nullptr;
    for (auto [it, last] = m_declared.equal_range(name); it != last; ++it) {
        const Declared& declared = it->second;
        if (!declared.type) return nullptr;
        if (declared.type->size != size && size != kAnySize) continue;
        if (fitting != nullptr && fitting->fingerprint != declared.fingerprint) return nullptr;
        fitting = &declared;
    }
    return fitting == nullptr ? nullptr : fitting->type;
}

}  // namespace lanescope
