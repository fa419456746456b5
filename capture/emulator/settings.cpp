#include "capture/emulator/settings.h"

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"

namespace lanescope::emulator {
namespace {

constexpr std::uint32_t kMostGpus = 16;
constexpr std::uint32_t kMostThreads = 1024;

std::string_view textSetting(const char* name, std::string_view fallback) {
    const char* value = std::getenv(name);
    return value && *value != '\0' ? value : fallback;
}

/// `least` is also the default.
std::uint32_t numberSetting(const char* name, std::uint32_t least, std::uint32_t most) {
    const std::string_view text = textSetting(name, "");
    if (text.empty()) return least;
    const auto number = parseNumber<std::uint32_t>(text);
    if (!number || *number < least || *number > most) {
        throw Error(fmt::format("{} is \"{}\"; set it to a number from {} to {}.", name, printable(text),
                                least, most));
    }
    return *number;
}

}  // namespace

Settings Settings::fromEnvironment() {
    return {.model = &findGpuModel(textSetting("LANESCOPE_EMULATOR_ARCH", "gfx90a")),
            .gpuCount = numberSetting("LANESCOPE_EMULATOR_GPUS", 1, kMostGpus),
            .threads = numberSetting("LANESCOPE_EMULATOR_THREADS", 0, kMostThreads),
            .strict = numberSetting("LANESCOPE_EMULATOR_STRICT", 0, 1) == 1};
}

}  // namespace lanescope::emulator
