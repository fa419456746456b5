#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "capture/launcher/environment.h"
#include "capture/launcher/installation.h"
#include "core/base/temporary_folder.h"

namespace lanescope {

inline constexpr std::string_view kDefaultEmulatedArchitecture = "gfx90a";

/// Throws Error unless the emulated GPU can be of this architecture.
void requireEmulated(const std::string& architecture);

/// What to put inside a program.
struct Guests {
    bool recorder = false;
    /// The emulated GPU's architecture. Without one, the program gets the real GPU.
    std::optional<std::string> emulatedArchitecture;
};

/// Makes an environment load Lanescope's libraries. Keep it alive for as long as the program runs.
class Preload {
public:
    /// Throws Error if a library is missing or the architecture is not emulated.
    Preload(const Installation& installation, const Guests& guests, Environment& environment);

private:
    /// LD_PRELOAD cannot quote, so an installation with a space in its path is reached through a link here.
    std::optional<TemporaryFolder> m_linkFolder;
};

}  // namespace lanescope
