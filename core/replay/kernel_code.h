#pragma once

#include <cstdint>
#include <string>

#include "core/codeobject/elf_file.h"
#include "core/codeobject/metadata.h"
#include "core/debuginfo/debug_info.h"
#include "core/replay/pages.h"

namespace lanescope::replaying {

/// One kernel, and the code object that holds it, loaded for one address.
class KernelCode {
public:
    /// `container` is a code object, or a bundle with one for `processor`. Throws Error if it is damaged or
    /// lacks the kernel.
    KernelCode(ByteView container, const std::string& mangledName, std::uint64_t loadAddress,
               const std::string& processor = "gfx90a");

    const ElfFile& elf() const { return m_elf; }
    const DebugInfo& debugInfo() const { return m_debugInfo; }
    const KernelMetadata& kernel() const { return m_kernel; }
    std::uint64_t loadAddress() const { return m_loadAddress; }
    /// The address of the kernel's descriptor in the ELF file.
    std::uint64_t descriptor() const { return m_descriptor; }
    /// What the loader leaves at the load address, before the program sets any variable.
    ByteView image() const { return m_image.bytes(); }

private:
    Bytes m_bytes;
    ElfFile m_elf;
    DebugInfo m_debugInfo;
    KernelMetadata m_kernel;
    std::uint64_t m_loadAddress;
    std::uint64_t m_descriptor = 0;
    Pages m_image;
};

}  // namespace lanescope::replaying
