#pragma once

// What is selected, and how it is read from a trace. The functions may touch the disk.

#include <optional>
#include <vector>

#include "core/analysis/relations.h"

namespace lanescope {

/// An event or a launch, with what it is linked to.
struct Selection {
    /// Names a launch in every snapshot of a growing capture, where its number can shift.
    struct LaunchKey {
        std::uint64_t correlation = 0;
        std::uint32_t part = 0;

        friend bool operator==(const LaunchKey&, const LaunchKey&) = default;
    };

    std::optional<PlacedEvent> event;
    /// Of a call that launched several kernels, the first.
    std::optional<std::uint64_t> launch;
    std::optional<LaunchKey> launchKey;
    /// The event itself if it is a call, or else the call that caused it.
    std::optional<PlacedEvent> call;
    /// The device work of a selected call or operator, or the selected device work alone.
    std::vector<PlacedEvent> work;
    /// When the selected device work was queued and submitted, where its runtime tells.
    std::optional<Time> queued;
    std::optional<Time> submitted;
    std::vector<FlowLink> flows;
};

Selection selectionOf(const Trace& trace, const std::optional<PlacedEvent>& event);

/// Throws Error if there is no such launch.
Selection selectionOfLaunch(const Trace& trace, std::uint64_t number);

/// An event of another snapshot, at its place in this one.
std::optional<PlacedEvent> findAgain(const Trace& trace, const PlacedEvent& earlier);
Selection findAgain(const Trace& trace, const Selection& earlier);

}  // namespace lanescope
