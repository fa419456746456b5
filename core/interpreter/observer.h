#pragma once

#include <cstdint>

#include "core/base/dim3.h"
#include "core/interpreter/wave.h"

namespace lanescope::interpreter {

/// One lane's access to memory, or with `scalar` the whole wave's.
struct MemoryAccess {
    enum class Space : std::uint8_t { Global, Shared, Private };
    enum class Kind : std::uint8_t { Load, Store, Atomic };

    Space space = Space::Global;
    Kind kind = Kind::Load;
    bool scalar = false;
    std::uint32_t lane = 0;
    /// A device address, or an offset in the LDS or in the lane's private memory.
    std::uint64_t address = 0;
    std::uint32_t size = 0;
};

/// Watches a kernel run. It is called on the thread that runs the wave, and `wave.pc` is the instruction's.
class Observer {
public:
    virtual ~Observer() = default;
    virtual void beforeInstruction(Dim3 /*group*/, const Wave& /*wave*/) {}
    virtual void beforeAccess(Dim3 /*group*/, const Wave& /*wave*/, const MemoryAccess& /*access*/) {}
};

}  // namespace lanescope::interpreter
