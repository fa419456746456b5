#pragma once

// A code object as it lies in device memory. Byte N of the image has address N in the ELF file, so a symbol's
// device address is the load address plus ElfSymbol::address.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "core/codeobject/elf_file.h"

namespace lanescope {

/// The device address of a symbol that the code object uses and does not define, if there is one.
using SymbolResolver = std::function<std::optional<std::uint64_t>(std::string_view name)>;

/// The file's own claim, which large device arrays make far bigger than the file. Reserve it lazily (mmap).
std::uint64_t imageSize(const ElfFile& elf);

/// Copies the segments into `image` and applies the relocations for a device that sees the image at
/// `loadAddress`. `image` has imageSize() bytes and must already be zero: only the file's bytes are touched.
/// Throws Error for damage, an unknown kind of relocation, or a symbol that nothing defines.
void loadImage(const ElfFile& elf, std::uint64_t loadAddress, std::span<std::byte> image,
               const SymbolResolver& resolve = {});

}  // namespace lanescope
