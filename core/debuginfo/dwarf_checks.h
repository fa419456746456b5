#pragma once

// LLVM trusts DWARF's forms, sizes and lengths, and crashes on some that cannot be. These checks come first.

namespace llvm {
class DWARFUnit;
}

namespace lanescope::debuginfo {

/// Whether every attribute of the unit has a known form and ends within the unit, and its strings
/// can be found.
bool hasSoundEntries(llvm::DWARFUnit& unit);

/// The same for the header of its line table. The unit's entries are sound.
bool hasSoundLineHeader(llvm::DWARFUnit& unit);

}  // namespace lanescope::debuginfo
