#pragma once

// Time by marker range and by framework operator.

#include <unordered_map>
#include <vector>

#include "core/performance/work.h"

namespace lanescope {

/// The ranges of one kind and name. One within another of the same name adds to `count` alone.
struct RangeTime {
    EventKind kind = EventKind::Marker;
    StringId name = StringId::Empty;
    std::uint64_t count = 0;
    Time hostTime = 0;
    /// The sum of the device work whose calls began within them, and how much work that was.
    Time deviceTime = 0;
    std::uint64_t workCount = 0;
    /// The part for which they were the innermost of their kind, so that these add up.
    Time ownDeviceTime = 0;
    /// The longest.
    EventId example;
    Time exampleDuration = -1;
};

/// Numbers each stack of open ranges, so that a call carries its whole stack in four bytes.
class RangeMeter {
public:
    RangeContext enter(RangeContext outer, const Event& range);
    /// `outer` is what was open around it.
    void addRange(RangeContext outer, const Event& range, EventId id);
    void addWork(const Work& work);
    /// The most device time first, and then the most host time.
    std::vector<RangeTime> finish() &&;

private:
    struct Node {
        RangeContext outer = RangeContext::None;
        EventKind kind = EventKind::Other;
        StringId name = StringId::Empty;
        /// A range around it has its kind and name.
        bool isRepeat = false;
        Time deviceTime = 0;
        std::uint64_t workCount = 0;
    };

    RangeTime& rowOf(EventKind kind, StringId name);

    std::vector<Node> m_nodes{1};
    /// Markers' and operators', by the outer context and the name.
    std::unordered_map<std::uint64_t, RangeContext> m_markers;
    std::unordered_map<std::uint64_t, RangeContext> m_operators;
    std::unordered_map<std::uint64_t, RangeTime> m_rows;
};

}  // namespace lanescope
