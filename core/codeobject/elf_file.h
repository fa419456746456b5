#pragma once

// An AMD GPU code object, read without LLVM so that a recorder can link it.
//
// An ElfFile borrows its bytes, as do the names and views that it hands out. It is immutable, so threads can
// share it. Every offset is checked: damage is an Error, from the constructor or from the call that meets it.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "core/codeobject/target_id.h"

namespace lanescope {

/// A loadable segment. Addresses in a code object count from its load address.
struct ElfSegment {
    std::uint64_t address = 0;
    /// Beyond `contents`, the segment is zero.
    std::uint64_t memorySize = 0;
    ByteView contents;
    bool writable = false;
    bool executable = false;
};

struct ElfSection {
    std::string_view name;
    ByteView contents;
};

struct ElfSymbol {
    /// A kernel has two symbols: the function NAME, and the descriptor NAME.kd that a dispatch points to.
    enum class Kind { KernelDescriptor, Function, Variable, Undefined };

    std::string_view name;
    Kind kind = Kind::Undefined;
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    /// Whether the loader offers it by name. Static variables and most device functions are not exported.
    bool exported = false;
};

/// A word that the loader fills in.
struct ElfRelocation {
    std::uint64_t address = 0;
    std::uint32_t type = 0;
    std::int64_t addend = 0;
    /// Empty where the relocation names no symbol.
    std::string_view symbol;
    /// Nothing where the symbol is defined elsewhere.
    std::optional<std::uint64_t> symbolAddress;
    bool weak = false;
};

class ElfFile {
public:
    /// Throws Error unless `bytes` start with an AMD GPU code object.
    explicit ElfFile(ByteView bytes);

    static bool hasMagic(ByteView bytes);
    /// The length of the ELF file that starts `bytes`, from its headers.
    static std::uint64_t measure(ByteView bytes);

    ByteView bytes() const { return m_bytes; }
    /// The code object version: 4, 5 or 6 from today's compilers.
    int version() const { return m_version; }
    const TargetId& target() const { return m_target; }
    const std::vector<ElfSegment>& segments() const { return m_segments; }

    std::vector<ElfSection> sections() const;
    /// Both symbol tables merged, in order of address. Labels and absolute symbols are left out.
    std::vector<ElfSymbol> symbols() const;
    std::optional<ElfSymbol> findSymbol(std::string_view name) const;
    std::vector<ElfRelocation> relocations() const;
    /// The MessagePack documents that describe the kernels. metadata.h reads them.
    std::vector<ByteView> metadataNotes() const;

    /// The file's bytes from `address` to the end of its segment; empty where the file holds none.
    ByteView contentsAt(std::uint64_t address) const;

private:
    ByteView m_bytes;
    int m_version = 0;
    TargetId m_target;
    std::vector<ElfSegment> m_segments;
};

}  // namespace lanescope
