#pragma once

// Finds the instruction that made each NaN or infinity that a launch stores. Library code makes and drops
// many along the way, so each is followed to see whether it reaches global memory.

#include <unordered_map>

#include "core/checks/origins.h"
#include "core/numbers/scalar.h"

namespace lanescope::checks {

class NanCheck final : public Check {
public:
    struct Origin {
        enum class Way : std::uint8_t {
            Computed,
            /// The code holds the value, and chose it by a condition or stored it as it is.
            Chosen,
            Constant,
        };

        Way way = Way::Computed;
        Place place;
        Scalar scalar = Scalar::Float;
        /// The floats that it was computed from.
        std::uint8_t operandCount = 0;
        std::array<double, 3> operands{};
    };

    struct Stored {
        Origin origin;
        /// Counts the stores.
        std::uint64_t order = 0;
    };

    /// By address: the words and halves that a marked value was last stored to. It may since have become
    /// finite.
    const std::unordered_map<std::uint64_t, Stored>& stored() const { return m_stored; }

    void beginGroup(const Step& step) override;
    void beforeInstruction(const Step& step) override;
    void beforeAccess(const Step& step, const MemoryAccess& access) override;
    void afterInstruction(const Step& step) override;

private:
    /// An operand's registers, as they were before the instruction.
    using Saved = std::array<interpreter::Row, 2>;

    void markConstants(const Step& step);
    void markComputed(const Step& step);
    void markMatrix(const Step& step);
    Tag tagOfResult(const Step& step, unsigned lane, Finiteness kind);
    void accessGlobal(const Step& step, const MemoryAccess& access);

    Shadow m_shadow{false};
    Origins<Origin> m_origins;
    std::array<Saved, 3> m_sources{};
    std::unordered_map<std::uint64_t, Stored> m_stored;
    std::uint64_t m_storeCount = 0;
};

}  // namespace lanescope::checks
