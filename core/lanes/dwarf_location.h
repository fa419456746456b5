#pragma once

// Works out where a variable lies, from DWARF's description. It takes both LLVM's plain form, in which a
// vector register stands for the lane's part of it, and the extended one of AMD's compiler.

#include "core/debuginfo/variable.h"
#include "core/expression/value.h"

namespace lanescope::lanes {

/// One lane, in one function's frame.
class FrameState {
public:
    virtual ~FrameState() = default;

    virtual std::uint32_t lane() const = 0;
    /// Whether the registers hold this lane's values. The compiler reuses them while a lane is switched off.
    virtual bool isActive() const = 0;
    /// By DWARF's number, and for a vector register by lane. Nothing for one that is not known.
    virtual std::optional<std::uint32_t> readRegister(std::uint64_t number, std::uint32_t lane) const = 0;
    /// The flat address that a stack pointer or frame pointer stands for. Nothing for other registers.
    virtual std::optional<std::uint64_t> stackAddress(std::uint64_t number) const = 0;
    virtual std::uint64_t loadAddress() const = 0;
    virtual std::uint64_t staticLdsSize() const = 0;
    virtual bool read(std::uint64_t address, std::span<std::byte> bytes) const = 0;
};

/// DWARF's numbers for s0, s64, v0 and a0. In waves of 64 lanes, the last two are kWave64Distance further on.
inline constexpr std::uint64_t kFirstSgpr = 32;
inline constexpr std::uint64_t kSgpr64 = 1088;
inline constexpr std::uint64_t kFirstVgpr = 1536;
inline constexpr std::uint64_t kFirstAgpr = 2048;
inline constexpr std::uint64_t kWave64Distance = 1024;

inline constexpr const char* kLaneInactive = "lane inactive";

/// A value in memory is not loaded.
expression::Value readVariable(const VariableInfo& variable, const LocationProgram& frameBase,
                               const FrameState& frame);

}  // namespace lanescope::lanes
