#pragma once

// The program and the libraries that the dynamic loader has mapped.

#include <cstdint>
#include <string>
#include <vector>

namespace lanescope::guest {

struct LoadedModule {
    /// As it was loaded; empty for the program.
    std::string name;
    /// Added to the addresses of its ELF file.
    std::uintptr_t bias = 0;
    std::uintptr_t begin = UINTPTR_MAX;
    std::uintptr_t end = 0;

    bool contains(std::uintptr_t address) const { return address >= begin && address < end; }
    /// Absolute and without links, if the file can be found.
    std::string realPath() const;
};

std::vector<LoadedModule> loadedModules();

struct ModuleChanges {
    std::uint64_t loads = 0;
    std::uint64_t unloads = 0;
};

/// Counts so far. It is cheap.
ModuleChanges moduleChanges();

}  // namespace lanescope::guest
