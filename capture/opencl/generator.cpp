// Writes the recorder's wrappers from opencl_functions.txt:
//
//     opencl_functions.h    a number for each function, and real::NAME(), which calls the runtime's own
//     opencl_wrappers.cpp   the wrappers, the entries that lead to them, and their parameters' description
//     opencl_symbols.inc    the exported names

#include <algorithm>

#include "capture/guest/generator/output.h"

namespace lanescope::opencl {
namespace {

using namespace guest::generator;

bool isDispatched(const Function& function) {
    return !function.attributes.contains("extension");
}

/// Hooks hand the parameters on to OpenCL, so they keep their own types.
std::string parametersOf(const Function& function) {
    std::string text;
    for (const Parameter& parameter : function.parameters) {
        const bool isArray = !parameter.count.empty();
        text += std::string(text.empty() ? "" : ", ") + (isArray ? "const " : "") + parameter.type +
                (isArray || parameter.out || parameter.status ? "* " : " ") + parameter.name;
    }
    return text;
}

std::string declaration(const std::string& name, const Function& function) {
    return function.result + ' ' + name + '(' + parametersOf(function) + ')';
}

std::string runtimeFunction(const std::string& route, const std::string& symbol) {
    return "runtimeFunction(" + route + ", Function::" + symbol + ", real::" + symbol + ')';
}

void writeHeader(std::ostream& out, const Table& table) {
    out << "#pragma once\n#include \"capture/opencl/routes.h\"\nnamespace lanescope::opencl {\n";
    writeDeclarations(out, table);
    out << "static_assert(kFunctionCount <= kMaxFunctions);\nnamespace real {\n";
    for (const auto& [symbol, function] : table.functions) {
        out << "inline " << declaration(symbol, function) << " { return "
            << runtimeFunction("currentRoute", symbol) << '(' << passParameters(function) << "); }\n";
    }
    out << "}\n}\n";
}

void writeFrequentBody(std::ostream& out, const std::string& symbol, const Function& function) {
    const auto count = [&](auto predicate) { return std::ranges::count_if(function.parameters, predicate); };
    if (!function.hooks.empty() || count([](const Parameter& it) { return it.out || it.status; }) > 0 ||
        count([](const Parameter& it) { return !it.count.empty() || it.type == "const char*"; }) > 1)
        throw std::runtime_error(symbol + " is not simple enough to be frequent");
    out << "    return guest::forwardFrequent(kTable, toNumber(Function::" << symbol << "), "
        << (function.through.empty() ? "runtime" : function.through) << ", " << passParameters(function)
        << ");\n";
}

void writeWrapper(std::ostream& out, const Table& table, const std::string& symbol,
                  const Function& function) {
    const std::string arguments = '(' + passParameters(function) + ");\n";
    const std::string runtime = runtimeFunction("enteredBy", symbol);
    // Apart from the check, so that a call on its second way in passes without a stack frame.
    out << "[[gnu::noinline]] static " << declaration("record_" + symbol, function) << " {\n"
        << "    const RouteScope route(enteredBy);\n";
    if (function.through.empty()) out << "    const auto runtime = " << runtime << ";\n";
    if (function.attributes.contains("frequent")) {
        writeFrequentBody(out, symbol, function);
    } else {
        writeWrapperBody(out, table, symbol, "runtime");
    }
    out << "}\n[[gnu::noinline]] static " << declaration("wrap_" + symbol, function) << " {\n"
        << "    if (!guest::isInsideCall()) return record_" << symbol << arguments << "    return " << runtime
        << arguments << "}\n";
    if (!isDispatched(function)) return;
    const std::string exported = declaration("export_" + symbol, function);
    out << "[[gnu::visibility(\"default\")]] " << exported << " asm(\"" << symbol << "\");\n"
        << exported << " {\n    enteredBy = Route::Exports;\n    return wrap_" << symbol << arguments
        << "}\n";
}

void writeEntries(std::ostream& out, const Table& table) {
    out << "void* entryOf(Route route, Function function) {\n    switch (function) {\n";
    for (const auto& [symbol, function] : table.functions) {
        out << "    case Function::" << symbol << ": return ";
        if (isDispatched(function))
            out << "route == Route::Exports ? reinterpret_cast<void*>(export_" << symbol << ") : ";
        out << "Entries<wrap_" << symbol << ">::of(route);\n";
    }
    out << "    }\n    return nullptr;\n}\n"
        << "std::optional<std::size_t> dispatchSlotOf(Function function) {\n    switch (function) {\n";
    for (const auto& [symbol, function] : table.functions) {
        if (!isDispatched(function)) continue;
        out << "    case Function::" << symbol << ": return offsetof(cl_icd_dispatch, " << symbol
            << ") / sizeof(void*);\n";
    }
    out << "    default: return std::nullopt;\n    }\n}\n";
}

void writeWrappers(std::ostream& out, const Table& table) {
    out << "#include \"capture/opencl/wrappers.h\"\nnamespace lanescope::opencl {\n";
    for (const auto& [symbol, function] : table.functions) writeWrapper(out, table, symbol, function);
    writeEntries(out, table);
    writeTable(out, table, {.api = "Api::OpenCl"});
    out << "}\n";
}

void generate(const std::string& tablePath, const std::string& folder) {
    Table table = readTable(tablePath, {"extension", "command", "frequent"});
    for (auto& [symbol, function] : table.functions) {
        const auto command = function.attributes.find("command");
        if (command == function.attributes.end()) continue;
        function.hooks.push_back("Enqueue{command_queue, num_events_in_wait_list, event, " + command->second +
                                 '}');
    }
    writeFile(folder + "/opencl_functions.h", [&](std::ostream& out) { writeHeader(out, table); });
    writeFile(folder + "/opencl_wrappers.cpp", [&](std::ostream& out) { writeWrappers(out, table); });
    writeFile(folder + "/opencl_symbols.inc", [&](std::ostream& out) {
        for (const auto& [symbol, function] : table.functions) {
            if (isDispatched(function)) out << '"' << symbol << "\",\n";
        }
    });
}

}  // namespace
}  // namespace lanescope::opencl

int main(int argc, char** argv) {
    return lanescope::guest::generator::runGenerator(argc, argv, lanescope::opencl::generate);
}
