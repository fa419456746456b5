#include "core/checks/reporter.h"

#include "core/base/grid_order.h"
#include "core/lanes/wave_numbering.h"

namespace lanescope::checks {

LanePlace Reporter::laneOf(const Place& place) const {
    const interpreter::Dispatch& dispatch = m_watcher.dispatch();
    const Dim3 group = dispatch.groupAt(place.group);
    const Dim3 size = dispatch.sizeOfGroup(group);
    const std::uint32_t item = place.wave * dispatch.waveSize() + place.lane;
    return {group, positionInGrid(item, size), place.wave, place.lane,
            lanes::WaveNumbering(dispatch).threadAt(group, place.wave)};
}

std::optional<SourceLocation> Reporter::lineOf(Site site) const {
    const replaying::KernelCode& code = m_watcher.prepared().code();
    std::vector<std::uint64_t> addresses = m_watcher.addressesOf(site);
    for (std::uint64_t& address : addresses) address -= code.loadAddress();
    const std::uint64_t pc = addresses.back();
    addresses.pop_back();
    return code.debugInfo().blame(pc, addresses);
}

std::string Reporter::nameOf(Site site) const {
    if (const auto line = lineOf(site)) return lanescope::toText(*line);
    return '\'' + m_watcher.instructionAt(m_watcher.addressesOf(site).back()).text + '\'';
}

std::pair<const LaunchBuffer*, std::uint64_t> Reporter::bufferAt(std::uint64_t address) const {
    const replaying::PlacedRegion* region = m_watcher.prepared().regionNear(address);
    if (region == nullptr || region->saved->allocation.size == 0) return {};
    const std::uint64_t offset = address - region->address;
    const std::uint64_t inside =
        address < region->address ? 0 : std::min(offset, region->saved->allocation.size - 1);
    const auto index = static_cast<std::size_t>(region - m_watcher.prepared().regions().data());
    return {lanescope::bufferAt(m_dumped.buffers, index, inside), offset};
}

std::string Reporter::nameOf(Location location) const {
    if (location.space != Space::Global)
        return fmt::format("{} byte {}", location.space == Space::Shared ? "LDS" : "private",
                           location.address);
    const auto [buffer, offset] = bufferAt(location.address);
    return buffer != nullptr ? buffer->nameOfElementAt(offset) : fmt::format("{:#x}", location.address);
}

Finding Reporter::findingAt(Kind kind, const Place& place, std::optional<Location> location) const {
    const std::uint64_t pc = m_watcher.addressesOf(place.site).back();
    Finding finding{.kind = kind,
                    .launch = m_dumped.number,
                    .kernel = m_dumped.kernel().name,
                    .lane = laneOf(place),
                    .location = lineOf(place.site),
                    .address = pc - m_watcher.prepared().code().loadAddress(),
                    .instruction = m_watcher.instructionAt(pc).text};
    if (location && location->space == Space::Global) {
        if (const auto [buffer, offset] = bufferAt(location->address); buffer != nullptr)
            finding.element = {buffer->name, buffer->indexAt(offset), buffer->nameOfElementAt(offset)};
    }
    return finding;
}

void Reporter::report(Finding finding) {
    // A line is many instructions, and a race is the same one whichever side came first.
    const std::uint32_t line = finding.location ? finding.location->line : 0;
    const std::uint32_t other =
        finding.kind == Kind::Race && finding.otherLocation ? finding.otherLocation->line : line;
    const std::string key =
        fmt::format("{} {} {} {}", finding.kernel, std::min(line, other), std::max(line, other),
                    finding.location || finding.kind == Kind::Race ? 0 : finding.address.value_or(0));
    m_results.add(std::move(finding), key);
}

}  // namespace lanescope::checks
