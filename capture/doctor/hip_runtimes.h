#pragma once

// Looks at HIP runtimes.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lanescope {

/// Those that the loader finds by name, and those under $ROCM_PATH and /opt/rocm.
std::vector<std::filesystem::path> installedHipRuntimes();

/// The HIP functions that a library exports, sorted. Throws Error if it is no HIP runtime.
std::vector<std::string> hipExports(const std::filesystem::path& runtime);

/// Starts the runtime on the emulated GPU and has it fill device memory, which runs a kernel.
/// Returns what went wrong, if anything did.
std::optional<std::string> tryOnEmulator(const std::filesystem::path& runtime,
                                         const std::filesystem::path& emulator);

}  // namespace lanescope
