#include "core/debuginfo/location_parser.h"

#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

namespace lanescope::debuginfo {
namespace {

using namespace llvm::dwarf;

class Parser {
public:
    Parser(llvm::ArrayRef<std::uint8_t> bytes, llvm::DWARFUnit& unit)
        : m_data(bytes, true, sizeof(std::uint64_t)), m_unit(unit) {}

    LocationProgram parse() {
        while (m_cursor && !m_data.eof(m_cursor) &&
               (m_program.empty() || m_program.back().code != kUnreadable))
            m_program.push_back(step());
        if (llvm::errorToBool(m_cursor.takeError())) return {{kUnreadable}};
        return m_program;
    }

private:
    std::uint64_t number() { return m_data.getULEB128(m_cursor); }
    std::uint64_t signedNumber() { return m_data.getSLEB128(m_cursor); }

    LocationStep step() {
        std::uint8_t code = m_data.getU8(m_cursor);
        if (code == DW_OP_LLVM_user) {
            // They follow each other as their older codes do, but for one that was dropped.
            const std::uint64_t user = number();
            if (user < 2 || user > 10) return {kUnreadable};
            code = user == 10 ? kPieceEnd : static_cast<std::uint8_t>(kFormSpaceAddress + user - 2);
        }
        if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
            return {DW_OP_constu, std::uint64_t{code} - DW_OP_lit0};
        if (code >= DW_OP_reg0 && code <= DW_OP_reg31) return {DW_OP_regx, std::uint64_t{code} - DW_OP_reg0};
        if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
            return {DW_OP_bregx, std::uint64_t{code} - DW_OP_breg0, signedNumber()};
        if (code >= DW_OP_const1u && code <= DW_OP_const8s) {
            const unsigned size = 1U << (code - DW_OP_const1u) / 2;
            const std::uint64_t bits = m_data.getUnsigned(m_cursor, size);
            return {DW_OP_constu,
                    (code - DW_OP_const1u) % 2 == 0 ? bits : llvm::SignExtend64(bits, 8 * size)};
        }
        switch (code) {
        case DW_OP_addr: return {code, m_data.getU64(m_cursor)};
        case DW_OP_addrx: return indexedAddress();
        case DW_OP_convert: return conversion();
        case DW_OP_implicit_value: return implicitValue();
        case DW_OP_consts: return {DW_OP_constu, signedNumber()};
        case DW_OP_fbreg: return {code, signedNumber()};
        case DW_OP_deref_size: return {code, m_data.getU8(m_cursor)};
        case DW_OP_bregx: return {code, number(), signedNumber()};
        case DW_OP_constu:
        case DW_OP_plus_uconst:
        case DW_OP_regx:
        case DW_OP_piece:
        case kOffsetConstant: return {code, number()};
        default: return {hasNoOperands(code) ? code : kUnreadable};
        }
    }

    static bool hasNoOperands(std::uint8_t code) {
        return code == DW_OP_deref || (code >= DW_OP_dup && code <= DW_OP_xor && code != DW_OP_pick) ||
               (code >= DW_OP_eq && code <= DW_OP_ne) || code == DW_OP_stack_value ||
               (code >= kFormSpaceAddress && code <= kOffset) || code == kUndefined || code == kPieceEnd;
    }

    LocationStep indexedAddress() {
        const auto address = m_unit.getAddrOffsetSectionItem(static_cast<std::uint32_t>(number()));
        return address ? LocationStep{DW_OP_addr, address->Address} : LocationStep{kUnreadable};
    }

    LocationStep conversion() {
        const llvm::DWARFDie type = m_unit.getDIEForOffset(m_unit.getOffset() + number());
        if (!type) return {kUnreadable};
        return {DW_OP_convert, toUnsigned(type.find(DW_AT_byte_size), 8),
                toUnsigned(type.find(DW_AT_encoding), 0) == DW_ATE_signed ? 1U : 0U};
    }

    LocationStep implicitValue() {
        const std::uint64_t size = number();
        if (size > sizeof size || !llvm::isPowerOf2_64(size)) return {kUnreadable};
        m_program.push_back({DW_OP_constu, m_data.getUnsigned(m_cursor, size)});
        return {DW_OP_stack_value};
    }

    llvm::DataExtractor m_data;
    llvm::DataExtractor::Cursor m_cursor{0};
    llvm::DWARFUnit& m_unit;
    LocationProgram m_program;
};

}  // namespace

LocationProgram parseLocation(llvm::ArrayRef<std::uint8_t> bytes, llvm::DWARFUnit& unit) {
    return Parser(bytes, unit).parse();
}

}  // namespace lanescope::debuginfo
