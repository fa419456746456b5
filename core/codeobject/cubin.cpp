#include "core/codeobject/cubin.h"

#include <algorithm>

#include "core/codeobject/elf_tables.h"

namespace lanescope {
namespace {

using namespace codeobject;

// Bits of a symbol's st_other.
constexpr unsigned kManaged = 0x04;
constexpr unsigned kKernel = 0x10;

/// The other banks of constants hold arguments and the compiler's own tables.
bool holdsVariables(std::string_view section) {
    return section == ".nv.global" || section == ".nv.global.init" || section == ".nv.constant3";
}

}  // namespace

Cubin::Cubin(ByteView bytes) : m_bytes(bytes) {
    if (!isCubin(bytes)) throw Error("The GPU code is not a cubin.");
    m_sections = readSections(bytes);
}

bool Cubin::isCubin(ByteView bytes) {
    return bytes.size() >= sizeof(Elf64_Ehdr) && ElfFile::hasMagic(bytes) &&
           isFor(readHeader(bytes), EM_CUDA);
}

bool Cubin::describesTypes() const {
    // With -lineinfo there can be a .debug_info too, but it holds no types.
    return std::ranges::find(m_sections, ".nv_debug_info_reg_sass", &ElfSection::name) != m_sections.end();
}

Cubin::Symbols Cubin::symbols() const {
    const std::optional<Elf64_Shdr> table = findSection(m_bytes, SHT_SYMTAB);
    if (!table) return {};
    const ByteView strings = contents(m_bytes, sectionAt(m_bytes, table->sh_link));
    Symbols found;
    for (const Elf64_Sym& symbol : readTable<Elf64_Sym>(contents(m_bytes, *table))) {
        if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= m_sections.size()) continue;
        const unsigned type = ELF64_ST_TYPE(symbol.st_info);
        if (type == STT_FUNC && (symbol.st_other & kKernel) != 0) {
            found.kernels.push_back(stringAt(strings, symbol.st_name));
        } else if (type == STT_OBJECT && symbol.st_size != 0 &&
                   holdsVariables(m_sections[symbol.st_shndx].name)) {
            found.variables.push_back(
                {stringAt(strings, symbol.st_name), symbol.st_size, (symbol.st_other & kManaged) != 0});
        }
    }
    return found;
}

}  // namespace lanescope
