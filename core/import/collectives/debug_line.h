#pragma once

// One line of the log that NCCL_DEBUG=INFO makes NCCL and RCCL write. It may start with the program's own
// output, or with pieces of another line, so it is read from the library's last mark in it.

#include <optional>
#include <string_view>

#include "core/collectives/api_call.h"

namespace lanescope::import {

/// "[time] host:pid:tid [device]".
struct DebugPrefix {
    std::string_view host;
    std::uint32_t process = 0;
    std::uint32_t thread = 0;
    std::int32_t device = -1;
    /// Only if it is to the millisecond or finer. The log names no time zone, so it is taken for UTC.
    std::optional<Time> time;
};

struct DebugLine {
    std::optional<DebugPrefix> prefix;
    bool isWarning = false;
    std::string_view message;
};

/// Nothing for a line that is not the library's.
std::optional<DebugLine> parseDebugLine(std::string_view line);

struct DebugCall {
    /// Such as "AllReduce".
    std::string_view name;
    collectives::ApiCall call;
};
/// Nothing unless the message is a whole operation.
std::optional<DebugCall> parseDebugCall(std::string_view message);

/// Whether any of an operation's words stand in it.
bool holdsPartOfCall(std::string_view line);

/// The number that follows a word, as "8" does in "nranks 8". Addresses and "(nil)" are numbers too.
std::optional<std::uint64_t> numberAfter(std::string_view message, std::string_view word);

/// "## [seconds] [rank:block] opCount KL ...", which RCCL_KERNEL_COLL_TRACE_ENABLE adds.
struct KernelMark {
    Time time = 0;
    std::uint32_t rank = 0;
    std::uint32_t block = 0;
    std::uint64_t opCount = 0;
    /// Empty at a kernel's end.
    std::string_view kernel;
    std::string_view bus;
};
std::optional<KernelMark> parseKernelMark(std::string_view message);

}  // namespace lanescope::import
