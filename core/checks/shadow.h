#pragma once

// Follows marked values through registers, the LDS and private memory, lane by lane. A check marks a value
// with a tag that says where it came from, and finds that tag wherever the value, or one made from it, turns
// up.

#include <functional>

#include "core/checks/watcher.h"

namespace lanescope::checks {

/// 0 for none. It has 24 bits.
using Tag = std::uint32_t;
/// Where two tags meet, one with this bit gives way.
inline constexpr Tag kWeakTag = 1 << 23;

class Shadow {
public:
    using Arg = interpreter::Arg;
    /// Gives the tag of a load of memory that nothing has been stored to.
    using FreshTag = std::function<Tag(unsigned lane, std::uint64_t address)>;

    /// With `needsAllBytes`, a load has a tag only if all its bytes of a word have.
    explicit Shadow(bool needsAllBytes) : m_needsAllBytes(needsAllBytes) {}

    void beginGroup(const Step& step);
    /// Call it first for each instruction.
    void select(const Step& step) {
        m_group = &m_groups[step];
        m_wave = &m_group->waves[step.wave->index];
    }

    /// Whether any register of the wave has ever had a tag.
    bool isInUse() const { return m_wave->isInUse; }
    LaneMask taggedLanes(const Arg& arg) const;
    Tag tagOf(const Arg& arg, unsigned lane) const;
    /// The tagged bits of a scalar register or pair, and one of their tags.
    std::pair<std::uint64_t, Tag> scalarTags(const Arg& arg) const;
    Tag sccTag() const { return m_wave->scc; }

    /// For all the words of a vector or scalar register.
    void setTag(const Arg& arg, LaneMask lanes, Tag tag);

    /// Before an instruction that accesses no memory, gives its results their tags. Returns those of the bits
    /// of EXEC that it sets, which are not kept.
    std::pair<std::uint64_t, Tag> propagate(const Step& step);

    // For an instruction that accesses memory.

    /// The register that a word of a store or an atomic comes from.
    Arg storedRegister(const Step& step, const MemoryAccess& access, unsigned word) const;
    /// Moves tags to or from the LDS or private memory. `fresh` may be empty.
    void accessLocal(const Step& step, const MemoryAccess& access, const FreshTag& fresh);
    void setLoaded(const Step& step, const MemoryAccess& access, unsigned word, unsigned lane, Tag tag);
    /// After it: what it loaded has the tags that were set, and no others.
    void finishAccess(const Step& step);

private:
    struct Register {
        LaneMask lanes = 0;
        /// Only those of `lanes` count.
        std::array<Tag, interpreter::kMaxLanes> tags;
    };
    struct ScalarRegister {
        std::uint32_t bits = 0;
        Tag tag = 0;
    };
    /// A word of memory, with a bit for each byte.
    struct Cell {
        Tag tag : 24 = 0;
        std::uint32_t written : 4 = 0;
        std::uint32_t tagged : 4 = 0;
    };
    struct WaveState {
        bool isInUse = false;
        Tag scc = 0;
        std::array<ScalarRegister, isa::kScalarRegisterCount> scalars{};
        std::vector<Register> vectors;
        /// As Wave::scratch.
        std::vector<Cell> scratch;
    };
    struct GroupState {
        std::vector<WaveState> waves;
        std::vector<Cell> lds;
    };
    struct Loaded {
        Arg target;
        unsigned lane = 0;
        Tag tag = 0;
    };

    void setScalarTags(const Arg& arg, std::uint64_t bits, Tag tag);
    std::pair<std::uint64_t, Tag> propagateScalar(const Step& step);
    std::pair<std::uint64_t, Tag> propagateVector(const Step& step);
    /// The tag of one word of a vector instruction's result.
    Tag resultTag(const Step& step, unsigned word, unsigned lane) const;
    Cell* cellAt(const Step& step, Space space, unsigned lane, std::uint64_t address);

    bool m_needsAllBytes;
    PerGroup<GroupState> m_groups;
    GroupState* m_group = nullptr;
    WaveState* m_wave = nullptr;
    std::vector<Loaded> m_loaded;
};

/// What one register of a vector, or a whole scalar operand, holds.
std::uint64_t valueOf(const interpreter::Wave& wave, const interpreter::Arg& arg, unsigned lane = 0);

}  // namespace lanescope::checks
