#include "core/codeobject/elf_file.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "core/codeobject/elf_tables.h"

namespace lanescope {
namespace {

using namespace codeobject;

constexpr std::uint32_t kMetadataNote = 32;

// By the low byte of e_flags, from kFirstProcessor on.
constexpr std::uint32_t kFirstProcessor = 0x20;
// clang-format off
constexpr auto kProcessors = std::to_array<std::string_view>({
    "gfx600", "gfx601", "gfx700", "gfx701", "gfx702", "gfx703", "gfx704", "",
    "gfx801", "gfx802", "gfx803", "gfx810", "gfx900", "gfx902", "gfx904", "gfx906",
    "gfx908", "gfx909", "gfx90c", "gfx1010", "gfx1011", "gfx1012", "gfx1030", "gfx1031",
    "gfx1032", "gfx1033", "gfx602", "gfx705", "gfx805", "gfx1035", "gfx1034", "gfx90a",
    "gfx940", "gfx1100", "gfx1013", "gfx1150", "gfx1103", "gfx1036", "gfx1101", "gfx1102",
    "gfx1200", "gfx1250", "gfx1151", "gfx941", "gfx942", "", "gfx1201", "gfx950",
    "", "gfx9-generic", "gfx10-1-generic", "gfx10-3-generic", "gfx11-generic", "gfx1152", "", "",
    "gfx1153", "gfx12-generic", "", "", "", "", "", "gfx9-4-generic",
});
// clang-format on

TargetId targetFromFlags(std::uint32_t flags, int version) {
    using Feature = TargetId::Feature;
    const std::uint32_t machine = flags & 0xff;
    const std::uint32_t index = machine - kFirstProcessor;
    TargetId target;
    if (index < kProcessors.size()) target.processor = kProcessors[index];
    if (target.processor.empty()) target.processor = "gfx-unknown-" + std::to_string(machine);
    if (version >= 4) {
        constexpr std::array kSettings{Feature::Any, Feature::Any, Feature::Off, Feature::On};
        target.xnack = kSettings[flags >> 8 & 3];
        target.sramecc = kSettings[flags >> 10 & 3];
    }
    return target;
}

Elf64_Ehdr readAmdHeader(ByteView file) {
    const Elf64_Ehdr header = readHeader(file);
    if (!isFor(header, EM_AMDGPU)) throw Error("The ELF file holds no code for an AMD GPU.");
    return header;
}

ByteView programTable(ByteView file) {
    const Elf64_Ehdr header = readAmdHeader(file);
    return slice(file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr), "the table of segments");
}

std::optional<ElfSymbol::Kind> symbolKind(const Elf64_Sym& symbol, std::string_view name) {
    if (name.empty() || symbol.st_shndx >= SHN_LORESERVE) return std::nullopt;
    if (symbol.st_shndx == SHN_UNDEF) return ElfSymbol::Kind::Undefined;
    switch (ELF64_ST_TYPE(symbol.st_info)) {
    case STT_FUNC: return ElfSymbol::Kind::Function;
    case STT_OBJECT:
        return name.ends_with(".kd") ? ElfSymbol::Kind::KernelDescriptor : ElfSymbol::Kind::Variable;
    default: return std::nullopt;
    }
}

void appendSymbols(ByteView file, std::uint32_t tableType, std::vector<ElfSymbol>& symbols) {
    const std::optional<Elf64_Shdr> table = findSection(file, tableType);
    if (!table) return;
    const ByteView strings = contents(file, sectionAt(file, table->sh_link));
    for (const Elf64_Sym& symbol : readTable<Elf64_Sym>(contents(file, *table))) {
        const std::string_view name = stringAt(strings, symbol.st_name);
        if (const auto kind = symbolKind(symbol, name)) {
            symbols.push_back({name, *kind, symbol.st_value, symbol.st_size, tableType == SHT_DYNSYM});
        }
    }
}

void appendMetadataNotes(ByteView notes, std::vector<ByteView>& found) {
    const auto padded = [](std::uint64_t size) { return (size + 3) & ~std::uint64_t{3}; };
    for (std::uint64_t offset = 0; offset + sizeof(Elf64_Nhdr) <= notes.size();) {
        const auto note = readAt<Elf64_Nhdr>(notes, offset, "a note");
        const ByteView owner = slice(notes, offset + sizeof note, note.n_namesz, "a note");
        offset += sizeof note + padded(note.n_namesz);
        const ByteView description = slice(notes, offset, note.n_descsz, "a note");
        offset += padded(note.n_descsz);
        if (note.n_type == kMetadataNote && startsWith(owner, "AMDGPU")) found.push_back(description);
    }
}

/// Forged tables that all cover the same bytes would make the work grow with the square of the file's size.
void spend(std::uint64_t& budget, ByteView table) {
    if (table.size() > budget) throw Error("The GPU code is damaged: its sections overlap.");
    budget -= table.size();
}

}  // namespace

ElfFile::ElfFile(ByteView bytes) : m_bytes(bytes) {
    const Elf64_Ehdr header = readAmdHeader(bytes);
    m_version = header.e_ident[EI_ABIVERSION] + 2;
    m_target = targetFromFlags(header.e_flags, m_version);
    std::uint64_t end = 0;
    for (const Elf64_Phdr& segment : readTable<Elf64_Phdr>(programTable(bytes))) {
        if (segment.p_type != PT_LOAD) continue;
        constexpr std::uint64_t kAddressLimit = std::uint64_t{1} << 47;
        if (segment.p_filesz > segment.p_memsz || segment.p_memsz > kAddressLimit ||
            segment.p_vaddr > kAddressLimit || segment.p_vaddr < end) {
            throw Error("The GPU code is damaged: a segment has an impossible size or address.");
        }
        end = segment.p_vaddr + segment.p_memsz;
        m_segments.push_back({segment.p_vaddr, segment.p_memsz, contents(bytes, segment),
                              (segment.p_flags & PF_W) != 0, (segment.p_flags & PF_X) != 0});
    }
}

bool ElfFile::hasMagic(ByteView bytes) {
    return startsWith(bytes, ELFMAG);
}

std::uint64_t ElfFile::measure(ByteView bytes) {
    std::uint64_t size = sizeof(Elf64_Ehdr);
    const auto include = [&](ByteView part) {
        if (!part.empty()) size = std::max<std::uint64_t>(size, part.data() - bytes.data() + part.size());
    };
    include(programTable(bytes));
    include(sectionTable(bytes));
    for (const auto& segment : readTable<Elf64_Phdr>(programTable(bytes))) include(contents(bytes, segment));
    for (const auto& section : readTable<Elf64_Shdr>(sectionTable(bytes))) include(contents(bytes, section));
    return size;
}

std::vector<ElfSection> ElfFile::sections() const {
    return readSections(m_bytes);
}

std::vector<ElfSymbol> ElfFile::symbols() const {
    std::vector<ElfSymbol> symbols;
    appendSymbols(m_bytes, SHT_DYNSYM, symbols);
    appendSymbols(m_bytes, SHT_SYMTAB, symbols);
    // Stable, so that of a symbol's two entries the exported one stays.
    const auto key = [](const ElfSymbol& symbol) { return std::tuple(symbol.address, symbol.name); };
    std::ranges::stable_sort(symbols, {}, key);
    symbols.erase(std::ranges::unique(symbols, {}, key).begin(), symbols.end());
    return symbols;
}

std::optional<ElfSymbol> ElfFile::findSymbol(std::string_view name) const {
    for (const std::uint32_t table : {SHT_DYNSYM, SHT_SYMTAB}) {
        std::vector<ElfSymbol> symbols;
        appendSymbols(m_bytes, table, symbols);
        const auto found = std::ranges::find(symbols, name, &ElfSymbol::name);
        if (found != symbols.end()) return *found;
    }
    return std::nullopt;
}

std::vector<ElfRelocation> ElfFile::relocations() const {
    std::vector<ElfRelocation> relocations;
    std::uint64_t budget = m_bytes.size();
    for (const Elf64_Shdr& section : readTable<Elf64_Shdr>(sectionTable(m_bytes))) {
        if (section.sh_type != SHT_RELA || (section.sh_flags & SHF_ALLOC) == 0) continue;
        const Elf64_Shdr table = sectionAt(m_bytes, section.sh_link);
        const ByteView symbols = contents(m_bytes, table);
        const ByteView strings = contents(m_bytes, sectionAt(m_bytes, table.sh_link));
        spend(budget, contents(m_bytes, section));
        for (const Elf64_Rela& entry : readTable<Elf64_Rela>(contents(m_bytes, section))) {
            ElfRelocation relocation{entry.r_offset, static_cast<std::uint32_t>(ELF64_R_TYPE(entry.r_info)),
                                     entry.r_addend};
            if (const std::uint64_t index = ELF64_R_SYM(entry.r_info)) {
                const auto symbol = readAt<Elf64_Sym>(symbols, index * sizeof(Elf64_Sym), "a symbol");
                relocation.symbol = stringAt(strings, symbol.st_name);
                relocation.weak = ELF64_ST_BIND(symbol.st_info) == STB_WEAK;
                if (symbol.st_shndx != SHN_UNDEF) relocation.symbolAddress = symbol.st_value;
            }
            relocations.push_back(relocation);
        }
    }
    return relocations;
}

std::vector<ByteView> ElfFile::metadataNotes() const {
    std::vector<ByteView> found;
    std::uint64_t budget = m_bytes.size();
    for (const Elf64_Phdr& segment : readTable<Elf64_Phdr>(programTable(m_bytes))) {
        if (segment.p_type != PT_NOTE) continue;
        spend(budget, contents(m_bytes, segment));
        appendMetadataNotes(contents(m_bytes, segment), found);
    }
    return found;
}

ByteView ElfFile::contentsAt(std::uint64_t address) const {
    for (const ElfSegment& segment : m_segments) {
        const std::uint64_t offset = address - segment.address;
        if (offset < segment.contents.size()) return segment.contents.subspan(offset);
    }
    return {};
}

}  // namespace lanescope
