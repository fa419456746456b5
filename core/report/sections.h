#pragma once

// The sections of a report. They read single events, and so may touch the disk.

#include "core/performance/analysis.h"
#include "core/performance/comparison.h"
#include "core/report/document.h"

namespace lanescope::report {

/// By WorkClass.
inline constexpr std::array<std::string_view, kWorkClassCount> kWorkClassTitles{"Compute", "Communication",
                                                                                "Copies", "Other work"};
inline constexpr std::array<Rgb, kWorkClassCount> kWorkClassColors{0x56b4e9, 0xa469dd, 0x48a06c, 0x94dbff};
/// By IdleCause. Idle time is in warm colours and greys, and work in cool ones.
inline constexpr std::array<Rgb, kIdleCauseCount> kIdleCauseColors{0xe69f00, 0xdd7347, 0xfebda9, 0xf3dc87,
                                                                   0xc3af93, 0xe4e7eb, 0x7c838e, 0xb7bfd1};

// In findings.cpp.

/// Where the time went, in a few sentences and a bar for each device, and then the advice.
Section findingsSection(const Trace& trace, const Analysis& analysis);
Section lacksSection(const Analysis& analysis);
/// For people: "Host was late".
std::string_view titleOf(IdleCause cause);
/// The time of the range from the device's first work to its last.
Time timeInUse(const Analysis& analysis, const DeviceAnalysis& device);

// In details.cpp. Each says so if the trace has nothing for it.

/// Devices, idle time, kernels, markers and operators, calls, launches, copies, memory and occupancy.
std::vector<Section> detailSections(const Trace& trace, const Analysis& analysis);

// In changes.cpp.

/// Its rows lead to the events of `after`.
Section comparisonSection(const Comparison& comparison, const Trace& after);

}  // namespace lanescope::report
