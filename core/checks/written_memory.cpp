#include "core/checks/written_memory.h"

#include <algorithm>

#include "core/base/strings.h"

namespace lanescope::checks {

void ByteSet::add(std::uint64_t begin, std::uint64_t end) {
    for (std::uint64_t at = begin; at < end && !m_hasAll;) {
        const std::uint64_t pageEnd = std::min(end, (at / kPageSize + 1) * kPageSize);
        const auto [page, isNew] = m_pages.try_emplace(at / kPageSize);
        if (pageEnd - at == kPageSize) {
            page->second.reset();
        } else if (isNew) {
            page->second = std::make_unique<Page>();
        }
        for (; page->second && at < pageEnd; ++at) page->second->set(at % kPageSize);
        at = pageEnd;
    }
}

void ByteSet::addAll() {
    m_hasAll = true;
    m_pages.clear();
}

bool ByteSet::hasAny(std::uint64_t begin, std::uint64_t end) const {
    for (std::uint64_t at = begin; at < end && !m_hasAll; ++at) {
        const auto page = m_pages.find(at / kPageSize);
        if (page != m_pages.end() && (!page->second || page->second->test(at % kPageSize))) return true;
    }
    return m_hasAll;
}

WrittenMemory::WrittenMemory(const Trace& trace, const MemorySweep& sweep) : m_sweep(sweep) {
    const CaptureInfo& info = trace.info();
    for (const NameTotals& totals : trace.totals().byName) {
        if (totals.kind == EventKind::Pause) m_whyUnknown = "recording was off for a while";
        if (totals.kind == EventKind::Call &&
            containsAny(trace.text(totals.name), {"Ipc", "External", "FromGL", "Graphics"}))
            m_whyUnknown = "the program shares memory with another process or API";
    }
    for (const auto& [name, count] : info.excluded) {
        if (containsAny(name, {"Memcpy", "Memset", "clEnqueue", "clCreate", "Launch"}))
            m_whyUnknown = name + " was left out";
    }
    if (!info.losses.empty()) m_whyUnknown = "records were lost";
}

void WrittenMemory::add(const MemoryTransfer& transfer) {
    if (transfer.failed) return;
    if (transfer.writesUnknown) return addAllOf(transfer.process);
    if (const auto freed = m_sweep.findHeld(transfer.process, transfer.freed.address);
        freed && m_sweep.allocations()[*freed].allocation.kind == MemoryKind::Device) {
        m_allocations.erase(*freed);
    }
    const std::optional<MemorySweep::Extent> extent = m_sweep.extentOf(transfer.process, transfer.written);
    if (!extent) return;
    ByteSet& bytes = m_allocations[extent->allocation];
    const bool isWhole =
        extent->begin == 0 && extent->end >= m_sweep.allocations()[extent->allocation].allocation.size;
    isWhole ? bytes.addAll() : bytes.add(extent->begin, extent->end);
}

void WrittenMemory::addAllOf(TrackId process) {
    m_firstUnwritten[process] = m_sweep.allocationsSoFar();
}

WrittenMemory::View WrittenMemory::viewOf(TrackId process, const Allocation& region) {
    const auto extent = m_sweep.extentOf(process, {region.address, 0, region.size});
    if (!m_whyUnknown.empty() || !extent || extent->allocation < m_firstUnwritten[process]) return {};
    // The host writes to any other kind without a call, and a mapping may show what another was given.
    const Allocation& owner = m_sweep.allocations()[extent->allocation].allocation;
    if ((owner.kind != MemoryKind::Device && owner.kind != MemoryKind::Buffer) || owner.parent != 0)
        return {};
    ByteSet& bytes = m_allocations[extent->allocation];
    return bytes.hasAll() ? View{} : View{&bytes, extent->begin};
}

}  // namespace lanescope::checks
