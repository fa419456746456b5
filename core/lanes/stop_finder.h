#pragma once

#include "core/lanes/breakpoint_list.h"

namespace lanescope::lanes {

/// A breakpoint or a watchpoint that asks for a stop.
struct Hit {
    /// Where to stop: before the instruction, or for a watchpoint on the way forwards after it.
    Tick tick = 0;
    WaveKey wave;
    Stop stop;
};

/// Looks for hits during one motion. As an observer it sees to the watchpoints.
class StopFinder final : public interpreter::Observer {
public:
    /// Backwards, it is shown earlier and earlier stretches of the past, each from its start to its end.
    StopFinder(const Debuggee& debuggee, const BreakpointList& breakpoints, bool isBackwards);

    /// Those of the enabled breakpoints, in ascending order.
    std::span<const std::uint64_t> addresses() const { return m_addresses; }
    bool hasWatchpoints() const { return !m_watches.empty(); }

    /// Whether the wave stands at a breakpoint whose condition holds for an active lane.
    bool checkBreakpoints(const interpreter::WorkGroup& group, const interpreter::Wave& wave, Tick tick);
    /// The last one.
    const std::optional<Hit>& hit() const { return m_hit; }

    void beforeInstruction(const interpreter::WorkGroup& group, const interpreter::Wave& wave,
                           const interpreter::Op& op) override;
    void beforeAccess(const interpreter::MemoryAccess& access) override;
    void afterInstruction() override;

private:
    using Entry = BreakpointList::Entry;

    struct Watch {
        const Entry* entry = nullptr;
        /// Of an expression: its value when the motion began, or the first that was known.
        std::optional<std::string> value;
        /// Of memory: the lanes that this instruction takes there, and what it held.
        interpreter::LaneMask lanes = 0;
        expression::Value before;
    };

    /// Those of `lanes` for which the condition holds, or cannot be tested. Then `message` says why.
    interpreter::LaneMask passing(const Entry& entry, const interpreter::WorkGroup& group,
                                  const interpreter::Wave& wave, interpreter::LaneMask lanes,
                                  std::string& message) const;
    std::optional<std::string> valueOf(const Watched& watched, const interpreter::WorkGroup& group,
                                       const interpreter::Wave& wave) const;
    expression::Value contentOf(const Watched& watched) const;
    void checkFrame(Watch& watch);
    void checkMemory(Watch& watch);
    void trigger(const Watch& watch, interpreter::LaneMask lanes, WatchEvent event);

    const Debuggee& m_debuggee;
    const BreakpointList& m_breakpoints;
    bool m_isBackwards;
    std::vector<std::uint64_t> m_addresses;
    std::vector<Watch> m_watches;
    std::optional<Hit> m_hit;

    // Of the instruction that is running
    const interpreter::WorkGroup* m_group = nullptr;
    const interpreter::Wave* m_wave = nullptr;
    Tick m_tick = 0;
};

/// The lanes of an access that touch any of so many bytes at a flat address.
interpreter::LaneMask lanesTouching(const interpreter::MemoryAccess& access, std::uint64_t address,
                                    std::uint64_t size);

}  // namespace lanescope::lanes
