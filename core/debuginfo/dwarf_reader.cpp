#include "core/debuginfo/dwarf_reader.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <filesystem>

#include "core/debuginfo/dwarf_checks.h"
#include "core/debuginfo/dwarf_types.h"
#include "core/debuginfo/dwarf_variables.h"

namespace lanescope::debuginfo {
namespace {

namespace dwarf = llvm::dwarf;
using llvm::DWARFDie;

void ignore(llvm::Error error) {
    llvm::consumeError(std::move(error));
}

/// Only these are given to LLVM. With no object file and no index sections, it never opens another file.
constexpr std::string_view kSections[] = {
    ".debug_abbrev",   ".debug_addr", ".debug_info",        ".debug_line", ".debug_line_str", ".debug_ranges",
    ".debug_rnglists", ".debug_str",  ".debug_str_offsets", ".debug_loc",  ".debug_loclists",
};

std::vector<llvm::DWARFUnit*> readableUnits(llvm::DWARFContext& context) {
    // Any unit can refer to any other.
    for (const auto& unit : context.info_section_units()) {
        if (!hasSoundEntries(*unit)) return {};
    }
    std::vector<llvm::DWARFUnit*> units;
    for (const auto& unit : context.compile_units()) {
        if (llvm::Error error = unit->tryExtractDIEsIfNeeded(false)) {
            ignore(std::move(error));
        } else if (unit->getNumDIEs() != 0) {
            units.push_back(unit.get());
        }
    }
    return units;
}

class TableBuilder {
public:
    TableBuilder(const ElfFile& elf, llvm::DWARFContext& context) : m_elf(elf), m_context(context) {}

    CodeTables build() {
        for (llvm::DWARFUnit* unit : readableUnits(m_context)) {
            addRows(*unit);
            addScopes(*unit);
        }
        std::ranges::stable_sort(
            m_tables.rows, {}, [](const LineRow& row) { return std::pair(row.address, !row.endsSequence); });
        return std::move(m_tables);
    }

private:
    /// The linker leaves the records of discarded functions in place, at address 0 or -1.
    bool isCode(std::uint64_t address) const {
        return std::ranges::any_of(m_elf.segments(), [&](const ElfSegment& segment) {
            return segment.executable && address - segment.address < segment.memorySize;
        });
    }

    const llvm::DWARFDebugLine::LineTable* lineTable(llvm::DWARFUnit& unit) {
        const auto [known, isNew] = m_lineTables.try_emplace(&unit, nullptr);
        if (!isNew || !hasSoundLineHeader(unit)) return known->second;
        auto table = m_context.getLineTableForUnit(&unit, ignore);
        if (table) return known->second = *table;
        ignore(table.takeError());
        return nullptr;
    }

    std::uint32_t fileNumber(llvm::DWARFUnit& unit, std::uint64_t index) {
        const auto [known, isNew] = m_filesByIndex.try_emplace({&unit, index}, kNone);
        if (!isNew) return known->second;
        const auto* table = lineTable(unit);
        const char* folder = unit.getCompilationDir();
        std::string path;
        if (table != nullptr &&
            table->getFileNameByIndex(index, folder != nullptr ? folder : "",
                                      llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, path)) {
            path = std::filesystem::path(path).lexically_normal();
            const auto [named, isNewPath] = m_filesByPath.try_emplace(path, m_tables.files.size());
            if (isNewPath) m_tables.files.push_back(path);
            known->second = named->second;
        }
        return known->second;
    }

    std::uint32_t fileNumber(const std::optional<llvm::DWARFFormValue>& value) {
        const auto index = dwarf::toUnsigned(value);
        if (!index || value->getUnit() == nullptr) return kNone;
        return fileNumber(*const_cast<llvm::DWARFUnit*>(value->getUnit()), *index);
    }

    void addRows(llvm::DWARFUnit& unit) {
        const auto* table = lineTable(unit);
        if (table == nullptr || std::exchange(m_tablesRead[table], true)) return;
        for (const auto& sequence : table->Sequences) {
            if (!isCode(sequence.LowPC)) continue;
            for (unsigned i = sequence.FirstRowIndex; i < sequence.LastRowIndex; ++i) {
                const auto& row = table->Rows[i];
                const std::uint32_t file = fileNumber(unit, row.File);
                m_tables.rows.push_back({row.Address.Address, file, file == kNone ? 0 : row.Line,
                                         row.IsStmt != 0, row.PrologueEnd != 0, row.EndSequence != 0});
            }
        }
    }

    void addScopes(llvm::DWARFUnit& unit) {
        // For each entry, the scope that it lies in. An entry comes after its parent.
        std::vector<std::uint32_t> enclosing(unit.getNumDIEs(), kNone);
        for (unsigned i = 0; i < unit.getNumDIEs(); ++i) {
            const DWARFDie die = unit.getDIEAtIndex(i);
            if (const auto parent = die.getDebugInfoEntry()->getParentIdx())
                enclosing[i] = enclosing[*parent];
            if (die.getTag() == dwarf::DW_TAG_subprogram) enclosing[i] = addScope(die, kNone);
            if (die.getTag() == dwarf::DW_TAG_inlined_subroutine && enclosing[i] != kNone) {
                enclosing[i] = addScope(die, enclosing[i]);
            }
        }
    }

    std::uint32_t addScope(const DWARFDie& die, std::uint32_t parent) {
        auto ranges = die.getAddressRanges();
        if (!ranges) {
            ignore(ranges.takeError());
            return parent;
        }
        std::erase_if(*ranges,
                      [&](const auto& range) { return range.LowPC >= range.HighPC || !isCode(range.LowPC); });
        if (ranges->empty()) return parent;

        const char* name = die.getSubroutineName(llvm::DINameKind::LinkageName);
        const auto number = static_cast<std::uint32_t>(m_tables.scopes.size());
        m_tables.scopes.push_back({
            .name = name != nullptr ? name : "",
            .entry = std::ranges::min(*ranges, {}, &llvm::DWARFAddressRange::LowPC).LowPC,
            .file = fileNumber(die.findRecursively({dwarf::DW_AT_decl_file})),
            .line = static_cast<std::uint32_t>(die.getDeclLine()),
            .parent = parent,
            .callFile = fileNumber(die.find(dwarf::DW_AT_call_file)),
            .callLine = static_cast<std::uint32_t>(dwarf::toUnsigned(die.find(dwarf::DW_AT_call_line), 0)),
            .dieOffset = die.getOffset(),
        });
        for (const llvm::DWARFAddressRange& range : *ranges) cover(range.LowPC, range.HighPC, number);
        return number;
    }

    void cover(std::uint64_t begin, std::uint64_t end, std::uint32_t scope) {
        auto& scopeFrom = m_tables.scopeFrom;
        const std::uint32_t following = std::prev(scopeFrom.upper_bound(end))->second;
        scopeFrom.erase(scopeFrom.lower_bound(begin), scopeFrom.upper_bound(end));
        scopeFrom[begin] = scope;
        scopeFrom[end] = following;
    }

    const ElfFile& m_elf;
    llvm::DWARFContext& m_context;
    CodeTables m_tables;
    std::map<std::pair<const llvm::DWARFUnit*, std::uint64_t>, std::uint32_t> m_filesByIndex;
    std::map<std::string, std::uint32_t> m_filesByPath;
    std::map<const llvm::DWARFUnit*, const llvm::DWARFDebugLine::LineTable*> m_lineTables;
    std::map<const llvm::DWARFDebugLine::LineTable*, bool> m_tablesRead;
};

}  // namespace

struct DwarfReader::Llvm {
    llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> sections;
    std::unique_ptr<llvm::DWARFContext> context;
    std::optional<VariableReader> variableReader;

    VariableReader& variables() {
        return variableReader ? *variableReader : variableReader.emplace(readableUnits(*context));
    }
};

DwarfReader::DwarfReader(const std::vector<ElfSection>& sections) : m_llvm(std::make_unique<Llvm>()) {
    for (const ElfSection& section : sections) {
        if (std::ranges::find(kSections, section.name) == std::end(kSections)) continue;
        const llvm::StringRef data(reinterpret_cast<const char*>(section.contents.data()),
                                   section.contents.size());
        m_llvm->sections[section.name.substr(1)] = llvm::MemoryBuffer::getMemBuffer(data, "", false);
    }
    m_llvm->context =
        llvm::DWARFContext::create(m_llvm->sections, sizeof(std::uint64_t), true, ignore, ignore);
}

DwarfReader::~DwarfReader() = default;

CodeTables DwarfReader::readTables(const ElfFile& elf) const {
    return TableBuilder(elf, *m_llvm->context).build();
}

std::map<std::string_view, std::uint64_t> DwarfReader::readFunctionOffsets() const {
    std::map<std::string_view, std::uint64_t> offsets;
    for (llvm::DWARFUnit* unit : readableUnits(*m_llvm->context)) {
        for (unsigned i = 0; i < unit->getNumDIEs(); ++i) {
            const DWARFDie die = unit->getDIEAtIndex(i);
            if (die.getTag() != dwarf::DW_TAG_subprogram || !die.find(dwarf::DW_AT_low_pc)) continue;
            const char* name = die.getSubroutineName(llvm::DINameKind::LinkageName);
            if (name != nullptr) offsets.emplace(name, die.getOffset());
        }
    }
    return offsets;
}

std::map<std::string, TypePtr> DwarfReader::readVariableTypes() const {
    std::map<std::string, TypePtr> types;
    for (llvm::DWARFUnit* unit : readableUnits(*m_llvm->context)) {
        for (unsigned i = 0; i < unit->getNumDIEs(); ++i) {
            const DWARFDie die = unit->getDIEAtIndex(i);
            if (die.getTag() != dwarf::DW_TAG_variable || !die.find(dwarf::DW_AT_location)) continue;
            const dwarf::Tag scope = die.getParent().getTag();
            if (scope != dwarf::DW_TAG_compile_unit && scope != dwarf::DW_TAG_namespace) continue;
            if (const char* name = die.getName(llvm::DINameKind::LinkageName)) types[name] = readTypeOf(die);
        }
    }
    return types;
}

std::vector<Parameter> DwarfReader::readParameters(std::uint64_t dieOffset) const {
    return debuginfo::readParameters(m_llvm->context->getDIEForOffset(dieOffset));
}

FrameVariables DwarfReader::readVariables(std::uint64_t scope, std::uint64_t function,
                                          std::uint64_t address) const {
    return m_llvm->variables().variablesAt(m_llvm->context->getDIEForOffset(scope),
                                           m_llvm->context->getDIEForOffset(function), address);
}

std::optional<VariableInfo> DwarfReader::findGlobal(const std::string& name) const {
    return m_llvm->variables().findGlobal(name);
}

TypePtr DwarfReader::findType(const std::string& name) const {
    return m_llvm->variables().findType(name);
}

TypePtr DwarfReader::typeAt(std::uint64_t entry) const {
    return m_llvm->variables().typeAt(m_llvm->context->getDIEForOffset(entry));
}

}  // namespace lanescope::debuginfo
