// Writes the recorder's wrappers from hip_functions.txt:
//
//     hip_functions.h    a number for each function, and real::NAME(), which calls the runtime's own
//     hip_wrappers.cpp   the exported functions, and the description of their parameters
//     hip_symbols.inc    the exported names

#include "capture/guest/generator/output.h"
#include "capture/hip/abi.h"

namespace lanescope::hip {
namespace {

using namespace guest::generator;

std::string runtimeFunction(const Table& table, const std::string& symbol, const Function& function) {
    return "runtimeFunction<" + resultType(table, function) + '(' + declareParameters(table, function) +
           ")>(Function::" + symbol + ')';
}

void writeHeader(std::ostream& out, const Table& table) {
    out << "#pragma once\n#include \"capture/hip/runtime.h\"\nnamespace lanescope::hip {\n";
    writeDeclarations(out, table);
    out << "namespace real {\n";
    for (const auto& [symbol, function] : table.functions) {
        out << "inline " << resultType(table, function) << ' ' << symbol << '('
            << declareParameters(table, function) << ") { return " << runtimeFunction(table, symbol, function)
            << '(' << passParameters(function) << "); }\n";
    }
    out << "}\n}\n";
}

void writeWrappers(std::ostream& out, const Table& table) {
    out << "#include \"capture/guest/forward.h\"\n#include \"capture/hip/hooks.h\"\n"
        << "#include \"capture/hip/tracer.h\"\n#include \"hip_functions.h\"\nnamespace lanescope::hip {\n";
    for (const auto& [symbol, function] : table.functions) {
        out << "extern \"C\" [[gnu::visibility(\"default\")]] " << resultType(table, function) << ' '
            << symbol << '(' << declareParameters(table, function) << ") ";
        writeWrapperBody(out, table, symbol, runtimeFunction(table, symbol, function));
    }
    writeTable(out, table, {.api = "Api::Hip", .harmlessCode = kNotReady, .prepare = "prepare"});
    out << "void* const kWrappers[] = {\n";
    for (const auto& [symbol, function] : table.functions)
        out << "reinterpret_cast<void*>(&" << symbol << "),\n";
    out << "};\nconstinit std::atomic<void*> runtimeAddresses[kFunctionCount];\n}\n";
}

void generate(const std::string& tablePath, const std::string& folder) {
    const Table table = readTable(tablePath);
    writeFile(folder + "/hip_functions.h", [&](std::ostream& out) { writeHeader(out, table); });
    writeFile(folder + "/hip_wrappers.cpp", [&](std::ostream& out) { writeWrappers(out, table); });
    writeFile(folder + "/hip_symbols.inc", [&](std::ostream& out) {
        for (const auto& [symbol, function] : table.functions) out << '"' << symbol << "\",\n";
    });
}

}  // namespace
}  // namespace lanescope::hip

int main(int argc, char** argv) {
    return lanescope::guest::generator::runGenerator(argc, argv, lanescope::hip::generate);
}
