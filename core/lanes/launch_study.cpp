#include "core/lanes/launch_study.h"

#include <fmt/core.h>

#include "core/base/text.h"

namespace lanescope {

std::string AccessSummary::where() const {
    return place.location ? toText(*place.location) : fmt::format("{}+{}", place.function, place.offset);
}

std::string_view AccessSummary::kind() const {
    if (isLds) return isWrite ? "LDS store" : "LDS load";
    return isWrite ? "global store" : "global load";
}

std::string AccessSummary::verdict() const {
    const double times =
        static_cast<double>(cost) / static_cast<double>(std::max<std::uint64_t>(idealCost, 1));
    // Neighbouring addresses that merely straddle a line cost up to twice as much.
    if (times <= (isLds ? 1 : 2)) return {};
    return fmt::format("{}, {:.1f} times", isLds ? "bank conflicts" : "uncoalesced", times);
}

std::string LaunchProfile::caption() const {
    return fmt::format("A cost is in {}-byte cache lines, or in LDS cycles. It covers {} ({}).",
                       cacheLineSize, isComplete ? "the whole launch" : "only the launch's start",
                       formatCount(waves, "wave"));
}

}  // namespace lanescope
