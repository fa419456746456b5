#pragma once

// Where the parts of one run lie in its files. A call is spread over three sections, or three fragments.

#include <map>
#include <string_view>
#include <vector>

#include "core/import/assembler.h"
#include "core/import/input.h"

namespace lanescope::atp {

/// One thread's entries for one runtime. Entry i of each list is the same call.
struct ThreadEntries {
    std::vector<std::string_view> calls;
    std::vector<std::string_view> times;
    std::vector<std::string_view> sites;
};

/// Its texts are runs of lines, which lie in the Inputs that were added.
struct Contents {
    /// Throws OverLimit or Cancelled.
    void add(const import::Input& input, import::Assembler& assembler);

    std::string_view header;
    /// By thread id, and whether the runtime is HSA.
    std::map<std::pair<std::int64_t, bool>, ThreadEntries> threads;
    std::map<std::int64_t, std::vector<std::string_view>> markers;
    std::vector<std::string_view> packets;
    std::string_view ownRecords;

    // Only fragments have these.
    std::optional<std::int64_t> pid;
    std::string_view commandTimes;
    std::string_view copyTimes;
};

}  // namespace lanescope::atp
