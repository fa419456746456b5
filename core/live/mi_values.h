#pragma once

// From GDB's records to the session's terms.

#include "core/lanes/lane_model.h"
#include "core/live/mi_record.h"

namespace lanescope::live {

/// Of a frame, or of a breakpoint's location.
CodePlace placeIn(const MiValue& record);
LaneReading readingOf(const std::string& text);
/// From "variables" or "args".
std::vector<LaneVariable> variablesIn(const MiValue& list);
Breakpoint breakpointIn(const MiValue& record);
/// From *stopped.
Stop stopIn(const MiValue& record);

struct CodeLine {
    CodePlace place;
    std::string text;
};

/// From "asm_insns", with or without source lines.
std::vector<CodeLine> codeIn(const MiValue& list);

/// The decimal numbers in a text, in order.
std::vector<std::uint64_t> numbersIn(std::string_view text);
/// From the first three of them. `rest` stands for those that are missing.
Dim3 dim3In(std::string_view text, std::uint32_t rest = 0);

}  // namespace lanescope::live
