#pragma once

#include <llvm/BinaryFormat/Dwarf.h>

#include <vector>

#include "core/debuginfo/type.h"

namespace llvm {
class DWARFDie;
}

namespace lanescope::debuginfo {

/// The parameters of a DW_TAG_subprogram. What is damaged, or nested without end, is Opaque.
std::vector<Parameter> readParameters(const llvm::DWARFDie& function);

TypePtr readType(const llvm::DWARFDie& type);
TypePtr readTypeOf(const llvm::DWARFDie& variable);

/// These two also look in the entry's origin.
llvm::DWARFDie typeOf(const llvm::DWARFDie& die);
std::string nameOf(const llvm::DWARFDie& die);
/// With the namespaces and classes around it.
std::string qualifiedName(const llvm::DWARFDie& die);
std::vector<llvm::DWARFDie> childrenOf(const llvm::DWARFDie& die, llvm::dwarf::Tag tag);

}  // namespace lanescope::debuginfo
