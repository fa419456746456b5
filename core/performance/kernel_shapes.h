#pragma once

// Each kernel's launches by their shape: occupancy, spills and idle lanes.

#include <unordered_map>
#include <vector>

#include "core/performance/architecture.h"
#include "core/trace/trace.h"

namespace lanescope {

/// The timed launches of one kernel, on one device, that had the same needs.
struct KernelShape {
    StringId name = StringId::Empty;
    TrackId device{};
    KernelNeeds needs;
    std::uint64_t count = 0;
    Time time = 0;
    /// The most work-groups of a launch; 0 if unknown.
    std::uint64_t mostGroups = 0;
    /// The time of those with so many groups that the device's throughput bounds them.
    Time timeOfLarge = 0;
    /// The longest.
    EventId example;
    Time exampleDuration = -1;

    /// Absent if the architecture or the group's size is unknown.
    std::optional<Occupancy> occupancy;
    /// The share of lanes that have no work-item, since the group's size is no multiple of the wave's.
    std::optional<double> idleLanes;
};

class ShapeMeter {
public:
    /// Takes any work, and keeps the kernels.
    void add(const Work& work);
    /// The most time first. Launches of which nothing is known are left out.
    std::vector<KernelShape> finish(const Trace& trace) const;

private:
    struct Key {
        StringId name;
        TrackId device;
        KernelNeeds needs;

        friend bool operator==(const Key&, const Key&) = default;
    };
    struct Hash {
        std::size_t operator()(const Key& key) const;
    };

    std::unordered_map<Key, KernelShape, Hash> m_shapes;
};

}  // namespace lanescope
