#include "core/codeobject/elf_tables.h"

#include <algorithm>

namespace lanescope::codeobject {

Elf64_Ehdr readHeader(ByteView file) {
    if (!startsWith(file, ELFMAG)) throw Error("The GPU code is not an ELF code object.");
    return readAt<Elf64_Ehdr>(file, 0, "the ELF header");
}

bool isFor(const Elf64_Ehdr& header, Elf64_Half machine) {
    return header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_ident[EI_DATA] == ELFDATA2LSB &&
           header.e_machine == machine;
}

ByteView contents(ByteView file, const Elf64_Phdr& segment) {
    return slice(file, segment.p_offset, segment.p_filesz, "a segment");
}

ByteView contents(ByteView file, const Elf64_Shdr& section) {
    if (section.sh_type == SHT_NOBITS || section.sh_type == SHT_NULL) return {};
    return slice(file, section.sh_offset, section.sh_size, "a section");
}

std::string_view stringAt(ByteView strings, std::uint64_t offset) {
    const std::string_view text = asText(strings);
    const std::size_t end = text.find('\0', offset);
    if (end == std::string_view::npos) throwCutShort("a name");
    return text.substr(offset, end - offset);
}

ByteView sectionTable(ByteView file) {
    const Elf64_Ehdr header = readHeader(file);
    return slice(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), "the table of sections");
}

Elf64_Shdr sectionAt(ByteView file, std::uint64_t index) {
    return readAt<Elf64_Shdr>(sectionTable(file), index * sizeof(Elf64_Shdr), "a linked section");
}

std::optional<Elf64_Shdr> findSection(ByteView file, std::uint32_t type) {
    const auto sections = readTable<Elf64_Shdr>(sectionTable(file));
    const auto found = std::ranges::find(sections, type, &Elf64_Shdr::sh_type);
    return found == sections.end() ? std::nullopt : std::optional(*found);
}

std::vector<ElfSection> readSections(ByteView file) {
    const auto headers = readTable<Elf64_Shdr>(sectionTable(file));
    if (headers.empty()) return {};
    const ByteView names = contents(file, sectionAt(file, readHeader(file).e_shstrndx));
    std::vector<ElfSection> sections;
    sections.reserve(headers.size());
    for (Elf64_Shdr header : headers) {
        // A cubin has types of its own for sections that take no room in the file.
        if (header.sh_type >= SHT_LOPROC) header.sh_type = SHT_NOBITS;
        sections.push_back({stringAt(names, header.sh_name), contents(file, header)});
    }
    return sections;
}

}  // namespace lanescope::codeobject
