#include "core/checks/finding.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/debuginfo/names.h"

namespace lanescope::checks {
namespace {

constexpr std::array<std::string_view, kKindCount> kNames{
    "nan",       "out-of-bounds", "race",           "uninitialized",       "barrier-divergence",
    "api-error", "leak",          "use-after-free", "collective-mismatch", "collective-missing"};

}  // namespace

std::string_view toText(Kind kind) {
    return kNames.at(toNumber(kind));
}

std::optional<Kind> kindNamed(std::string_view name) {
    const auto* found = std::ranges::find(kNames, name);
    return found == kNames.end() ? std::nullopt : std::optional(static_cast<Kind>(found - kNames.begin()));
}

std::string toText(const LanePlace& place) {
    return fmt::format("work-item ({},{},{}) of work-group ({},{},{})", place.workItem.x, place.workItem.y,
                       place.workItem.z, place.group.x, place.group.y, place.group.z);
}

std::string fullMessage(const Finding& finding) {
    std::string place =
        finding.launch ? fmt::format("Launch {} ({})", *finding.launch, shortKernelName(finding.kernel)) : "";
    if (finding.location) place += (place.empty() ? "At " : ", at ") + lanescope::toText(*finding.location);
    return place.empty() ? finding.message : place + ": " + finding.message;
}

}  // namespace lanescope::checks
