#pragma once

// Launches, allocations and dumps are stored as the events of tables. An Event holds what orders and links
// the record, and its one value is a message with the rest.

#include <string>
#include <string_view>

#include "core/trace/launch.h"

namespace lanescope::lsc {

class MessageWriter;

// These replace what `message` holds.

/// `name` is that of its kernel.
Event encodeLaunch(const Launch& launch, StringId name, MessageWriter& message);
Event encodeAllocation(const AllocationLifetime& lifetime, MessageWriter& message);
Event encodeDump(const Dump& dump, MessageWriter& message);

Launch decodeLaunch(const Event& event, std::string_view message);
AllocationLifetime decodeAllocation(const Event& event, std::string_view message);
Dump decodeDump(const Event& event, std::string_view message);

std::string encodeBlob(Blob blob);
Blob decodeBlob(std::string_view message);

}  // namespace lanescope::lsc
