#pragma once

// Turns return addresses into functions, files and lines, from the program's files as they lie on this
// machine.

#include <memory>
#include <span>

#include "capture/spool/records.h"
#include "core/trace/call_stack.h"

namespace llvm::symbolize {
class LLVMSymbolizer;
}

namespace lanescope::collector {

class CallSites {
public:
    CallSites();
    ~CallSites();

    /// `addresses` have a module and an offset alone. What cannot be read leaves them so. The frames of a
    /// `script` take the place of its interpreter's.
    CallStack describe(std::span<const HostFrame> addresses, std::span<const spool::ScriptFrame> script);

private:
    void addFrames(const HostFrame& address, std::vector<HostFrame>& frames);

    /// Made at its first use.
    std::unique_ptr<llvm::symbolize::LLVMSymbolizer> m_symbolizer;
};

/// The frame that a programmer would call the launch: the innermost in the program's own source, past the
/// runtime, the compiler's stubs and the system's headers. If none has a line, the first past those.
std::uint32_t findCallSite(std::span<const HostFrame> frames);

}  // namespace lanescope::collector
