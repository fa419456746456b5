#include "capture/guest/generator/output.h"

namespace {

using namespace lanescope::guest::generator;

void generate(const std::string& tablePath, const std::string& folder) {
    const Table table = readTable(tablePath);
    writeFile(folder + "/toy_functions.inc", [&](std::ostream& out) {
        writeDeclarations(out, table);
        writeTable(out, table, {.api = "Api::OpenCl"});
        for (const auto& [symbol, function] : table.functions) {
            out << "inline " << resultType(table, function) << ' ' << symbol << '('
                << declareParameters(table, function) << ") ";
            writeWrapperBody(out, table, symbol, "real::" + symbol);
        }
    });
}

}  // namespace

int main(int argc, char** argv) {
    return runGenerator(argc, argv, generate);
}
