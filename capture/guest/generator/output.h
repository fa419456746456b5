#pragma once

// The pieces from which an API's generator writes its files. They go inside the API's namespace, in which
// Call, Handle and the table's classes and hooks must be known.

#include <functional>
#include <ostream>

#include "capture/guest/generator/table.h"

namespace lanescope::guest::generator {

/// How a call's arguments lie in the block that Call::begin is given.
enum class Packing {
    /// Each is padded to 8 bytes, as forward() does.
    Words,
    CStruct,
};

/// The members of FunctionTable that the file does not give.
struct TableOptions {
    /// An expression of the type Api.
    std::string api;
    Packing packing = Packing::Words;
    int harmlessCode = 0;
    std::string prepare = "nullptr";
    std::size_t maxArrayBytes = 256;
    bool describesBuffers = false;
};

std::string resultType(const Table& table, const Function& function);
std::string declareParameters(const Table& table, const Function& function);
std::string passParameters(const Function& function);

/// For a header: `enum class Function`, kFunctionCount, and the declaration of kTable.
void writeDeclarations(std::ostream& out, const Table& table);

/// Defines kTable.
void writeTable(std::ostream& out, const Table& table, const TableOptions& options);

/// A wrapper's body, with its braces. `target` gives the runtime's function, unless the table says `through`.
void writeWrapperBody(std::ostream& out, const Table& table, const std::string& symbol,
                      const std::string& target);

void writeFile(const std::string& path, const std::function<void(std::ostream&)>& write);

/// The whole of a generator's main(), which is given a table's path and a folder.
int runGenerator(int argc, char** argv,
                 void (*generate)(const std::string& table, const std::string& folder));

}  // namespace lanescope::guest::generator
