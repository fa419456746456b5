#pragma once

// The lines of RCCL's text log, which looks like JSON and is not. Groups are bare braces, and not handled
// here.

#include "core/collectives/log_entry.h"

namespace lanescope::collectives {

struct TextEntry {
    LogEntry entry;
    /// Only an operation shows it.
    std::optional<Layout> layout;
};

/// Nothing unless the line, without its indentation and its comma, is a whole entry.
std::optional<TextEntry> parseTextEntry(std::string_view line);

void appendTextEntry(const LogEntry& entry, Layout layout, std::string& into);

}  // namespace lanescope::collectives
