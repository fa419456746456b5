#include "capture/babel/test_plan.h"

#include <fmt/core.h>

#include <bit>

#include "core/base/error.h"
#include "core/base/strings.h"

namespace lanescope::babel {

void requireValid(const TestPlan& plan) {
    // Sizes in bytes must not overflow.
    constexpr std::uint64_t kMostElements = std::uint64_t{1} << 56;
    constexpr std::uint64_t kMostChunks = 16;
    constexpr std::uint64_t kLargestGroup = 1024;
    if (plan.kernels.empty()) throw Error("No kernel is chosen; turn on at least one, such as triad.");
    if (plan.elements == 0U) throw Error("An array needs at least 1 element.");
    if (plan.elements > kMostElements)
        throw Error(fmt::format("No device has room for arrays of {} elements.", *plan.elements));
    if (plan.iterations && *plan.iterations < 2 && !plan.duration)
        throw Error("The number of iterations must be 2 or more, since the first is not counted.");
    if (plan.duration && plan.duration->count() <= 0) throw Error("The duration must be more than 0.");
    if (plan.groupSize && (!std::has_single_bit(*plan.groupSize) || *plan.groupSize > kLargestGroup))
        throw Error(fmt::format("A work-group cannot have {} work-items; give a power of two up to 1024.",
                                *plan.groupSize));
    if (plan.words && (!std::has_single_bit(*plan.words) || *plan.words > 4))
        throw Error(fmt::format("A lane cannot access {} dwords at once; give 1, 2 or 4.", *plan.words));
    if (plan.chunks && (*plan.chunks == 0 || *plan.chunks > kMostChunks))
        throw Error(fmt::format("A work-group cannot have {} chunks; give 1 to 16.", *plan.chunks));
}

void setNontemporal(TestPlan& plan, std::string_view accesses) {
    if (!isOneOf(accesses, {"all", "none", "read", "write"}))
        throw Error(fmt::format("'{}' is no choice of nontemporal accesses; give all, none, read or write.",
                                accesses));
    plan.streamsLoads = isOneOf(accesses, {"all", "read"});
    plan.streamsStores = isOneOf(accesses, {"all", "write"});
}

}  // namespace lanescope::babel
