#include "core/checks/bounds_check.h"

namespace lanescope::checks {

bool isInsideLds(const Step& step, std::uint64_t offset, std::uint32_t size) {
    const auto overlaps = [&](const auto& gap) { return offset < gap.second && offset + size > gap.first; };
    return offset + size <= step.watcher->dispatch().settings().ldsSize &&
           std::ranges::none_of(step.watcher->prepared().arguments().ldsGaps, overlaps);
}

std::string_view verbOf(MemoryAccess::Kind kind) {
    return kind == MemoryAccess::Kind::Load    ? "reads"
           : kind == MemoryAccess::Kind::Store ? "writes"
                                               : "atomically changes";
}

void BoundsCheck::beforeAccess(const Step& step, const MemoryAccess& access) {
    // Compilers read ahead of a condition, since that is harmless here. UninitializedCheck sees whether the
    // value is used.
    if (access.space != Space::Shared || access.kind == MemoryAccess::Kind::Load) return;
    interpreter::forEachLane(access.lanes, [&](unsigned lane) {
        const std::uint64_t offset = access.addressOf(lane);
        if (isInsideLds(step, offset, access.size) ||
            !m_reporter.isNew(Kind::OutOfBounds, step.place(lane).site))
            return;
        const std::uint32_t size = step.watcher->dispatch().settings().ldsSize;
        Finding finding = m_reporter.findingAt(Kind::OutOfBounds, step.place(lane));
        finding.message = fmt::format("In {}, it {} LDS byte {}, {}.", m_reporter.nameOf(step.place(lane)),
                                      verbOf(access.kind), static_cast<std::int32_t>(offset),
                                      offset + access.size <= size || m_reporter.isOpenCl()
                                          ? "outside the local memory that it was given"
                                          : "outside the work-group's " + formatCount(size, "byte"));
        m_reporter.report(std::move(finding));
    });
}

}  // namespace lanescope::checks
