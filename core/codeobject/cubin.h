#pragma once

// An NVIDIA code object. It borrows its bytes, as do the names that it hands out. Damage is an Error.

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/codeobject/elf_file.h"

namespace lanescope {

class Cubin {
public:
    /// A __device__, __constant__ or __managed__ variable. Only the driver knows its address.
    struct Variable {
        std::string_view name;
        std::uint64_t size = 0;
        bool isManaged = false;
    };

    struct Symbols {
        std::vector<std::string_view> kernels;
        std::vector<Variable> variables;
    };

    /// Throws Error unless `bytes` are a cubin.
    explicit Cubin(ByteView bytes);

    static bool isCubin(ByteView bytes);

    /// Those of NVIDIA's own types are given without their contents.
    const std::vector<ElfSection>& sections() const { return m_sections; }
    /// Whether it was built with -G.
    bool describesTypes() const;
    Symbols symbols() const;

private:
    ByteView m_bytes;
    std::vector<ElfSection> m_sections;
};

}  // namespace lanescope
