#pragma once

#include <map>
#include <optional>

#include "core/debuginfo/variable.h"

namespace llvm {
class DWARFDie;
class DWARFUnit;
}  // namespace llvm

namespace lanescope::debuginfo {

/// It borrows the units, and remembers the types that it has read.
class VariableReader {
public:
    explicit VariableReader(std::vector<llvm::DWARFUnit*> units) : m_units(std::move(units)) {}

    /// `scope` is a function or an inlined copy of one, and `function` the function that holds its code.
    FrameVariables variablesAt(const llvm::DWARFDie& scope, const llvm::DWARFDie& function,
                               std::uint64_t address);
    /// A global variable or an enumerator. Namespaces on the left may be left out.
    std::optional<VariableInfo> findGlobal(const std::string& name);
    /// Null if there is none.
    TypePtr findType(const std::string& name);
    TypePtr typeAt(const llvm::DWARFDie& type);

private:
    void addBlock(const llvm::DWARFDie& block, std::uint64_t address, unsigned depth, FrameVariables& frame);
    VariableInfo describe(const llvm::DWARFDie& die, std::uint64_t address);
    std::vector<llvm::DWARFDie> entriesNamed(const std::string& name);

    std::vector<llvm::DWARFUnit*> m_units;
    std::map<std::uint64_t, TypePtr> m_types;
    /// By their own names: each unit and index.
    std::multimap<std::string, std::pair<llvm::DWARFUnit*, unsigned>> m_names;
};

}  // namespace lanescope::debuginfo
