#pragma once

// Launches, allocations and dumps are stored as the events of tables. An Event holds what orders and links
// the record, and its one value is a message with the rest.

#include <string>
#include <string_view>

#include "core/trace/launch.h"

namespace lanescope::lsc {

struct TableRecord {
    Event event;
    std::string message;
};

/// `name` is that of its kernel.
TableRecord encodeLaunch(const Launch& launch, StringId name);
TableRecord encodeAllocation(const AllocationLifetime& lifetime);
TableRecord encodeDump(const Dump& dump);

Launch decodeLaunch(const Event& event, std::string_view message);
AllocationLifetime decodeAllocation(const Event& event, std::string_view message);
Dump decodeDump(const Event& event, std::string_view message);

std::string encodeBlob(Blob blob);
Blob decodeBlob(std::string_view message);

}  // namespace lanescope::lsc
