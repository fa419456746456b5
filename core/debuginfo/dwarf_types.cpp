#include "core/debuginfo/dwarf_types.h"

#include <llvm/DebugInfo/DWARF/DWARFDie.h>
#include <llvm/DebugInfo/DWARF/DWARFFormValue.h>
#include <llvm/Support/LEB128.h>

#include <llvm/DebugInfo/DWARF/DWARFUnit.h>
#include <algorithm>
#include <map>

#include "core/debuginfo/known_types.h"
#include "core/debuginfo/names.h"

namespace lanescope::debuginfo {
namespace {

using namespace llvm::dwarf;
using llvm::DWARFDie;
using Kind = Type::Kind;

constexpr unsigned kMaxDepth = 64;
/// The entries that one function's parameters may visit. A damaged file can make their graph any shape.
constexpr unsigned kMaxVisits = 100'000;

/// nvcc gives enumerations, their constants and lambdas their mangled names.
std::string readableName(const DWARFDie& die) {
    return demangle(nameOf(die));
}

std::uint64_t numberOf(const DWARFDie& die, Attribute attribute) {
    const auto value = die.find(attribute);
    return value ? value->getRawUValue() : 0;
}

/// DWARF 2, which nvcc writes, has an expression here.
std::uint64_t offsetOf(const DWARFDie& member) {
    const auto location = member.find(DW_AT_data_member_location);
    if (!location) return 0;
    const auto expression = location->getAsBlock();
    if (!expression) return location->getRawUValue();
    if (expression->empty() || expression->front() != DW_OP_plus_uconst) return 0;
    return llvm::decodeULEB128(expression->begin() + 1, nullptr, expression->end());
}

std::vector<std::uint64_t> extentsOf(const DWARFDie& array) {
    std::vector<std::uint64_t> extents;
    for (const DWARFDie& range : childrenOf(array, DW_TAG_subrange_type)) {
        const auto last = toUnsigned(range.find(DW_AT_upper_bound));
        extents.push_back(last ? *last + 1 : toUnsigned(range.find(DW_AT_count), 0));
        if (extents.size() == kMaxDepth) break;
    }
    return extents;
}

Kind kindOfEncoding(std::uint64_t encoding) {
    switch (encoding) {
    case DW_ATE_boolean: return Kind::Bool;
    case DW_ATE_float: return Kind::Float;
    case DW_ATE_signed:
    case DW_ATE_signed_char: return Kind::Signed;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF: return Kind::Unsigned;
    default: return Kind::Opaque;
    }
}

class TypeReader {
public:
    explicit TypeReader(bool readsPointees = false) : m_readsPointees(readsPointees) {}

    TypePtr read(const DWARFDie& die, unsigned depth = 0) {
        if (!die || !mayVisit(depth)) return makeType(Kind::Opaque, {}, 0);
        if (const auto known = m_types.find(die.getOffset()); known != m_types.end()) return known->second;
        TypePtr type = convert(die, depth + 1);
        m_types[die.getOffset()] = type;
        return type;
    }

private:
    bool mayVisit(unsigned depth) { return depth < kMaxDepth && ++m_visits < kMaxVisits; }

    TypePtr convert(const DWARFDie& die, unsigned depth) {
        const std::uint64_t size = numberOf(die, DW_AT_byte_size);
        switch (die.getTag()) {
        case DW_TAG_const_type:
        case DW_TAG_volatile_type:
        case DW_TAG_restrict_type:
        case DW_TAG_atomic_type: return read(typeOf(die), depth);
        case DW_TAG_typedef: return renamed(*read(typeOf(die), depth), qualifiedName(die));
        case DW_TAG_pointer_type:
        case DW_TAG_reference_type:
        case DW_TAG_rvalue_reference_type:
        case DW_TAG_unspecified_type: return convertPointer(die, depth);
        case DW_TAG_base_type:
            if (TypePtr known = findKnownType(nameOf(die)); known && known->size == size) return known;
            return makeType(kindOfEncoding(numberOf(die, DW_AT_encoding)), nameOf(die), size);
        case DW_TAG_enumeration_type: return convertEnumeration(die, depth);
        case DW_TAG_array_type: return convertArray(die, depth);
        case DW_TAG_structure_type:
        case DW_TAG_class_type:
        case DW_TAG_union_type: return convertRecord(die, depth);
        default: return makeType(Kind::Opaque, nameOf(die), size);
        }
    }

    TypePtr convertPointer(const DWARFDie& die, unsigned depth) {
        const DWARFDie target = typeOf(die);
        // nvcc, which writes DWARF 2, numbers its spaces otherwise.
        const Type::Space space = die.getDwarfUnit()->getVersion() > 2
                                      ? spaceNumbered(numberOf(die, DW_AT_address_class))
                                      : Type::Space::Flat;
        const std::uint64_t size = numberOf(die, DW_AT_byte_size);
        Type type{Kind::Pointer,
                  spell(die, depth),
                  size != 0                    ? size
                  : space == Type::Space::Flat ? 8
                                               : 4,
                  {},
                  readPointee(target, depth)};
        type.space = space;
        type.targetEntry = target ? target.getOffset() : 0;
        return std::make_shared<const Type>(std::move(type));
    }

    /// Records are followed through one pointer, by a reader of their own, since a record can point at
    /// itself.
    TypePtr readPointee(const DWARFDie& die, unsigned depth) {
        if (!m_readsPointees) {
            if (!m_pointees) m_pointees = std::make_unique<TypeReader>(true);
            return m_pointees->read(die, depth);
        }
        DWARFDie bare = die;
        for (unsigned i = depth; bare && bare.getTag() != DW_TAG_base_type && mayVisit(i); ++i)
            bare = typeOf(bare);
        const bool isLibrarys = die && findKnownType(qualifiedName(die));
        return bare || isLibrarys ? read(die, depth) : nullptr;
    }

    TypePtr convertEnumeration(const DWARFDie& die, unsigned depth) {
        const bool isUnsigned = read(typeOf(die), depth)->kind == Kind::Unsigned;
        Type type{isUnsigned ? Kind::Unsigned : Kind::Signed, qualifiedName(die),
                  numberOf(die, DW_AT_byte_size)};
        for (const DWARFDie& enumerator : childrenOf(die, DW_TAG_enumerator)) {
            if (!mayVisit(depth)) break;
            std::string name = readableName(enumerator);
            name.erase(0, name.rfind(':') + 1);
            type.enumerators.push_back({std::move(name), numberOf(enumerator, DW_AT_const_value)});
        }
        return std::make_shared<const Type>(std::move(type));
    }

    TypePtr convertArray(const DWARFDie& die, unsigned depth) {
        TypePtr type = read(typeOf(die), depth);
        const std::string elementName = type->name;
        std::vector<std::uint64_t> extents = extentsOf(die);
        std::ranges::reverse(extents);
        std::string suffix;
        for (const std::uint64_t extent : extents) {
            suffix.insert(0, '[' + std::to_string(extent) + ']');
            type = makeArray(elementName + suffix, type, extent);
        }
        return type;
    }

    TypePtr convertLibraryRecord(const DWARFDie& die, const std::string& name, unsigned depth) {
        const bool isVector = name.starts_with("HIP_vector_type<");
        if (!isVector && !name.starts_with("std::array<")) return findKnownType(name);
        const auto types = childrenOf(die, DW_TAG_template_type_parameter);
        const auto values = childrenOf(die, DW_TAG_template_value_parameter);
        if (types.size() != 1 || values.size() != 1) return nullptr;
        const TypePtr element = read(typeOf(types[0]), depth);
        const std::uint64_t count = numberOf(values[0], DW_AT_const_value);
        return isVector ? makeHipVector(element, count) : makeArray(name, element, count);
    }

    TypePtr convertRecord(const DWARFDie& die, unsigned depth) {
        Type type{die.getTag() == DW_TAG_union_type ? Kind::Union : Kind::Struct, qualifiedName(die),
                  numberOf(die, DW_AT_byte_size)};
        // Clang leaves out the definition of a class whose constructors are emitted elsewhere.
        const bool declaredOnly = die.find(DW_AT_declaration).has_value();
        TypePtr known = convertLibraryRecord(die, type.name, depth);
        if (known && (declaredOnly || known->size <= type.size)) return known;
        if (declaredOnly) return makeType(Kind::Opaque, type.name, type.size);

        for (const Tag tag : {DW_TAG_inheritance, DW_TAG_member}) {
            for (const DWARFDie& child : childrenOf(die, tag)) {
                const bool isStatic = child.find(DW_AT_declaration).has_value();
                const bool isVirtualBase = child.find(DW_AT_virtuality).has_value();
                if (isStatic || isVirtualBase || !mayVisit(depth)) continue;
                type.members.push_back(convertMember(child, depth));
            }
        }
        return std::make_shared<const Type>(std::move(type));
    }

    Type::Member convertMember(const DWARFDie& die, unsigned depth) {
        Type::Member member{
            nameOf(die), read(typeOf(die), depth), offsetOf(die) * 8 + numberOf(die, DW_AT_data_bit_offset),
            static_cast<std::uint32_t>(numberOf(die, DW_AT_bit_size)), die.getTag() == DW_TAG_inheritance};
        // nvcc makes a member of each base class.
        if (member.name.starts_with("__b_")) {
            member.name.clear();
            member.isBase = true;
        }
        // The older form counts from the most significant bit of the field's storage.
        if (die.find(DW_AT_bit_offset)) {
            member.bitOffset +=
                numberOf(die, DW_AT_byte_size) * 8 - numberOf(die, DW_AT_bit_offset) - member.bitSize;
        }
        return member;
    }

    /// `declarator` is what stands to the right of the type's name so far, such as "*" or "(*)[4]".
    std::string spell(const DWARFDie& die, unsigned depth, const std::string& declarator = {}) {
        if (!die) return "void" + declarator;
        if (!mayVisit(depth++)) return "?";
        const DWARFDie inner = typeOf(die);
        const std::string grouped = declarator.empty() ? "" : " (" + declarator + ")";
        switch (die.getTag()) {
        case DW_TAG_pointer_type: return spell(inner, depth, '*' + declarator);
        case DW_TAG_reference_type: return spell(inner, depth, '&' + declarator);
        case DW_TAG_rvalue_reference_type: return spell(inner, depth, "&&" + declarator);
        case DW_TAG_restrict_type:
        case DW_TAG_atomic_type: return spell(inner, depth, declarator);
        case DW_TAG_const_type:
        case DW_TAG_volatile_type: {
            const std::string word = die.getTag() == DW_TAG_const_type ? "const" : "volatile";
            if (inner && inner.getTag() == DW_TAG_pointer_type)
                return spell(inner, depth, ' ' + word + declarator);
            return word + ' ' + spell(inner, depth, declarator);
        }
        case DW_TAG_array_type: {
            std::string suffix = grouped;
            for (const std::uint64_t extent : extentsOf(die)) suffix += '[' + std::to_string(extent) + ']';
            return spell(inner, depth, suffix);
        }
        case DW_TAG_subroutine_type: {
            std::string list;
            for (const DWARFDie& parameter : childrenOf(die, DW_TAG_formal_parameter)) {
                list += (list.empty() ? "" : ", ") + spell(typeOf(parameter), depth);
            }
            return spell(inner, depth, grouped + '(' + list + ')');
        }
        default: return qualifiedName(die) + declarator;
        }
    }

    bool m_readsPointees;
    std::unique_ptr<TypeReader> m_pointees;
    std::map<std::uint64_t, TypePtr> m_types;
    unsigned m_visits = 0;
};

}  // namespace

DWARFDie typeOf(const DWARFDie& die) {
    const auto reference = die.findRecursively({DW_AT_type});
    return reference ? die.getAttributeValueAsReferencedDie(*reference) : DWARFDie();
}

std::string nameOf(const DWARFDie& die) {
    return toString(die.findRecursively({DW_AT_name}), "");
}

std::vector<DWARFDie> childrenOf(const DWARFDie& die, Tag tag) {
    std::vector<DWARFDie> children;
    for (DWARFDie child = die.getFirstChild(); child && !child.isNULL(); child = child.getSibling()) {
        if (child.getTag() == tag) children.push_back(child);
    }
    return children;
}

std::string qualifiedName(const DWARFDie& die) {
    std::string name = readableName(die);
    if (name.empty()) {
        if (die.getTag() == DW_TAG_union_type) return "union {...}";
        return die.getTag() == DW_TAG_enumeration_type ? "enum {...}" : "struct {...}";
    }
    DWARFDie scope = die.getParent();
    for (unsigned depth = 0; scope && depth < kMaxDepth; scope = scope.getParent(), ++depth) {
        if (isUnitType(scope.getTag()) || scope.getTag() == DW_TAG_subprogram) break;
        const std::string outer = nameOf(scope);
        // Inline namespaces, such as std::__cxx11, are not part of what people write.
        if (!outer.empty() && !scope.find(DW_AT_export_symbols)) name.insert(0, outer + "::");
    }
    return name;
}

TypePtr readType(const DWARFDie& type) {
    return TypeReader().read(type);
}

TypePtr readTypeOf(const DWARFDie& variable) {
    return TypeReader().read(typeOf(variable));
}

std::vector<Parameter> readParameters(const DWARFDie& function) {
    if (!function) return {};
    // An out-of-line copy of an inlined function lists only the parameters that survived.
    const DWARFDie origin = function.getAttributeValueAsReferencedDie(DW_AT_abstract_origin);
    TypeReader reader;
    std::vector<Parameter> parameters;
    for (const DWARFDie& parameter : childrenOf(origin ? origin : function, DW_TAG_formal_parameter)) {
        parameters.push_back({nameOf(parameter), reader.read(typeOf(parameter))});
    }
    return parameters;
}

}  // namespace lanescope::debuginfo
