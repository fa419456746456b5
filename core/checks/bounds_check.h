#pragma once

#include "core/checks/reporter.h"

namespace lanescope::checks {

/// Finds accesses beyond the LDS, which hardware lets pass. The interpreter itself faults at those beyond
/// global and private memory.
class BoundsCheck final : public Check {
public:
    explicit BoundsCheck(Reporter& reporter) : m_reporter(reporter) {}

    void beforeAccess(const Step& step, const MemoryAccess& access) override;

private:
    Reporter& m_reporter;
};

/// Whether all these bytes belong to the kernel's variables or to one of its arguments.
bool isInsideLds(const Step& step, std::uint64_t offset, std::uint32_t size);

/// "reads", "writes" or "atomically changes".
std::string_view verbOf(MemoryAccess::Kind kind);

}  // namespace lanescope::checks
