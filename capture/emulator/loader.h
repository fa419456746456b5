#pragma once

// Code objects in device memory, and the executables that hold them. The loader is thread-safe. An executable
// is built by one thread and only read once it is frozen, as HSA requires.

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "capture/emulator/agents.h"
#include "capture/emulator/memory.h"
#include "core/codeobject/elf_file.h"
#include "core/codeobject/image.h"

namespace lanescope::emulator {

class Executable;
class LoadedCode;

/// What an executable offers by name. Its address is its handle.
struct Symbol {
    const LoadedCode* code = nullptr;
    ElfSymbol elf;
};

/// One code object, mapped for as long as this lives. It keeps a copy of the file, to explain faults.
class LoadedCode {
public:
    /// Throws Error if the file is damaged or is for another GPU.
    LoadedCode(Memory& memory, const Executable& executable, const Agent& gpu, ByteView file,
               const SymbolResolver& resolve);
    LoadedCode(const LoadedCode&) = delete;
    LoadedCode& operator=(const LoadedCode&) = delete;

    const Executable& executable() const { return m_executable; }
    const Agent& gpu() const { return m_gpu; }
    const ElfFile& elf() const { return m_elf; }
    const std::map<std::string_view, Symbol>& symbols() const { return m_symbols; }
    std::uint64_t base() const { return m_image->address(); }
    std::uint64_t size() const { return m_size; }

private:
    /// Unmaps what it was given, also when loading fails half way.
    struct Mappings {
        Memory& memory;
        std::vector<std::uint64_t> addresses;
        ~Mappings();
    };

    const Executable& m_executable;
    const Agent& m_gpu;
    Bytes m_file;
    ElfFile m_elf;
    std::uint64_t m_size;
    std::shared_ptr<Backing> m_image;
    Mappings m_mappings;
    std::map<std::string_view, Symbol> m_symbols;
};

class Executable {
public:
    std::vector<std::shared_ptr<const LoadedCode>> code;
    /// Variables that the program defines for the code objects loaded afterwards.
    std::map<std::string, std::uint64_t, std::less<>> definitions;
    bool frozen = false;

    const Symbol* findSymbol(std::string_view name) const;
};

class Loader {
public:
    explicit Loader(Memory& memory) : m_memory(memory) {}

    Executable& createExecutable();
    bool destroyExecutable(std::uint64_t handle);
    /// Null for a handle that is not a live executable's.
    Executable* findExecutable(std::uint64_t handle) const;
    std::vector<const Executable*> executables() const;

    /// Throws Error.
    const LoadedCode& load(Executable& executable, const Agent& gpu, ByteView file);
    /// The code object that holds a device address, or null.
    std::shared_ptr<const LoadedCode> codeAt(std::uint64_t address) const;

private:
    Memory& m_memory;
    mutable std::mutex m_mutex;
    std::map<std::uint64_t, std::unique_ptr<Executable>> m_executables;
    std::map<std::uint64_t, std::shared_ptr<const LoadedCode>> m_codeByBase;
};

}  // namespace lanescope::emulator
