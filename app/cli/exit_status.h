#pragma once

// Scripts depend on these; docs/command-line.md lists them.
namespace lanescope::cli::status {

inline constexpr int kFine = 0;
/// A mismatch, or a console command that failed.
inline constexpr int kFoundError = 1;
/// Bad usage, unreadable input or a refusal.
inline constexpr int kRefused = 2;

// `record` and `emulate` return the program's status, so their own failures use the shell's high numbers.
inline constexpr int kLauncherFailed = 125;
inline constexpr int kNotExecutable = 126;
inline constexpr int kNotFound = 127;

}  // namespace lanescope::cli::status
