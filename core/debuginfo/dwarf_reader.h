#pragma once

// Turns DWARF into plain tables, so that the rest of this folder needs no LLVM. One thread at a time.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/codeobject/elf_file.h"
#include "core/debuginfo/variable.h"

namespace lanescope::debuginfo {

inline constexpr std::uint32_t kNone = ~0U;

/// It holds from its address up to that of the next row.
struct LineRow {
    std::uint64_t address = 0;
    std::uint32_t file = kNone;
    /// 0 for code that has no line.
    std::uint32_t line = 0;
    bool isStatement = false;
    bool endsPrologue = false;
    /// It only marks the end of the row before it.
    bool endsSequence = false;
};

/// A function, or an inlined copy of one.
struct Scope {
    /// Mangled where DWARF has that. It points into the file.
    std::string_view name;
    std::uint64_t entry = 0;
    /// Where it is defined.
    std::uint32_t file = kNone;
    std::uint32_t line = 0;
    /// For an inlined copy: the scope around it, which comes earlier in the table, and the call's place.
    std::uint32_t parent = kNone;
    std::uint32_t callFile = kNone;
    std::uint32_t callLine = 0;
    std::uint64_t dieOffset = 0;
};

struct CodeTables {
    std::vector<std::string> files;
    /// In order of address.
    std::vector<LineRow> rows;
    std::vector<Scope> scopes;
    /// The innermost scope from each address up to the next, or kNone.
    std::map<std::uint64_t, std::uint32_t> scopeFrom{{0, kNone}};
};

class DwarfReader {
public:
    explicit DwarfReader(const std::vector<ElfSection>& sections);
    ~DwarfReader();
    DwarfReader(const DwarfReader&) = delete;
    DwarfReader& operator=(const DwarfReader&) = delete;

    CodeTables readTables(const ElfFile& elf) const;
    /// The functions that have code, by their mangled names, which point into the file.
    std::map<std::string_view, std::uint64_t> readFunctionOffsets() const;
    std::vector<Parameter> readParameters(std::uint64_t dieOffset) const;
    /// Those of global variables, by their symbols.
    std::map<std::string, TypePtr> readVariableTypes() const;

    /// As VariableReader's, with offsets for entries.
    FrameVariables readVariables(std::uint64_t scope, std::uint64_t function, std::uint64_t address) const;
    std::optional<VariableInfo> findGlobal(const std::string& name) const;
    TypePtr findType(const std::string& name) const;
    TypePtr typeAt(std::uint64_t entry) const;

private:
    struct Llvm;
    std::unique_ptr<Llvm> m_llvm;
};

}  // namespace lanescope::debuginfo
