// Writes the recorder's wrappers from hip_functions.txt:
//
//     hip_functions.h    a number for each function, and real::NAME(), which calls the runtime's own
//     hip_wrappers.cpp   the exported functions, and the description of their parameters
//     hip_symbols.inc    the exported names

#include <fstream>
#include <iostream>

#include "capture/hip/generator/table.h"

namespace lanescope::hip::generator {
namespace {

constexpr const char* kNotice = "// Generated from capture/hip/hip_functions.txt.\n";

std::string resultType(const Table& table, const Function& function) {
    return function.result == "void" ? "void" : table.type(function.result).cppType;
}

/// 0 unless it returns an error code.
std::size_t resultEnumeration(const Table& table, const Function& function) {
    return function.result == "void" ? 0 : table.type(function.result).enumeration;
}

std::string declareParameters(const Table& table, const Function& function) {
    std::string text;
    for (const Parameter& parameter : function.parameters) {
        if (!text.empty()) text += ", ";
        text += table.type(parameter.type).cppType + (parameter.out ? "* " : " ") + parameter.name;
    }
    return text;
}

std::string passParameters(const Function& function) {
    std::string text;
    for (const Parameter& parameter : function.parameters)
        text += (text.empty() ? "" : ", ") + parameter.name;
    return text;
}

std::string runtimeFunction(const Table& table, const std::string& symbol, const Function& function) {
    return "runtimeFunction<" + resultType(table, function) + '(' + declareParameters(table, function) +
           ")>(Function::" + symbol + ')';
}

void writeHeader(std::ostream& out, const Table& table) {
    out << kNotice << "#pragma once\n#include \"capture/hip/runtime.h\"\nnamespace lanescope::hip {\n"
        << "inline constexpr std::size_t kFunctionCount = " << table.functions.size() << ";\n"
        << "inline constexpr std::size_t kEnumerationCount = " << table.enumerations.size() << ";\n"
        << "enum class Function : std::uint16_t {\n";
    for (const auto& [symbol, function] : table.functions) out << symbol << ",\n";
    out << "};\nnamespace real {\n";
    for (const auto& [symbol, function] : table.functions) {
        out << "inline " << resultType(table, function) << ' ' << symbol << '('
            << declareParameters(table, function) << ") { return " << runtimeFunction(table, symbol, function)
            << '(' << passParameters(function) << "); }\n";
    }
    out << "}\n}\n";
}

/// Writes one ValueInfo.
void describeValue(std::ostream& out, const Table& table, const Parameter& value, const std::string& source,
                   std::size_t offset, std::size_t pointeeOffset) {
    const Type& type = table.type(value.type);
    const std::string kind = type.kind == "Text" && source != "Text" ? "Pointer" : type.kind;
    out << "{\"" << value.name << "\", \"" << value.type << (value.out ? "*" : "")
        << "\", ValueKind::" << kind << ", Source::" << source << ", " << offset << ", " << pointeeOffset
        << ", " << type.size << ", " << type.enumeration << "},\n";
}

struct Description {
    std::size_t values = 0;
    std::size_t argumentBytes = 0;
    bool hasText = false;
    bool hasOutValues = false;
};

Description describeValues(std::ostream& out, const Table& table, const Function& function) {
    Description result;
    const auto describe = [&](const Parameter& value, const std::string& source, std::size_t offset,
                              std::size_t pointeeOffset) {
        describeValue(out, table, value, source, offset, pointeeOffset);
        ++result.values;
        result.hasText |= source == "Text";
        result.hasOutValues |= source == "Pointee" || source == "Result";
    };
    for (const Parameter& parameter : function.parameters) {
        const Type& type = table.type(parameter.type);
        const std::string source = parameter.out ? "Pointee" : type.kind == "Text" ? "Text" : "Argument";
        const std::size_t offset = result.argumentBytes;
        if (type.fields.empty()) describe(parameter, source, offset, 0);
        std::size_t inner = 0;
        for (const Parameter& field : type.fields) {
            describe({field.type, parameter.name + '.' + field.name}, source,
                     parameter.out ? offset : offset + inner, parameter.out ? inner : 0);
            inner += table.type(field.type).size;
        }
        result.argumentBytes += parameter.out ? 8 : (type.size + 7) / 8 * 8;
    }
    if (function.result != "void" && resultEnumeration(table, function) == 0 &&
        table.type(function.result).size <= 8) {
        describe({function.result, "return"}, "Result", 0, 0);
    }
    return result;
}

void writeEnumerations(std::ostream& out, const Table& table) {
    for (const Enumeration& enumeration : table.enumerations) {
        out << "constexpr EnumeratorInfo k_" << enumeration.name << "[] = {\n";
        for (const auto& [name, value] : enumeration.enumerators)
            out << "{\"" << name << "\", " << value << "},\n";
        out << "};\n";
    }
    out << "constinit const EnumerationInfo kEnumerations[] = {\n";
    for (const Enumeration& enumeration : table.enumerations) {
        out << "{\"" << enumeration.name << "\", k_" << enumeration.name << "},\n";
    }
    out << "};\n";
}

void writeFunctionInfo(std::ostream& out, const Table& table) {
    std::map<std::string, Description> descriptions;
    out << "constexpr ValueInfo kValues[] = {\n";
    for (const auto& [symbol, function] : table.functions)
        descriptions[symbol] = describeValues(out, table, function);
    out << "};\nconstinit const FunctionInfo kFunctions[] = {\n" << std::boolalpha;
    std::size_t first = 0;
    for (const auto& [symbol, function] : table.functions) {
        const Description& description = descriptions[symbol];
        out << "{\"" << symbol << "\", \"" << function.name << "\", {kValues + " << first << ", "
            << description.values << "}, " << description.argumentBytes << ", "
            << resultEnumeration(table, function) << ", " << description.hasText << ", "
            << description.hasOutValues << ", " << function.reports << ", " << function.perThread << "},\n";
        first += description.values;
    }
    out << "};\nvoid* const kWrappers[] = {\n";
    for (const auto& [symbol, function] : table.functions)
        out << "reinterpret_cast<void*>(&" << symbol << "),\n";
    out << "};\nconstinit std::atomic<void*> runtimeAddresses[kFunctionCount];\n";
}

void writeWrappers(std::ostream& out, const Table& table) {
    out << kNotice << "#include \"capture/hip/forward.h\"\n#include \"capture/hip/hooks.h\"\n"
        << "#include \"capture/hip/tracer.h\"\n#include \"hip_functions.h\"\nnamespace lanescope::hip {\n";
    for (const auto& [symbol, function] : table.functions) {
        out << "extern \"C\" [[gnu::visibility(\"default\")]] " << resultType(table, function) << ' '
            << symbol << '(' << declareParameters(table, function)
            << ") {\n    return forward(Function::" << symbol << ", "
            << (function.through.empty() ? runtimeFunction(table, symbol, function) : function.through)
            << ", " << (function.hook.empty() ? "nullptr" : "Hook(" + function.hook + ").get()")
            << (function.parameters.empty() ? "" : ", ") << passParameters(function) << ");\n}\n";
    }
    writeEnumerations(out, table);
    writeFunctionInfo(out, table);
    out << "}\n";
}

void writeSymbols(std::ostream& out, const Table& table) {
    out << kNotice;
    for (const auto& [symbol, function] : table.functions) out << '"' << symbol << "\",\n";
}

void writeFile(const std::string& path, const Table& table, void (*write)(std::ostream&, const Table&)) {
    std::ofstream file(path);
    write(file, table);
    if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

void generate(const std::string& tablePath, const std::string& folder) {
    const Table table = readTable(tablePath);
    writeFile(folder + "/hip_functions.h", table, writeHeader);
    writeFile(folder + "/hip_wrappers.cpp", table, writeWrappers);
    writeFile(folder + "/hip_symbols.inc", table, writeSymbols);
}

}  // namespace
}  // namespace lanescope::hip::generator

int main(int argc, char** argv) {
    try {
        if (argc != 3) throw std::runtime_error("give the table and the folder to write to");
        lanescope::hip::generator::generate(argv[1], argv[2]);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "hip_functions.txt: " << error.what() << '\n';
        return 1;
    }
}
