#include "capture/guest/generator/output.h"

#include <algorithm>
#include <fstream>
#include <iostream>
#include <optional>
#include <sstream>

namespace lanescope::guest::generator {
namespace {

/// These are what Call has room for.
constexpr std::size_t kMaxOutValues = 8;
constexpr std::size_t kMaxOutValueSize = 16;

std::size_t roundUp(std::size_t size, std::size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

bool isPointer(const Parameter& parameter) {
    return parameter.out || parameter.status || !parameter.count.empty();
}

/// A text that holds each name once.
class Names {
public:
    std::size_t add(const std::string& name) {
        const auto [place, isNew] = m_offsets.emplace(name, m_size);
        if (isNew) {
            m_literal += '"' + name + "\\0\"\n";
            m_size += name.size() + 1;
        }
        return place->second;
    }

    const std::string& literal() const { return m_literal; }

private:
    std::map<std::string, std::size_t> m_offsets;
    std::string m_literal;
    std::size_t m_size = 0;
};

/// Where one value of a call is found.
struct Place {
    std::string source;
    std::size_t offset = 0;
    std::size_t innerOffset = 0;
    std::size_t countSize = 0;
};

class TableWriter {
public:
    TableWriter(const Table& table, Packing packing) : m_table(table), m_packing(packing) {
        for (const Enumeration& enumeration : table.enumerations) addEnumeration(enumeration);
        for (const auto& [symbol, function] : table.functions) addFunction(symbol, function);
    }

    void writeArrays(std::ostream& out) const {
        // Each array ends in a blank, since none may be empty.
        out << "namespace {\nusing guest::Source;\nconstexpr char kNames[] =\n"
            << m_names.literal() << ";\nconstexpr guest::FunctionInfo kFunctions[] = {\n"
            << m_functions.str() << "{}};\nconstexpr guest::ValueInfo kValues[] = {\n"
            << m_values.str() << "{}};\nconstexpr guest::EnumerationInfo kEnumerations[] = {\n"
            << m_enumerations.str() << "{}};\nconstexpr guest::EnumeratorInfo kEnumerators[] = {\n"
            << m_enumerators.str() << "{}};\n"
            << "constinit std::atomic<guest::Treatment> treatments[std::size(kFunctions)];\n"
            << "constinit std::atomic<bool> enumerationDefined[std::size(kEnumerations)];\n}\n";
    }

private:
    void addEnumeration(const Enumeration& enumeration) {
        m_enumerations << '{' << m_names.add(enumeration.name) << ", " << m_enumeratorCount << ", "
                       << enumeration.enumerators.size() << "},\n";
        for (const auto& [name, value] : enumeration.enumerators)
            m_enumerators << '{' << m_names.add(name) << ", " << value << "},\n";
        m_enumeratorCount += enumeration.enumerators.size();
    }

    std::size_t alignmentOf(const Type& type) const {
        if (type.alignment != 0) return type.alignment;
        if (type.fields.empty()) return std::min<std::size_t>(type.size & -type.size, 8);
        std::size_t alignment = 1;
        for (const Parameter& field : type.fields)
            alignment = std::max(alignment, alignmentOf(m_table.type(field.type)));
        return alignment;
    }

    /// Of each parameter, and then the size of them all.
    std::vector<std::size_t> offsetsOf(const Function& function) const {
        std::vector<std::size_t> offsets;
        std::size_t end = 0;
        for (const Parameter& parameter : function.parameters) {
            const Type& type = m_table.type(isPointer(parameter) ? "void*" : parameter.type);
            offsets.push_back(roundUp(end, m_packing == Packing::Words ? 8 : alignmentOf(type)));
            end = offsets.back() + type.size;
        }
        offsets.push_back(m_packing == Packing::Words ? roundUp(end, 8) : end);
        return offsets;
    }

    void addValue(const std::string& name, const std::string& typeName, const Type& type,
                  const Place& place) {
        const bool isOut = place.source == "Pointee" || place.source == "Result";
        if (isOut && (++m_outValues > kMaxOutValues || type.size > kMaxOutValueSize))
            throw std::runtime_error("the out-value " + name + " is too large, or one too many");
        if (!m_firstText && !isOut && place.source != "Argument") m_firstText = m_valueCount;
        m_values << '{' << m_names.add(name) << ", " << m_names.add(typeName)
                 << ", ValueKind::" << (type.kind == "Text" && place.source != "Text" ? "Pointer" : type.kind)
                 << ", Source::" << place.source << ", " << place.offset << ", " << type.size << ", "
                 << type.enumeration << ", " << place.innerOffset << ", " << place.countSize << "},\n";
        ++m_valueCount;
    }

    void addArray(const Function& function, const std::vector<std::size_t>& offsets, std::size_t index) {
        const Parameter& array = function.parameters[index];
        Place place{array.count == "0" ? "Properties" : "Array", offsets[index]};
        if (std::isdigit(array.count.front()) != 0) {
            place.innerOffset = std::stoul(array.count);
        } else {
            const auto count = std::ranges::find(function.parameters, array.count, &Parameter::name);
            if (count == function.parameters.end())
                throw std::runtime_error(function.name + " has no parameter " + array.count);
            place.innerOffset = offsets[count - function.parameters.begin()];
            place.countSize = m_table.type(count->type).size;
        }
        const Type element = array.type == "void" ? Type{.size = 1} : m_table.type(array.type);
        const char* kind = element.size != 8                                  ? "Binary"
                           : element.kind == "Unsigned" && array.count != "0" ? "UnsignedList"
                                                                              : "PointerList";
        addValue(array.name, "const " + array.type + '*', {.kind = kind, .size = element.size}, place);
    }

    void addParameter(const Parameter& parameter, std::size_t offset) {
        const Type& type = m_table.type(parameter.type);
        const std::string source = parameter.out ? "Pointee" : type.kind == "Text" ? "Text" : "Argument";
        if (type.fields.empty())
            addValue(parameter.name, parameter.type + (parameter.out ? "*" : ""), type, {source, offset});
        std::size_t inner = 0;
        for (const Parameter& field : type.fields) {
            addValue(parameter.name + '.' + field.name, field.type, m_table.type(field.type),
                     parameter.out ? Place{source, offset, inner} : Place{source, offset + inner});
            inner += m_table.type(field.type).size;
        }
    }

    void addFunction(const std::string& symbol, const Function& function) {
        const std::size_t firstValue = m_valueCount;
        m_firstText.reset();
        m_outValues = 0;
        const std::vector<std::size_t> offsets = offsetsOf(function);
        std::size_t results = 0;
        std::string statusOffset = "guest::FunctionInfo::kReturnsStatus";
        for (std::size_t i = 0; i < function.parameters.size(); ++i) {
            const Parameter& parameter = function.parameters[i];
            if (parameter.status) {
                results = m_table.type(parameter.type).enumeration;
                statusOffset = std::to_string(offsets[i]);
            } else if (!parameter.count.empty()) {
                addArray(function, offsets, i);
            } else {
                addParameter(parameter, offsets[i]);
            }
        }
        if (function.result != "void") {
            const Type& type = m_table.type(function.result);
            if (results == 0 && type.kind == "Enum") {
                results = type.enumeration;
            } else if (type.size <= 8) {
                addValue("return", function.result, type, {"Result"});
            }
        }
        m_functions << std::boolalpha << '{' << m_names.add(symbol) << ", " << m_names.add(function.name)
                    << ", " << firstValue << ", " << m_valueCount - firstValue << ", " << offsets.back()
                    << ", " << results << ", " << statusOffset << ", " << m_firstText.has_value() << ", "
                    << (m_outValues > 0) << ", " << function.reports << ", " << function.perThread << ", "
                    << function.implicit << ", " << function.trivial << ", "
                    << m_firstText.value_or(firstValue) - firstValue << "},\n";
    }

    const Table& m_table;
    Packing m_packing;
    Names m_names;
    std::ostringstream m_functions;
    std::ostringstream m_values;
    std::ostringstream m_enumerations;
    std::ostringstream m_enumerators;
    std::size_t m_valueCount = 0;
    std::size_t m_enumeratorCount = 0;
    // Of the function that is being added.
    std::optional<std::size_t> m_firstText;
    std::size_t m_outValues = 0;
};

}  // namespace

std::string resultType(const Table& table, const Function& function) {
    return function.result == "void" ? "void" : table.type(function.result).cppType;
}

std::string declareParameters(const Table& table, const Function& function) {
    std::string text;
    for (const Parameter& parameter : function.parameters) {
        if (!text.empty()) text += ", ";
        text += parameter.count.empty()
                    ? table.type(parameter.type).cppType + (isPointer(parameter) ? "*" : "")
                    : "Handle";
        text += ' ' + parameter.name;
    }
    return text;
}

std::string passParameters(const Function& function) {
    std::string text;
    for (const Parameter& parameter : function.parameters)
        text += (text.empty() ? "" : ", ") + parameter.name;
    return text;
}

void writeDeclarations(std::ostream& out, const Table& table) {
    out << "inline constexpr std::size_t kFunctionCount = " << table.functions.size() << ";\n"
        << "extern const guest::FunctionTable kTable;\nenum class Function : std::uint16_t {\n";
    for (const auto& [symbol, function] : table.functions) out << symbol << ",\n";
    out << "};\n";
}

void writeTable(std::ostream& out, const Table& table, const TableOptions& options) {
    TableWriter(table, options.packing).writeArrays(out);
    out << "static_assert(kFunctionCount < guest::kIdsPerApi && std::size(kEnumerations) < "
           "guest::kIdsPerApi);\n"
        << "constinit const guest::FunctionTable kTable{" << options.api << ", " << options.harmlessCode
        << ", " << options.prepare << ", kNames, {kFunctions, kFunctionCount}, kValues, {kEnumerations, "
        << table.enumerations.size() << "}, kEnumerators, treatments, enumerationDefined, "
        << options.maxArrayBytes << ", " << std::boolalpha << options.describesBuffers << "};\n";
}

void writeWrapperBody(std::ostream& out, const Table& table, const std::string& symbol,
                      const std::string& target) {
    const Function& function = table.functions.at(symbol);
    out << "{\n";
    for (const Parameter& parameter : function.parameters) {
        if (!parameter.status) continue;
        out << "    std::int32_t unwanted = 0;\n    if (!" << parameter.name << ") " << parameter.name
            << " = &unwanted;\n";
    }
    std::string hook;
    for (const std::string& next : function.hooks) {
        if (hook.empty()) {
            hook = next;
        } else {
            hook.insert(0, "guest::Both{").append(", ").append(next).append("}");
        }
    }
    out << "    return guest::forward<Call>(kTable, toNumber(Function::" << symbol << "), "
        << (function.through.empty() ? target : function.through) << ", "
        << (hook.empty() ? "nullptr" : "guest::Hook<Call>(" + hook + ").get()")
        << (function.parameters.empty() ? "" : ", ") << passParameters(function) << ");\n}\n";
}

void writeFile(const std::string& path, const std::function<void(std::ostream&)>& write) {
    std::ofstream file(path);
    file << "// Generated from a table of functions.\n";
    write(file);
    if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

int runGenerator(int argc, char** argv,
                 void (*generate)(const std::string& table, const std::string& folder)) {
    if (argc != 3) {
        std::cerr << "Give the table and the folder to write to.\n";
        return 2;
    }
    try {
        generate(argv[1], argv[2]);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << argv[1] << ": " << error.what() << '\n';
        return 1;
    }
}

}  // namespace lanescope::guest::generator
