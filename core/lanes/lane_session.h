#pragma once

// One kernel launch under a debugger: its waves, their lanes and registers, breakpoints, and running.
// The views and the console know only this interface, whether an interpreter or a live debugger is behind it.
//
// One thread at a time may use a session, const methods included. Opening, restart() and resume() can take
// long, so a window keeps the session on a worker thread and copies the values that it shows.
// What a user can get wrong is an Error in GDB's words.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/expression/print_options.h"
#include "core/lanes/lane_model.h"

namespace lanescope {

class LaunchStudy;
class Trace;
struct SavedLaunch;

/// What a replay can do, and a live program cannot.
class ReplayControl {
public:
    /// Takes the launch to where the selected wave has executed so many instructions. It passes breakpoints.
    virtual Stop goToStep(std::uint64_t step, const std::stop_token& stop) = 0;
    /// Runs the launch from its start, and stops it just before the last write to any of those bytes of
    /// global memory, with the writing lane selected. If there is none, it is at its start, with
    /// Stop::Reason::NoHistory.
    virtual Stop runToLastWrite(std::uint64_t address, std::uint64_t size, const std::stop_token& stop) = 0;
    /// Where the kernel sees a byte of one of the dump's regions.
    virtual std::uint64_t addressOf(std::size_t region, std::uint64_t offset) const = 0;
    virtual WaveMemory memoryOf(ThreadNumber thread) const = 0;
    /// By their numbers, with x counting fastest: from the first of each range to one past its last.
    virtual std::map<std::uint64_t, std::uint64_t> endedGroups() const = 0;
    virtual std::shared_ptr<const LaunchStudy> study() const = 0;

protected:
    ~ReplayControl() = default;
};

class LaneSession {
public:
    virtual ~LaneSession() = default;

    virtual const LaunchShape& shape() const = 0;
    /// Null for a live program.
    virtual ReplayControl* replayControl() { return nullptr; }

    // Waves. Any of them can be reached at once, however large the launch.

    /// Throws Error if the launch has no such thread.
    virtual WaveInfo wave(ThreadNumber thread) const = 0;
    /// One of a work-group's waves. Throws Error if there is no such work-group.
    virtual ThreadNumber threadAt(Dim3 group, std::uint32_t index) const = 0;
    /// The first thread from `thread` on that has not ended.
    virtual std::optional<ThreadNumber> nextLiveThread(ThreadNumber thread) const = 0;
    /// The special registers, then the scalar and the vector ones. Empty if the wave has ended.
    virtual std::vector<Register> registers(ThreadNumber thread) const = 0;
    /// The lines of "info agents" and its kin.
    virtual std::string describe(Subject subject, std::string_view arguments) const = 0;

    // The selection. Each thread remembers its lane. When the launch ends, its last wave stays selected.

    virtual LaneFocus focus() const = 0;
    ThreadNumber selectedThread() const { return focus().thread; }
    std::uint32_t selectedLane() const { return focus().lane; }
    /// Throws Error for a wave that has ended.
    virtual void selectThread(ThreadNumber thread) = 0;
    /// Throws Error for an unused lane.
    virtual void selectLane(std::uint32_t lane) = 0;
    /// It lasts until the next motion or selectThread().
    virtual void selectFrame(std::uint32_t frame) = 0;

    // Values

    /// The innermost first, inlined calls among them. HIP's own functions are left out.
    virtual std::vector<LaneFrame> frames(ThreadNumber thread, std::uint32_t lane,
                                          std::uint32_t most) const = 0;
    /// Those of inner blocks come first, and the parameters last.
    virtual std::vector<LaneVariable> variables(LaneFocus focus, const PrintOptions& options) const = 0;
    virtual LaneReading evaluate(std::string_view expression, LaneFocus focus,
                                 const PrintOptions& options) const = 0;
    /// Adds the value to the history. Its text starts with its number there: "$1 = ".
    virtual LaneReading print(std::string_view expression, LaneFocus focus, const PrintOptions& options) = 0;
    /// Adds the lines of `x` to `text`, as far as memory can be read. With no `start`, it goes on from the
    /// last.
    virtual void examine(std::string_view start, LaneFocus focus, const Examination& how,
                         std::string& text) = 0;

    // Code

    virtual CodePlace placeAt(std::uint64_t pc) const = 0;
    /// The whole function that holds `pc`.
    virtual std::vector<DisassemblyLine> disassemble(std::uint64_t pc) const = 0;
    /// `file` is a SourceLocation's. The same file gives the same object.
    virtual std::shared_ptr<const SourceText> source(const std::string& file) const = 0;
    /// Source files under `from` that are missing are looked for under `to`, on this machine.
    virtual void substitutePath(const std::string& from, const std::string& to) = 0;
    /// The places that addBreakpoint() would choose, or its Error.
    virtual std::vector<CodePlace> locate(const BreakpointRequest& request) const = 0;
    /// The code object's functions, sorted, as CodePlace::function spells them.
    virtual std::vector<std::string> functionNames() const = 0;

    // Breakpoints. A wave passes one at which none of its lanes is active. It hits one at which it stands,
    // unless it has already stopped there.

    virtual Breakpoint addBreakpoint(const BreakpointRequest& request) = 0;
    /// The expression is that of the selected lane and frame.
    virtual Breakpoint addWatchpoint(const std::string& expression, Breakpoint::Kind kind,
                                     const std::string& condition) = 0;
    virtual void removeBreakpoint(std::uint32_t number) = 0;
    virtual void setCondition(std::uint32_t number, const std::string& condition) = 0;
    virtual void enableBreakpoint(std::uint32_t number, bool isEnabled) = 0;
    virtual std::vector<Breakpoint> breakpoints() const = 0;

    // Running

    /// Moves the selected wave, and others only as far as it has to wait for them. When it ends, the next
    /// wave is selected: a step stops there, and Continue goes on. `stop` gives Stop::Reason::Interrupted.
    /// The waves that it waits for stop at breakpoints only under Continue. Backwards, all waves return to
    /// how they were. Throws Error for a Step in code without lines, and forwards once the launch has ended
    /// or faulted.
    virtual Stop resume(Motion motion, const std::stop_token& stop = {}) = 0;
    /// Goes back to before the first instruction, with thread 1, lane 0 selected. Breakpoints stay.
    virtual void restart() = 0;
};

/// How an OpenCL kernel is built, if its own binary is not one that the interpreter runs.
struct RecompileOptions {
    std::string architecture = "gfx90a";
    /// 0 for the architecture's usual one.
    unsigned waveSize = 0;
    /// An optimiser loses variables.
    bool optimises = false;
};

/// A session on the interpreter. Throws Error, with what to do, if the launch was not dumped or cannot be
/// interpreted. Throws Cancelled.
std::unique_ptr<LaneSession> openLaneSession(const std::shared_ptr<const Trace>& trace, std::uint64_t launch,
                                             const std::stop_token& stop = {});
std::unique_ptr<LaneSession> openLaneSession(SavedLaunch saved, const std::stop_token& stop = {});
std::unique_ptr<LaneSession> openLaneSession(SavedLaunch saved, const RecompileOptions& options,
                                             const std::stop_token& stop);

}  // namespace lanescope
