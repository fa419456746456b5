#pragma once

#include <memory>
#include <string_view>

#include "core/base/bytes.h"
#include "core/isa/instruction.h"

namespace lanescope::isa {

/// Decodes and disassembles machine code with LLVM. Any thread may use it, one at a time by its own lock.
class Decoder {
public:
    /// `architecture` is a processor name such as "gfx90a". Throws Error for one that LLVM does not know.
    explicit Decoder(std::string_view architecture, unsigned waveSize = 64);
    ~Decoder();
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;

    /// The instruction at the start of `code`, which may hold any bytes. Its size is at least 4.
    Instruction decode(ByteView code) const;

private:
    struct Llvm;
    std::unique_ptr<Llvm> m_llvm;
};

}  // namespace lanescope::isa
