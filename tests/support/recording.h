#pragma once

#include "core/trace/trace.h"
#include "tests/support/process.h"

namespace lanescope::test {

using Strings = std::vector<std::string>;

/// A capture, and how the run that made it went.
struct Recording {
    ProcessResult run;
    std::shared_ptr<const Trace> trace;

    /// The number that the program printed after this name.
    std::uint64_t reported(const std::string& name) const;
    /// By start, across all tracks or on one.
    std::vector<PlacedEvent> events(EventKind kind, std::optional<TrackId> track = {}) const;
    std::vector<PlacedEvent> calls(std::string_view wanted) const;
    /// The calls that the program's author wrote, without those that register its code.
    Strings callNames() const;
    std::string name(const Event& event) const { return std::string(trace->text(event.name)); }
    /// "name=value" for each of a call's values.
    Strings values(const PlacedEvent& call) const;
    /// "type name=value" for each argument of a launch, with pointers as "allocation+offset".
    Strings arguments(std::uint64_t launch) const;
    std::vector<TrackId> tracks(TrackKind kind) const;
    std::size_t untimed(EventKind kind) const;
    /// In the order of the processes' first appearance.
    std::vector<int> launchesByProcess() const;
};

}  // namespace lanescope::test
