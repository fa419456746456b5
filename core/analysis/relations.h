#pragma once

// How an event stands to others, beyond the link from a call to its work. All of it may touch the disk.

#include <vector>

#include "core/trace/trace.h"

namespace lanescope {

/// The operators, markers and calls of its thread during which it ran, the innermost first.
std::vector<PlacedEvent> enclosingEvents(const Trace& trace, const PlacedEvent& event);

/// The device work of the calls that it encloses on its track. Of very many calls, only the first are read.
std::vector<PlacedEvent> workWithin(const Trace& trace, const PlacedEvent& event);
/// The same for an operation of NCCL or RCCL, whose kernels in a group are launched by the end of that.
std::vector<PlacedEvent> workOfCollective(const Trace& trace, const PlacedEvent& call);

/// An arrow that another tool drew between two events.
struct FlowLink {
    PlacedEvent other;
    /// Whether it leads to the other event, and not from it.
    bool isOutgoing = false;
    StringId name = StringId::Empty;
};

/// Of very many, the first.
std::vector<FlowLink> flowsOf(const Trace& trace, const PlacedEvent& event);

}  // namespace lanescope
