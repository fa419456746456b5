// Writes the recorder's table from the toolkit's headers, preprocessed:
//
//     cuda_functions.h      the table, and the callback of each function in it
//     cuda_functions.cpp    the description of their parameters
//     cuda_transfers.inc    COPY(SYMBOL) or FILL(SYMBOL, ELEMENT_BYTES) for each of the driver's

#include <fstream>

#include "capture/cuda/generator/functions.h"
#include "capture/guest/generator/output.h"

namespace lanescope::cuda::generator {
namespace {

namespace shared = guest::generator;

/// CUDA_ERROR_NOT_READY and cudaErrorNotReady.
constexpr int kNotReady = 600;

void writeHeader(std::ostream& out, const Functions& functions) {
    out << "#pragma once\n#include \"capture/guest/function_table.h\"\nnamespace lanescope::cuda {\n"
        << "inline constexpr std::size_t kFunctionCount = " << functions.table.functions.size() << ";\n"
        << "extern const guest::FunctionTable kTable;\n"
        << "struct CallbackInfo { bool inDriver; std::uint16_t id; };\n"
        << "extern const CallbackInfo kCallbacks[kFunctionCount];\n}\n";
}

void writeSource(std::ostream& out, const Functions& functions) {
    out << "#include \"cuda_functions.h\"\nnamespace lanescope::cuda {\n";
    shared::writeTable(out, functions.table,
                       {.api = "Api::Cuda", .packing = shared::Packing::CStruct, .harmlessCode = kNotReady});
    out << "constinit const CallbackInfo kCallbacks[kFunctionCount] = {\n" << std::boolalpha;
    for (const auto& [symbol, callback] : functions.callbacks)
        out << '{' << callback.inDriver << ", " << callback.id << "},\n";
    out << "};\n}\n";
}

void writeTransfers(std::ostream& out, const Functions& functions) {
    for (const auto& [symbol, callback] : functions.callbacks) {
        if (!callback.hasArguments) continue;
        if (symbol.starts_with("cuMemcpy")) out << "COPY(" << symbol << ")\n";
        if (symbol.starts_with("cuMemset"))
            out << "FILL(" << symbol << ", " << std::stoi(symbol.substr(symbol.rfind('D') + 1)) / 8 << ")\n";
    }
}

void generate(const std::string& headers, const std::string& folder) {
    std::ifstream source(headers);
    const Functions functions = listFunctions(readDeclarations(source));
    shared::writeFile(folder + "/cuda_functions.h", [&](std::ostream& out) { writeHeader(out, functions); });
    shared::writeFile(folder + "/cuda_functions.cpp",
                      [&](std::ostream& out) { writeSource(out, functions); });
    shared::writeFile(folder + "/cuda_transfers.inc",
                      [&](std::ostream& out) { writeTransfers(out, functions); });
}

}  // namespace
}  // namespace lanescope::cuda::generator

int main(int argc, char** argv) {
    return lanescope::guest::generator::runGenerator(argc, argv, lanescope::cuda::generator::generate);
}
