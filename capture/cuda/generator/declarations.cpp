#include "capture/cuda/generator/declarations.h"

#include <algorithm>
#include <optional>
#include <span>

namespace lanescope::cuda::generator {
namespace {

using Tokens = std::span<const std::string>;

bool isWordCharacter(int character) {
    return std::isalnum(character) != 0 || character == '_';
}

/// Words, and single characters otherwise.
std::vector<std::string> tokenize(std::istream& source) {
    std::vector<std::string> tokens;
    for (char character = 0; source >> character;) {
        std::string token(1, character);
        if (character == '#') {
            std::getline(source, token);
            continue;
        }
        if (character == '"') {
            std::getline(source, token, '"');
            continue;
        }
        while (isWordCharacter(character) && isWordCharacter(source.peek()))
            token += static_cast<char>(source.get());
        tokens.push_back(std::move(token));
    }
    return tokens;
}

int depthChange(const std::string& token) {
    return token == "(" || token == "{" ? 1 : token == ")" || token == "}" ? -1 : 0;
}

/// How many tokens the bracket at the front takes, up to and with its partner.
std::size_t bracketLength(Tokens tokens) {
    std::size_t length = 0;
    for (int depth = 0; length < tokens.size() && (length == 0 || depth > 0); ++length)
        depth += depthChange(tokens[length]);
    return length;
}

/// Leaves out attributes, and puts a semicolon in place of each function's body.
std::vector<std::string> withoutClutter(Tokens tokens) {
    std::vector<std::string> kept;
    while (!tokens.empty()) {
        std::size_t length = 1;
        if (tokens.front() == "__attribute__") {
            length += bracketLength(tokens.subspan(1));
        } else if (tokens.front() == "{" && !kept.empty() && kept.back() == ")") {
            length = bracketLength(tokens);
            kept.emplace_back(";");
        } else if (tokens.front() != "__extension__") {
            kept.push_back(tokens.front());
        }
        tokens = tokens.subspan(length);
    }
    return kept;
}

/// At the separators outside brackets. No part is empty.
std::vector<Tokens> split(Tokens tokens, const std::string& separator) {
    std::vector<Tokens> parts;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t i = 0; i <= tokens.size(); ++i) {
        if (i < tokens.size()) depth += depthChange(tokens[i]);
        if (i < tokens.size() && (depth != 0 || tokens[i] != separator)) continue;
        if (i > start) parts.push_back(tokens.subspan(start, i - start));
        start = i + 1;
    }
    return parts;
}

std::size_t indexOf(Tokens tokens, const std::string& token) {
    return static_cast<std::size_t>(std::ranges::find(tokens, token) - tokens.begin());
}

bool contains(Tokens tokens, const std::string& token) {
    return indexOf(tokens, token) < tokens.size();
}

std::string spell(Tokens type) {
    std::string text;
    for (const std::string& token : type) {
        if (token == "enum" || token == "struct" || token == "union") continue;
        text += (text.empty() || token == "*" ? "" : " ") + token;
    }
    return text;
}

class Reader {
public:
    Declarations read(Tokens tokens) {
        for (const Tokens statement : split(tokens, ";")) readStatement(statement);
        return std::move(m_result);
    }

private:
    void readStatement(Tokens tokens) {
        const bool isTypedef = tokens.front() == "typedef";
        if (isTypedef) tokens = tokens.subspan(1);
        if (contains(tokens, "{")) return readDefinition(tokens, isTypedef);
        if (!isTypedef || tokens.size() < 2) return;
        if (const std::size_t open = indexOf(tokens, "("); open + 2 < tokens.size()) {
            if (tokens[open + 1] == "*") m_result.typedefs[tokens[open + 2]] = "void*";
        } else if (const std::string type = spell(tokens.first(tokens.size() - 1)); type != tokens.back()) {
            m_result.typedefs[tokens.back()] = type;
        }
    }

    void readDefinition(Tokens tokens, bool isTypedef) {
        const std::size_t open = indexOf(tokens, "{");
        const std::size_t length = bracketLength(tokens.subspan(open));
        if (length < 2) return;
        const Tokens body = tokens.subspan(open + 1, length - 2);
        const std::string alias = isTypedef && open + length + 1 == tokens.size() ? tokens.back() : "";
        const std::string name = open == 2 ? tokens[1] : alias;
        if (!alias.empty() && alias != name) m_result.typedefs[alias] = name;
        if (tokens.front() == "enum") readEnumeration(name, body);
        if (tokens.front() == "struct") readStructure(name, body);
    }

    void readEnumeration(const std::string& name, Tokens body) {
        Enumerators& enumerators = m_result.enumerations[name];
        std::optional<std::int64_t> value = 0;
        for (const Tokens item : split(body, ",")) {
            if (item.size() > 2) value = evaluate(item.subspan(2));
            if (!value) continue;
            enumerators.emplace_back(item.front(), *value);
            m_constants[item.front()] = (*value)++;
        }
    }

    void readStructure(const std::string& name, Tokens body) {
        if (contains(body, "{") || contains(body, "(") || contains(body, ",") || contains(body, ":")) return;
        std::vector<Field> fields;
        for (const Tokens item : split(body, ";")) {
            const std::size_t end = indexOf(item, "[");
            const auto elements = end + 3 == item.size() ? evaluate(item.subspan(end + 1, 1)) : 0;
            if (end == 0 || !elements || (end < item.size() && *elements == 0)) return;
            fields.push_back(
                {spell(item.first(end - 1)), item[end - 1], static_cast<std::size_t>(*elements)});
        }
        m_result.structures[name] = std::move(fields);
    }

    std::optional<std::int64_t> evaluate(Tokens tokens) const {
        if (tokens.front() == "-" && tokens.size() == 2) {
            const auto value = evaluate(tokens.subspan(1));
            return value ? std::optional(-*value) : value;
        }
        for (const std::string operation : {"|", "<"}) {
            const std::vector<Tokens> operands = split(tokens, operation);
            if (operands.size() < 2) continue;
            auto result = evaluate(operands.front());
            for (const Tokens operand : std::span(operands).subspan(1)) {
                const auto value = evaluate(operand);
                if (!result || !value) return std::nullopt;
                result = operation == "|" ? *result | *value : *result << *value;
            }
            return result;
        }
        if (tokens.size() > 2 && tokens.front() == "(" && bracketLength(tokens) == tokens.size())
            return evaluate(tokens.subspan(1, tokens.size() - 2));
        if (tokens.size() != 1) return std::nullopt;
        if (std::isdigit(tokens.front().front()) != 0)
            return static_cast<std::int64_t>(std::stoull(tokens.front(), nullptr, 0));
        const auto constant = m_constants.find(tokens.front());
        return constant != m_constants.end() ? std::optional(constant->second) : std::nullopt;
    }

    Declarations m_result;
    std::map<std::string, std::int64_t> m_constants;
};

}  // namespace

std::string Declarations::resolve(std::string type) const {
    for (auto found = typedefs.find(type); found != typedefs.end(); found = typedefs.find(type))
        type = found->second;
    return type;
}

Declarations readDeclarations(std::istream& source) {
    return Reader().read(withoutClutter(tokenize(source)));
}

}  // namespace lanescope::cuda::generator
