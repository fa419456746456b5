#pragma once

// The parts of ELF that AMD's code objects and NVIDIA's cubins share. Damage is an Error.

#include <elf.h>

#include <optional>
#include <vector>

#include "core/codeobject/checked_bytes.h"
#include "core/codeobject/elf_file.h"

namespace lanescope::codeobject {

Elf64_Ehdr readHeader(ByteView file);
/// Whether the file is 64-bit and little-endian, as the other functions take it to be, and for this machine.
bool isFor(const Elf64_Ehdr& header, Elf64_Half machine);

template <class Entry>
std::vector<Entry> readTable(ByteView table) {
    std::vector<Entry> entries(table.size() / sizeof(Entry));
    if (!entries.empty()) std::memcpy(entries.data(), table.data(), entries.size() * sizeof(Entry));
    return entries;
}

ByteView contents(ByteView file, const Elf64_Phdr& segment);
ByteView contents(ByteView file, const Elf64_Shdr& section);
std::string_view stringAt(ByteView strings, std::uint64_t offset);

ByteView sectionTable(ByteView file);
Elf64_Shdr sectionAt(ByteView file, std::uint64_t index);
/// A file has at most one symbol table of each type.
std::optional<Elf64_Shdr> findSection(ByteView file, std::uint32_t type);
/// In the order of their numbers.
std::vector<ElfSection> readSections(ByteView file);

}  // namespace lanescope::codeobject
