// Writes the recorder's wrappers from nccl_functions.txt:
//
//     nccl_functions.h    a number for each function
//     nccl_wrappers.cpp   the exported functions, a set more for each library, and the description of what
//                         they record

#include "capture/guest/generator/output.h"
#include "capture/nccl/abi.h"

namespace lanescope::nccl {
namespace {

using namespace guest::generator;

/// The two halves of a function's `step`.
std::pair<std::string, std::string> stepOf(const Function& function) {
    const std::string& text = function.attributes.at("step");
    return {text.substr(0, text.find(' ')), text.substr(text.find(' ') + 1)};
}

Table asRecorded(Table table) {
    for (auto& [symbol, function] : table.functions) {
        for (Parameter& parameter : function.parameters) {
            if (parameter.type == "ncclUniqueId") parameter.type = "ncclCommId";
        }
        for (const Parameter& fact : table.type(stepOf(function).first).fields)
            function.parameters.push_back(fact);
    }
    return table;
}

void writeHeader(std::ostream& out, const Table& table) {
    out << "#pragma once\n#include \"capture/guest/function_table.h\"\nnamespace lanescope::nccl {\n";
    writeDeclarations(out, table);
    out << "}\n";
}

void writeWrapper(std::ostream& out, const Table& table, const std::string& symbol,
                  const Function& function) {
    const auto [facts, step] = stepOf(function);
    const std::string declared = declareParameters(table, function);
    const std::string comma = function.parameters.empty() ? "" : ", ";
    const std::string passed = comma + passParameters(function);
    const Type& factsType = table.type(facts);
    out << "static_assert(sizeof(" << factsType.cppType
        << ") == " << std::max<std::size_t>(8 * factsType.fields.size(), 1) << ");\n"
        << "[[gnu::noinline]] static Status via_" << symbol << "(Library& library" << comma << declared
        << ") { return forward<" << factsType.cppType << ">(library, Function::" << symbol << ", " << step
        << passed << "); }\n"
        << "extern \"C\" [[gnu::visibility(\"default\")]] Status " << symbol << '(' << declared
        << ") { return via_" << symbol << "(libraryCalledFrom(__builtin_return_address(0))" << passed
        << "); }\n"
        << "template <std::size_t Slot> static Status own_" << symbol << '(' << declared << ") { return via_"
        << symbol << "(libraries[Slot]" << passed << "); }\n";
}

void writeWrappers(std::ostream& out, const Table& table) {
    out << "#include \"capture/nccl/forward.h\"\nnamespace lanescope::nccl {\n";
    for (const auto& [symbol, function] : table.functions) writeWrapper(out, table, symbol, function);
    writeTable(out, asRecorded(table),
               {.api = "guest::kCollectivesApi",
                .harmlessCode = kInProgress,
                .maxArrayBytes = sizeof(std::size_t) * kMostRanksInArrays,
                .describesBuffers = true});
    out << "void* wrapperOf(std::size_t slot, Function function) {\nswitch (function) {\n";
    for (const auto& [symbol, function] : table.functions) {
        out << "case Function::" << symbol << ": return pick(slot";
        for (std::size_t slot = 0; slot < kLibraryCount; ++slot)
            out << ", own_" << symbol << '<' << slot << '>';
        out << ");\n";
    }
    out << "}\nreturn nullptr;\n}\n}\n";
}

void generate(const std::string& tablePath, const std::string& folder) {
    const Table table = readTable(tablePath, {"step"});
    writeFile(folder + "/nccl_functions.h", [&](std::ostream& out) { writeHeader(out, table); });
    writeFile(folder + "/nccl_wrappers.cpp", [&](std::ostream& out) { writeWrappers(out, table); });
}

}  // namespace
}  // namespace lanescope::nccl

int main(int argc, char** argv) {
    return lanescope::guest::generator::runGenerator(argc, argv, lanescope::nccl::generate);
}
