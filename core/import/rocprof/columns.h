#pragma once

// The three versions of rocprof, in their three kinds of file, spell the same things differently, and a
// spreadsheet may change the case. Here each has one name, which is mostly that of rocprofv3's CSV.

#include <optional>
#include <string_view>

namespace lanescope::import {

namespace column {

inline constexpr std::string_view kStart = "Start_Timestamp";
inline constexpr std::string_view kEnd = "End_Timestamp";
inline constexpr std::string_view kProcess = "Process_Id";
inline constexpr std::string_view kThread = "Thread_Id";
inline constexpr std::string_view kCorrelation = "Correlation_Id";
inline constexpr std::string_view kDispatch = "Dispatch_Id";
inline constexpr std::string_view kAgent = "Agent_Id";
inline constexpr std::string_view kKernelName = "Kernel_Name";

}  // namespace column

/// Nothing for a name that no version has, such as a hardware counter's.
std::optional<std::string_view> rocprofColumn(std::string_view spelling);

}  // namespace lanescope::import
