#pragma once

// One kernel launch under a debugger: its waves, their lanes and registers, breakpoints, and running.
// The views and the console know only this interface, whether an interpreter or a live debugger is behind it.
//
// One thread at a time may use a session, const methods included. Opening, restart() and resume() can take
// long, so a window keeps the session on a worker thread and copies the values that it shows.
// What a user can get wrong is an Error in GDB's words.

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/lanes/lane_model.h"

namespace lanescope {

class Trace;
struct SavedLaunch;

struct LaunchShape {
    /// Demangled.
    std::string kernel;
    /// In work-groups, and in work-items.
    Dim3 grid;
    Dim3 block;
    std::uint32_t waveSize = 64;
    /// The threads are 1 to waveCount.
    std::uint64_t waveCount = 0;
    bool hasLines = false;
};

class LaneSession {
public:
    virtual ~LaneSession() = default;

    virtual const LaunchShape& shape() const = 0;

    // Waves. Any of them can be reached at once, however large the launch.

    /// Throws Error if the launch has no such thread.
    virtual WaveInfo wave(ThreadNumber thread) const = 0;
    /// The first wave of a work-group.
    virtual ThreadNumber firstThreadOf(Dim3 group) const = 0;
    /// The first thread from `thread` on that has not ended.
    virtual std::optional<ThreadNumber> nextLiveThread(ThreadNumber thread) const = 0;
    /// The special registers, then the scalar and the vector ones. Empty if the wave has ended.
    virtual std::vector<Register> registers(ThreadNumber thread) const = 0;

    // The selection. Each thread remembers its lane. When the launch ends, its last wave stays selected.

    virtual ThreadNumber selectedThread() const = 0;
    virtual std::uint32_t selectedLane() const = 0;
    /// Throws Error for a wave that has ended.
    virtual void selectThread(ThreadNumber thread) = 0;
    /// Throws Error for an unused lane.
    virtual void selectLane(std::uint32_t lane) = 0;

    // Code

    virtual CodePlace placeAt(std::uint64_t pc) const = 0;
    /// The whole function that holds `pc`.
    virtual std::vector<DisassemblyLine> disassemble(std::uint64_t pc) const = 0;
    /// `file` is a SourceLocation's. The same file gives the same object.
    virtual std::shared_ptr<const SourceText> source(const std::string& file) const = 0;
    /// The places that addBreakpoint() would choose, or its Error.
    virtual std::vector<CodePlace> locate(const BreakpointRequest& request) const = 0;
    /// The code object's functions, sorted, as CodePlace::function spells them.
    virtual std::vector<std::string> functionNames() const = 0;

    // Breakpoints. A wave passes one at which none of its lanes is active. It hits one at which it stands,
    // unless it has already stopped there.

    virtual Breakpoint addBreakpoint(const BreakpointRequest& request) = 0;
    virtual void removeBreakpoint(std::uint32_t number) = 0;
    virtual std::vector<Breakpoint> breakpoints() const = 0;

    // Running

    /// Moves the selected wave, and others only as far as it has to wait for them. When it ends, the next
    /// wave is selected: a step stops there, and Continue goes on. `stop` gives Stop::Reason::Interrupted.
    /// The waves that it waits for stop at breakpoints only under Continue. Throws Error once the launch has
    /// ended or faulted, and for a Step in code without lines.
    virtual Stop resume(Motion motion, const std::stop_token& stop = {}) = 0;
    /// Goes back to before the first instruction, with thread 1, lane 0 selected. Breakpoints stay.
    virtual void restart() = 0;
};

/// A session on the interpreter. Throws Error, with what to do, if the launch was not dumped or cannot be
/// interpreted. Throws Cancelled.
std::unique_ptr<LaneSession> openLaneSession(const std::shared_ptr<const Trace>& trace, std::uint64_t launch,
                                             const std::stop_token& stop = {});
std::unique_ptr<LaneSession> openLaneSession(SavedLaunch saved, const std::stop_token& stop = {});

}  // namespace lanescope
