#pragma once

// Where in the host's code a launch came from.

#include <cstdint>
#include <string>
#include <vector>

namespace lanescope {

/// What could not be found out is empty, or 0.
struct HostFrame {
    /// The path of the program or library.
    std::string module;
    /// The return address, as the module's ELF file numbers it.
    std::uint64_t offset = 0;
    /// Demangled.
    std::string function;
    std::string file;
    std::uint32_t line = 0;

    friend bool operator==(const HostFrame&, const HostFrame&) = default;
};

struct CallStack {
    /// The innermost first. An inlined function has a frame of its own.
    std::vector<HostFrame> frames;
    /// The index of the frame that counts as the launch's call site.
    std::uint32_t site = 0;

    /// Null if there is none.
    const HostFrame* callSite() const { return site < frames.size() ? &frames[site] : nullptr; }
    friend bool operator==(const CallStack&, const CallStack&) = default;
};

/// "main.cpp:42 (run)", or else "libfoo.so+0x1a2b (run)", with paths as they are stored.
std::string toText(const HostFrame& frame);

}  // namespace lanescope
