#pragma once

// What a code object's DWARF and symbols say about its code.
//
// Addresses are those of the ELF file: subtract the load address from a device address first. A DebugInfo
// borrows the file's bytes. It reads them when first asked, and threads may share it. Missing or damaged
// DWARF is no error: it only gives fewer answers.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/codeobject/elf_file.h"
#include "core/debuginfo/source_location.h"
#include "core/debuginfo/variable.h"

namespace lanescope {

struct SourceFrame {
    /// As functionName() gives it. Empty if no function holds the address.
    std::string function;
    /// Absent without line tables, and for instructions that the compiler gave no line.
    std::optional<SourceLocation> location;
    /// It belongs to HIP's or the compiler's own headers or device libraries, not to the program.
    bool isRuntime = false;
};

/// Where the code of one source line lies.
struct LineAddresses {
    /// The line asked for or, if that has no code, the next one that has.
    SourceLocation location;
    /// For each function, or inlined copy of one, that has some: where its pieces start, in ascending order.
    std::vector<std::vector<std::uint64_t>> copies;
};

/// Whether `query` is the whole of `path` or its last parts.
bool namesFile(std::string_view query, std::string_view path);

class DebugInfo {
public:
    /// Throws Error if the symbols are damaged.
    explicit DebugInfo(const ElfFile& elf);
    ~DebugInfo();
    DebugInfo(const DebugInfo&) = delete;
    DebugInfo& operator=(const DebugInfo&) = delete;

    /// The files that have code. Empty without line tables.
    std::vector<std::string> sourceFiles() const;

    /// The function symbol that holds `address`, or null.
    const ElfSymbol* functionAt(std::uint64_t address) const;

    /// The function at `address`, then those that it is inlined into. Never empty.
    std::vector<SourceFrame> framesAt(std::uint64_t address) const;
    /// The one of framesAt() to show: the innermost that is the program's own, or else the outermost.
    SourceFrame frameAt(std::uint64_t address) const;
    /// The line to show for `address`. Code that the compiler gave none counts to the line that it leads up
    /// to or, at the start of a function, to that function's first line.
    std::optional<SourceLocation> nearestLine(std::uint64_t address) const;
    /// The program's own source line for a fault: that of `address` or of the code just before it, or else
    /// that of the innermost call that has one. `returnAddresses` are outermost first.
    std::optional<SourceLocation> blame(std::uint64_t address,
                                        const std::vector<std::uint64_t>& returnAddresses = {}) const;

    /// Whether `address` lies in a row that the compiler recommends stopping at.
    bool isStatement(std::uint64_t address) const;
    /// The first address past the prologue of the function that holds `address`, where that is known.
    std::uint64_t skipPrologue(std::uint64_t address) const;

    /// `file` is a whole path or its last parts.
    bool hasFile(std::string_view file) const;
    std::optional<LineAddresses> addressesOfLine(std::string_view file, std::uint32_t line) const;
    /// Where the body of each function that namesFunction() starts, inlined copies too.
    std::vector<std::uint64_t> addressesOfFunction(std::string_view name) const;

    /// The parameters of the function that starts at `address`, if DWARF describes that function.
    std::optional<std::vector<Parameter>> parameters(std::uint64_t address) const;
    /// Those of the device globals, by their symbols.
    std::map<std::string, TypePtr> variableTypes() const;

    /// Those of one of framesAt(), by its index. Null if DWARF does not describe that function. They last as
    /// long as this.
    const FrameVariables* variablesAt(std::uint64_t address, std::size_t frame) const;
    /// A global variable or an enumerator. Namespaces on the left may be left out, here and for a type.
    std::optional<VariableInfo> findGlobal(const std::string& name) const;
    TypePtr findType(const std::string& name) const;
    /// With all its members, which Type::element may lack. Null for void.
    TypePtr pointeeOf(const Type& pointer) const;

private:
    class Tables;
    std::unique_ptr<Tables> m_tables;
};

}  // namespace lanescope
