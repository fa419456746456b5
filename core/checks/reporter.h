#pragma once

// Turns what a check saw in a run into a finding, in the words of the kernel's source.

#include <set>

#include "core/buffers/dumped_launch.h"
#include "core/checks/results.h"
#include "core/checks/watcher.h"

namespace lanescope::checks {

class Reporter {
public:
    /// It borrows all three.
    Reporter(const DumpedLaunch& dumped, Watcher& watcher, Results& results)
        : m_dumped(dumped), m_watcher(watcher), m_results(results) {}

    /// True only the first time. Wording a finding is slow, and a fault tends to recur in every lane.
    bool isNew(Kind kind, Site site, Site other = 0) {
        return m_seen.emplace(kind, std::min(site, other), std::max(site, other)).second;
    }

    /// With the launch, the lane, the line and the element, but no message.
    Finding findingAt(Kind kind, const Place& place, std::optional<Location> location = {}) const;
    void report(Finding finding);
    void skip(const std::string& sentence) { m_results.skip(m_dumped.number, sentence, sentence); }

    /// "out[17]", "LDS byte 256", "private byte 12".
    std::string nameOf(Location location) const;
    /// "work-item (5,0,0) of work-group (1,0,0)".
    std::string nameOf(const Place& place) const { return toText(laneOf(place)); }
    /// "blur.hip:12", or else the instruction.
    std::string nameOf(Site site) const;
    std::optional<SourceLocation> lineOf(Site site) const;

    /// The buffer at a device address, with the address as an offset of its region.
    std::pair<const LaunchBuffer*, std::uint64_t> bufferAt(std::uint64_t address) const;
    bool isOpenCl() const { return m_dumped.kernel().api == Api::OpenCl; }

private:
    LanePlace laneOf(const Place& place) const;

    const DumpedLaunch& m_dumped;
    Watcher& m_watcher;
    Results& m_results;
    std::set<std::tuple<Kind, Site, Site>> m_seen;
};

}  // namespace lanescope::checks
