#include "core/debuginfo/dwarf_variables.h"

#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

#include <algorithm>

#include "core/debuginfo/dwarf_types.h"
#include "core/debuginfo/location_parser.h"

namespace lanescope::debuginfo {
namespace {

using namespace llvm::dwarf;
using llvm::DWARFDie;

constexpr unsigned kDeepestBlock = 256;

LocationProgram programAt(const DWARFDie& die, Attribute attribute, std::uint64_t address) {
    if (const auto constant = die.find(DW_AT_const_value); constant && !constant->getAsBlock())
        return {{DW_OP_constu, constant->getRawUValue()}, {DW_OP_stack_value}};
    if (!die.find(attribute)) return {};
    auto locations = die.getLocations(attribute);
    if (!locations) {
        llvm::consumeError(locations.takeError());
        return {};
    }
    for (const llvm::DWARFLocationExpression& it : *locations) {
        if (!it.Range || (it.Range->LowPC <= address && address < it.Range->HighPC))
            return parseLocation(it.Expr, *die.getDwarfUnit());
    }
    return {};
}

DWARFDie originOf(const DWARFDie& die) {
    return die.getAttributeValueAsReferencedDie(DW_AT_abstract_origin);
}

/// Its own variables or parameters, and in their places those of its origin that this copy has lost.
std::vector<DWARFDie> membersOf(const DWARFDie& block, Tag tag) {
    const DWARFDie origin = originOf(block);
    std::vector<DWARFDie> members = origin ? childrenOf(origin, tag) : std::vector<DWARFDie>();
    for (const DWARFDie& child : childrenOf(block, tag)) {
        const auto place = std::ranges::find(members, originOf(child));
        (place != members.end() ? *place : members.emplace_back()) = child;
    }
    return members;
}

bool isInFunction(DWARFDie die) {
    while (die && die.getTag() != DW_TAG_subprogram) die = die.getParent();
    return die.isValid();
}

}  // namespace

TypePtr VariableReader::typeAt(const DWARFDie& type) {
    if (!type) return readType(type);
    TypePtr& known = m_types[type.getOffset()];
    if (!known) known = readType(type);
    return known;
}

VariableInfo VariableReader::describe(const DWARFDie& die, std::uint64_t address) {
    VariableInfo variable{nameOf(die), typeAt(typeOf(die)), programAt(die, DW_AT_location, address),
                          die.getTag() == DW_TAG_formal_parameter};
    // A static variable has one place for all copies of its function.
    if (const DWARFDie origin = originOf(die); origin && variable.location.empty())
        variable.location = programAt(origin, DW_AT_location, address);
    return variable;
}

void VariableReader::addBlock(const DWARFDie& block, std::uint64_t address, unsigned depth,
                              FrameVariables& frame) {
    for (const DWARFDie& inner : childrenOf(block, DW_TAG_lexical_block)) {
        if (depth < kDeepestBlock && inner.addressRangeContainsAddress(address))
            addBlock(inner, address, depth + 1, frame);
    }
    for (const Tag tag : {DW_TAG_variable, DW_TAG_formal_parameter}) {
        for (const DWARFDie& member : membersOf(block, tag))
            frame.variables.push_back(describe(member, address));
    }
}

FrameVariables VariableReader::variablesAt(const DWARFDie& scope, const DWARFDie& function,
                                           std::uint64_t address) {
    if (!scope || !function) return {};
    FrameVariables frame{.frameBase = programAt(function, DW_AT_frame_base, address)};
    if (const DWARFDie result = typeOf(scope)) frame.result = typeAt(result);
    addBlock(scope, address, 0, frame);
    return frame;
}

std::vector<DWARFDie> VariableReader::entriesNamed(const std::string& name) {
    for (llvm::DWARFUnit* unit : m_names.empty() ? m_units : std::vector<llvm::DWARFUnit*>()) {
        for (unsigned i = 0; i < unit->getNumDIEs(); ++i) {
            const DWARFDie die = unit->getDIEAtIndex(i);
            const Tag tag = die.getTag();
            if (isType(tag) || tag == DW_TAG_typedef || tag == DW_TAG_enumerator ||
                (tag == DW_TAG_variable && !isInFunction(die)))
                m_names.emplace(nameOf(die), std::pair(unit, i));
        }
    }
    std::vector<DWARFDie> found;
    const auto [first, end] = m_names.equal_range(name.substr(name.rfind(':') + 1));
    for (auto it = first; it != end; ++it) {
        const DWARFDie die = it->second.first->getDIEAtIndex(it->second.second);
        if (("::" + qualifiedName(die)).ends_with("::" + name)) found.push_back(die);
    }
    return found;
}

std::optional<VariableInfo> VariableReader::findGlobal(const std::string& name) {
    std::optional<VariableInfo> best;
    for (const DWARFDie& die : entriesNamed(name)) {
        if (die.getTag() == DW_TAG_enumerator)
            return VariableInfo{name, typeAt(die.getParent()), programAt(die, DW_AT_location, 0)};
        if (die.getTag() == DW_TAG_variable && (!best || best->location.empty())) best = describe(die, 0);
    }
    return best;
}

TypePtr VariableReader::findType(const std::string& name) {
    for (const DWARFDie& die : entriesNamed(name)) {
        if (die.getTag() != DW_TAG_enumerator && die.getTag() != DW_TAG_variable &&
            !die.find(DW_AT_declaration))
            return typeAt(die);
    }
    return nullptr;
}

}  // namespace lanescope::debuginfo
