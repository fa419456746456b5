#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/performance/work.h"
#include "core/trace/trace.h"

namespace lanescope {

/// Reads what the analyses need from the fields of device work, under the names that each tool gives them.
class WorkFields {
public:
    explicit WorkFields(const Trace& trace);

    /// False if no event of the trace has such a field, so that values need not be read.
    bool hasAny() const { return m_hasAny; }
    /// Sets the members of `work` that its values give.
    void read(std::span<const Value> values, Work& work) const;

private:
    enum class Meaning : std::uint8_t { Need, Queued, Submitted, MemoryKind };

    struct Place {
        std::size_t index;
        Meaning meaning;
        std::uint32_t KernelNeeds::* need;
    };

    /// By signature.
    std::vector<std::vector<Place>> m_places;
    bool m_hasAny = false;
};

/// What each kernel of a recording needs, by its driver's word or its code object's.
class KernelCatalog {
public:
    explicit KernelCatalog(const Trace& trace);

    /// Without the group's size and the dynamic LDS, which are the launch's.
    const KernelNeeds& needsOf(KernelId id);

private:
    void readCodeObject(CodeObjectId id);

    const Trace& m_trace;
    std::vector<KernelNeeds> m_needs;
    /// Of each code object, until it has been read.
    std::map<CodeObjectId, std::vector<KernelId>> m_unread;
};

/// The host memory that a recording's processes pinned at any time.
class PinnedMemory {
public:
    /// Throws Cancelled.
    PinnedMemory(const Trace& trace, const std::stop_token& stop);

    /// What a copy call's source and target would be, if they lie on the host.
    std::array<HostMemory, 2> sidesOf(const PlacedEvent& call, TrackId process) const;

private:
    const Trace& m_trace;
    bool m_isComplete = true;
    /// The end of each stretch, by its process and its start. They do not overlap.
    std::map<std::pair<TrackId, std::uint64_t>, std::uint64_t> m_stretches;
};

}  // namespace lanescope
