#include "capture/guest/generator/table.h"

#include <fstream>
#include <sstream>
#include <stdexcept>
#include <tuple>

namespace lanescope::guest::generator {
namespace {

const std::map<std::string, Type> kNumberKinds = {
    {"bool", {"bool", "Bool", 1}},
    {"int32", {"std::int32_t", "Signed", 4}},
    {"int64", {"std::int64_t", "Signed", 8}},
    {"uint8", {"std::uint8_t", "Unsigned", 1}},
    {"uint16", {"std::uint16_t", "Unsigned", 2}},
    {"uint32", {"std::uint32_t", "Unsigned", 4}},
    {"uint64", {"std::uint64_t", "Unsigned", 8}},
    {"float", {"float", "Real", 4}},
    {"double", {"double", "Real", 8}},
    {"dim3", {"Dim3", "Dim3", 12}},
    {"pointer", {"Handle", "Pointer", 8}},
};

std::string trimmed(const std::string& text) {
    const std::size_t first = text.find_first_not_of(' ');
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

/// What stands before `separator`, and what stands after it.
std::pair<std::string, std::string> splitAt(const std::string& text, std::size_t separator) {
    if (separator == std::string::npos) return {trimmed(text), ""};
    return {trimmed(text.substr(0, separator)), trimmed(text.substr(separator + 1))};
}

std::vector<std::string> splitList(const std::string& text) {
    std::vector<std::string> items;
    std::istringstream stream(text);
    for (std::string item; std::getline(stream, item, ',');) items.push_back(trimmed(item));
    return items;
}

std::vector<Parameter> parseParameters(const Table& table, const std::string& text) {
    std::vector<Parameter> parameters;
    for (const std::string& item : splitList(text)) {
        const auto [type, name] = splitAt(item, item.rfind(' '));
        Parameter parameter{type, name, type.starts_with("out "), type.starts_with("status ")};
        if (parameter.out || parameter.status) parameter.type = splitAt(type, type.find(' ')).second;
        if (type.ends_with(']')) {
            std::tie(parameter.type, parameter.count) =
                splitAt(type.substr(0, type.size() - 1), type.find('['));
        }
        if (parameter.count.empty() || parameter.type != "void") table.type(parameter.type);
        parameters.push_back(parameter);
    }
    return parameters;
}

/// Joins continued lines, and leaves out comments and empty ones.
std::vector<std::string> readLines(const std::string& path) {
    std::ifstream file(path);
    if (!file) throw std::runtime_error("cannot read " + path);
    std::vector<std::string> lines;
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with("        ") && !lines.empty()) {
            lines.back() += ' ' + trimmed(line);
        } else if (!line.empty() && line.front() != '#') {
            lines.push_back(line);
        }
    }
    return lines;
}

class Parser {
public:
    explicit Parser(std::set<std::string> attributes) : m_attributes(std::move(attributes)) {}

    void parseLine(const std::string& line) {
        const std::string text = trimmed(line);
        const auto [keyword, rest] = splitAt(text, text.find(' '));
        if (line.front() == ' ') return parseAttribute(keyword, rest);
        endFunction();
        if (text.back() == ')') return parseFunction(text);
        if (!kNumberKinds.contains(keyword)) return parseCompoundType(keyword, rest);
        for (const std::string& name : splitList(rest)) m_table.types[name] = kNumberKinds.at(keyword);
    }

    Table finish() {
        endFunction();
        return m_table;
    }

private:
    void parseCompoundType(const std::string& keyword, const std::string& text) {
        const auto [head, body] = splitAt(text, text.find(':'));
        const auto [name, detail] = splitAt(head, head.find(' '));
        if (keyword == "enum") {
            m_table.types[name] = {"std::int32_t", "Enum", 4, parseEnumeration(name, detail, body)};
        } else if (keyword == "flags") {
            m_table.types[name] = {"std::uint64_t", "Flags", 8, parseEnumeration(name, detail, body)};
        } else if (keyword == "flags32") {
            m_table.types[name] = {"std::uint32_t", "Flags", 4, parseEnumeration(name, detail, body)};
        } else if (keyword == "bytes") {
            m_table.types[name] = {detail, "Binary", std::stoul(body)};
        } else if (keyword == "struct") {
            Type type{.cppType = detail, .fields = parseParameters(m_table, body)};
            for (const Parameter& field : type.fields) type.size += m_table.type(field.type).size;
            m_table.types[name] = type;
        } else {
            throw std::runtime_error("unknown keyword");
        }
    }

    /// Returns its number.
    std::size_t parseEnumeration(const std::string& name, const std::string& prefix,
                                 const std::string& body) {
        Enumeration enumeration{name};
        std::int64_t next = 0;
        for (const std::string& item : splitList(body)) {
            const auto [suffix, value] = splitAt(item, item.find('='));
            if (!value.empty()) next = std::stoll(value, nullptr, 0);
            enumeration.enumerators.emplace_back(prefix + suffix, next++);
        }
        m_table.enumerations.push_back(enumeration);
        return m_table.enumerations.size();
    }

    void parseFunction(const std::string& text) {
        const auto [head, parameters] = splitAt(text.substr(0, text.size() - 1), text.find('('));
        const auto [result, name] = splitAt(head, head.rfind(' '));
        m_function = {name, result, parseParameters(m_table, parameters)};
        m_symbols = {name};
    }

    void parseAttribute(const std::string& keyword, const std::string& value) {
        if (m_symbols.empty()) throw std::runtime_error("no function stands above this");
        if (keyword == "hook") {
            m_function.hooks.push_back(value);
        } else if (keyword == "through") {
            m_function.through = value;
        } else if (keyword == "reports") {
            m_function.reports = true;
        } else if (keyword == "implicit") {
            m_function.implicit = true;
        } else if (keyword == "trivial") {
            m_function.trivial = true;
        } else if (m_attributes.contains(keyword)) {
            m_function.attributes[keyword] = value;
        } else if (keyword == "also") {
            m_symbols.push_back(value);
        } else if (keyword == "only") {
            m_symbols = {value};
        } else {
            throw std::runtime_error("unknown keyword");
        }
    }

    void endFunction() {
        for (const std::string& symbol : m_symbols) {
            Function function = m_function;
            function.perThread = symbol.ends_with("_spt");
            if (function.perThread) function.name = symbol;
            if (!m_table.functions.emplace(symbol, function).second) {
                throw std::runtime_error(symbol + " is listed twice");
            }
        }
        m_symbols.clear();
    }

    std::set<std::string> m_attributes;
    Table m_table;
    Function m_function;
    std::vector<std::string> m_symbols;
};

}  // namespace

const Type& Table::type(const std::string& name) const {
    static const Type kText{"const char*", "Text", 8};
    if (name == "const char*") return kText;
    if (name.ends_with('*')) return kNumberKinds.at("pointer");
    const auto found = types.find(name);
    if (found == types.end()) throw std::runtime_error("the type " + name + " is not declared");
    return found->second;
}

Table readTable(const std::string& path, const std::set<std::string>& attributes) {
    Parser parser(attributes);
    for (const std::string& line : readLines(path)) {
        try {
            parser.parseLine(line);
        } catch (const std::exception& error) {
            throw std::runtime_error(std::string(error.what()) + ", at: " + line);
        }
    }
    return parser.finish();
}

}  // namespace lanescope::guest::generator
