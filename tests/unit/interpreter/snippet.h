#pragma once

#include <optional>
#include <string>

#include "core/interpreter/work_group.h"

namespace lanescope::test {

struct Gpu {
    std::string processor = "gfx90a";
    unsigned waveSize = 64;
};

/// Machine code from LLVM's assembler. A semicolon separates instructions.
Bytes assemble(std::string source, const Gpu& gpu = {});

/// One wave that runs a piece of machine code. It has v0 to v127 and on CDNA a0 to a127, 1 KiB of LDS
/// and 64 bytes of private memory. v0 holds the lane's number, s[0:3] describes scratch, and s[4:5] points to
/// `memory`, whose words count up from 0.
class Snippet {
public:
    explicit Snippet(const Bytes& code, const Gpu& gpu = {});
    explicit Snippet(const std::string& source, const Gpu& gpu = {})
        : Snippet(assemble(source + "; s_endpgm", gpu), gpu) {}

    /// Up to the next s_sleep, the end or a fault.
    interpreter::StopReason run(std::uint64_t limit = 100'000) { return m_group->run(0, limit); }

    const interpreter::Wave& wave() const { return m_group->waves()[0]; }
    const std::optional<interpreter::Fault>& fault() const { return m_group->fault(); }

    std::vector<std::uint32_t> memory;

private:
    Bytes m_image;
    interpreter::AddressMap m_map;
    std::optional<interpreter::Dispatch> m_dispatch;
    std::optional<interpreter::WorkGroup> m_group;
};

}  // namespace lanescope::test
