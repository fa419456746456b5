#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace lanescope::isa {

/// Processors whose compute instructions mean the same.
enum class Family : std::uint8_t { Cdna2, Cdna3, Rdna2, Rdna3 };

/// What a kernel's machine code is written for.
struct Target {
    Family family = Family::Cdna2;
    unsigned waveSize = 64;

    bool isRdna() const { return family >= Family::Rdna2; }
    /// The hardware points flat_scratch at the wave's scratch, and the kernel has no prologue for that.
    bool setsUpScratch() const { return family == Family::Cdna3 || family == Family::Rdna3; }
};

/// For messages.
inline constexpr std::string_view kInterpretedProcessors = "gfx90a, gfx942, gfx1030 or gfx1100";

/// Nothing for a processor that the interpreter does not run.
constexpr std::optional<Family> familyOf(std::string_view processor) {
    const auto isOneOf = [&](std::string_view stem, char last) {
        return processor.size() == stem.size() + 1 && processor.starts_with(stem) &&
               processor.back() >= '0' && processor.back() <= last;
    };
    if (processor == "gfx90a") return Family::Cdna2;
    if (isOneOf("gfx94", '2')) return Family::Cdna3;
    if (isOneOf("gfx103", '6') || processor == "gfx10-3-generic") return Family::Rdna2;
    if (isOneOf("gfx110", '3') || processor == "gfx11-generic") return Family::Rdna3;
    return std::nullopt;
}

}  // namespace lanescope::isa
