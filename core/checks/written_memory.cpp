#include "core/checks/written_memory.h"

#include <algorithm>

#include "core/base/strings.h"

namespace lanescope::checks {

void ByteSet::add(std::uint64_t begin, std::uint64_t end) {
    if (m_hasAll || begin >= end) return;
    if (end - begin >= kPageSize) return addStretch(begin, end);
    for (std::uint64_t at = begin; at < end;) {
        Page& page = m_pages[at / kPageSize];
        do {
            page.set(at++ % kPageSize);
        } while (at < end && at % kPageSize != 0);
    }
}

void ByteSet::addStretch(std::uint64_t begin, std::uint64_t end) {
    for (auto met = m_stretches.lower_bound(begin); met != m_stretches.end() && met->second <= end;
         met = m_stretches.erase(met)) {
        begin = std::min(begin, met->second);
        end = std::max(end, met->first);
    }
    m_stretches.emplace(end, begin);
}

void ByteSet::addAll() {
    m_hasAll = true;
    m_stretches.clear();
    m_pages.clear();
}

bool ByteSet::hasAny(std::uint64_t begin, std::uint64_t end) const {
    const auto stretch = m_stretches.upper_bound(begin);
    if (m_hasAll || (stretch != m_stretches.end() && stretch->second < end)) return true;
    for (std::uint64_t at = begin; at < end; ++at) {
        const auto page = m_pages.find(at / kPageSize);
        if (page != m_pages.end() && page->second.test(at % kPageSize)) return true;
    }
    return false;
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
