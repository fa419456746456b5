#include "core/debuginfo/dwarf_checks.h"

#include <llvm/DebugInfo/DWARF/DWARFAbbreviationDeclaration.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugAbbrev.h>
#include <llvm/DebugInfo/DWARF/DWARFFormValue.h>
#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

#include <algorithm>
#include <vector>

namespace lanescope::debuginfo {
namespace {

namespace dwarf = llvm::dwarf;

constexpr std::uint8_t kAddressSize = 8;

/// `offset` lies within `data` before and, if this gives true, after.
bool skip(dwarf::Form form, const llvm::DataExtractor& data, std::uint64_t& offset,
          dwarf::FormParams parameters) {
    const std::uint64_t start = offset;
    return llvm::DWARFFormValue::skipValue(form, data, &offset, parameters) && offset >= start &&
           offset <= data.size();
}

/// Skips a line table's list of folders or of files.
bool skipList(const llvm::DataExtractor& data, std::uint64_t& offset, dwarf::FormParams parameters) {
    if (!data.isValidOffset(offset)) return false;
    std::vector<dwarf::Form> forms(data.getU8(&offset));
    for (dwarf::Form& form : forms) {
        data.getULEB128(&offset);
        form = static_cast<dwarf::Form>(data.getULEB128(&offset));
    }
    for (std::uint64_t left = data.getULEB128(&offset); left > 0; --left) {
        const std::uint64_t start = offset;
        for (const dwarf::Form form : forms) {
            if (!skip(form, data, offset, parameters)) return false;
        }
        if (offset == start) return false;
    }
    return true;
}

}  // namespace

bool hasSoundEntries(llvm::DWARFUnit& unit) {
    const auto* abbreviations = unit.getAbbreviations();
    if (abbreviations == nullptr || unit.getAddressByteSize() != kAddressSize) return false;
    const llvm::DataExtractor data(unit.getInfoSection().Data.take_front(unit.getNextUnitOffset()), true,
                                   kAddressSize);
    for (std::uint64_t offset = unit.getOffset() + unit.getHeaderSize(); offset < data.size();) {
        const std::uint64_t start = offset;
        const std::uint64_t code = data.getULEB128(&offset);
        if (offset == start) return false;
        if (code == 0) continue;
        const auto* abbreviation = abbreviations->getAbbreviationDeclaration(code);
        if (abbreviation == nullptr) return false;
        for (const auto& attribute : abbreviation->attributes()) {
            if (!skip(attribute.Form, data, offset, unit.getFormParams())) return false;
        }
    }
    // If these are wrong, LLVM stops setting the unit up, and later uses what it left null.
    const bool namesOffsets = unit.getUnitDIE().find(dwarf::DW_AT_str_offsets_base).has_value();
    return !namesOffsets || unit.getStringOffsetsTableContribution().has_value();
}

bool hasSoundLineHeader(llvm::DWARFUnit& unit) {
    const auto start = dwarf::toSectionOffset(unit.getUnitDIE().find(dwarf::DW_AT_stmt_list));
    if (!start) return false;
    const llvm::DataExtractor data(unit.getLineSection().Data, true, kAddressSize);
    std::uint64_t offset = *start;
    const bool isLong = data.getU32(&offset) == dwarf::DW_LENGTH_DWARF64;
    offset += isLong ? 8 : 0;
    const std::uint16_t version = data.getU16(&offset);
    // Older headers have neither sizes nor forms.
    if (version < 5) return true;
    const dwarf::FormParams parameters{version, data.getU8(&offset),
                                       isLong ? dwarf::DWARF64 : dwarf::DWARF32};
    // Past the selector's size, the header's length and five settings, and then the opcodes' lengths.
    offset += 1 + parameters.getDwarfOffsetByteSize() + 5;
    const std::uint8_t opcodeBase = data.getU8(&offset);
    offset += std::max(opcodeBase - 1, 0);
    return parameters.AddrSize == kAddressSize && skipList(data, offset, parameters) &&
           skipList(data, offset, parameters);
}

}  // namespace lanescope::debuginfo
