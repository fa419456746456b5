#pragma once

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

}  // namespace lanescope
