#pragma once

// The keys of properties that place a process in a job of many. They are stored in files.

namespace lanescope::property {

/// How many processes its launcher started.
inline constexpr const char* kWorldSize = "world size";
/// Where several files are open as one, or the file tells of several machines.
inline constexpr const char* kHost = "host";
/// Where several files are open as one, how many records its own has lost.
inline constexpr const char* kLostRecords = "lost records";
/// The nanoseconds by which its times were moved from its wall clock, to fit the other hosts' collectives.
inline constexpr const char* kClockCorrection = "clock correction";
/// Present if each of its devices has a clock of its own.
inline constexpr const char* kDeviceClocks = "device clocks";
/// Of a capture, present if it has no times. Its events lie at the numbers of their lines.
inline constexpr const char* kOrderOnly = "order only";

// Of a process from one of RCCL's replay logs.
/// "A" for the layout without `acc`, and else "B".
inline constexpr const char* kLogLayout = "log layout";
inline constexpr const char* kLogVersion = "log version";
/// "yes" if a text log has the last line that a clean exit writes, and else "no".
inline constexpr const char* kLogIsClosed = "log is closed";

}  // namespace lanescope::property
