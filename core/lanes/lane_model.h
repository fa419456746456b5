#pragma once

// What a lane session tells about a kernel. These are plain values: copy them to any thread.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/dim3.h"
#include "core/debuginfo/source_location.h"

namespace lanescope {

/// Waves are threads 1, 2, ... in the order of their work-groups, with x counting fastest.
using ThreadNumber = std::uint64_t;

enum class LaneState {
    Active,
    Inactive,  ///< Masked off by divergence.
    Unused,    ///< It has no work-item.
    Running,   ///< Its wave is running in the background.
};

struct LaneInfo {
    LaneState state = LaneState::Unused;
    /// The position in its work-group. Absent for an unused lane.
    std::optional<Dim3> workItem;
    /// A live debugger's own name for it.
    std::string targetId;
};

enum class WaveState { Stopped, AtBarrier, Faulted, Ended };

/// A place in the kernel's code.
struct CodePlace {
    /// A device address.
    std::uint64_t pc = 0;
    /// Empty where it is not known.
    std::string function;
    std::optional<SourceLocation> location;
    /// The function symbol that holds `pc`, and the distance from its start.
    std::string symbol;
    std::uint64_t offset = 0;
    /// Whether the line's code, or this piece of it, starts here.
    bool startsLine = false;
};

struct WaveInfo {
    ThreadNumber thread = 0;
    Dim3 group;
    std::uint32_t indexInGroup = 0;
    /// A wave that has ended has no place or registers, and its used lanes are inactive.
    WaveState state = WaveState::Stopped;
    /// Within HIP's own functions, its `function` and `location` are those of the program's call.
    CodePlace place;
    /// 32 or 64 of them. The used ones come first.
    std::vector<LaneInfo> lanes;
    std::uint32_t usedLanes = 0;
    /// The instructions that it has executed, in a replay.
    std::uint64_t step = 0;
    /// A live debugger's own name for it.
    std::string targetId;

    /// A live program's host threads are listed among the waves.
    bool isHostThread() const { return lanes.empty(); }
};

/// Where names are looked up. Frame 0 is the innermost.
struct LaneFocus {
    ThreadNumber thread = 0;
    std::uint32_t lane = 0;
    std::uint32_t frame = 0;
};

/// The value of a variable or an expression.
struct LaneReading {
    /// As GDB shows it. If it is not known, why not: "<optimized out>".
    std::string text;
    /// These are empty or 0 where a live debugger does not say.
    std::string type;
    std::uint64_t size = 0;
    std::optional<std::uint64_t> address;
    std::optional<double> number;
    std::optional<std::int64_t> integer;
    bool isKnown = false;
    bool isScalar = false;
    /// It has an element for each lane, as a vector register does.
    bool isVector = false;
    /// It lies in the LDS or in private memory.
    bool isLocal = false;
    /// It rests on a parameter as it was passed to the launch, since the code no longer keeps that parameter.
    bool isFromEntry = false;
};

struct LaneVariable {
    std::string name;
    bool isParameter = false;
    LaneReading value;
};

struct LaneFrame {
    /// In a caller, the pc is where it will go on.
    CodePlace place;
    std::vector<LaneVariable> arguments;
};

struct WaveMemory {
    Bytes lds;
    /// For each 32-bit word of private memory up to the last that was used, each used lane's.
    std::vector<std::vector<std::uint32_t>> privateWords;
};

enum class Subject { Agents, Queues, Dispatches };

/// "agents".
std::string_view toText(Subject subject);

struct Register {
    enum class Kind { Special, Scalar, Vector };

    /// "pc", "exec", "s4", "v0", "a3".
    std::string name;
    Kind kind = Kind::Special;
    /// 32 or 64.
    std::uint32_t bits = 32;
    /// One for each lane in a Vector; otherwise one.
    std::vector<std::uint64_t> values;
};

struct DisassemblyLine {
    std::uint64_t address = 0;
    std::string text;
    std::optional<SourceLocation> location;
};

struct SourceText {
    /// Without their line ends. Line n is lines[n - 1].
    std::vector<std::string> lines;
    /// If there are no lines, why not, as a sentence.
    std::string missing;
};

/// Where to stop. With neither a function, a line nor an address, it is the selected wave's pc.
struct BreakpointRequest {
    std::string function;
    /// A whole path or its last parts. If empty, `line` is in the selected wave's file.
    std::string file;
    std::uint32_t line = 0;
    std::optional<std::uint64_t> address;
    /// An expression. Only the lanes for which it holds hit the breakpoint.
    std::string condition;
    /// 0 for all.
    ThreadNumber thread = 0;
};

struct Breakpoint {
    /// The last three are watchpoints. Write stops only if the value changes.
    enum class Kind { Code, Write, Read, Access };

    std::uint32_t number = 0;
    /// What was asked for: "scale", "kernels.hip:12", "*0x7f00"; or what is watched.
    std::string request;
    /// One for each function or inlined copy that has the code.
    std::vector<CodePlace> places;
    std::uint64_t hits = 0;
    Kind kind = Kind::Code;
    std::string condition;
    ThreadNumber thread = 0;
    bool isEnabled = true;
};

enum class Motion {
    Continue,
    /// To the next line of the program's own source: into its functions, and over HIP's.
    Step,
    StepInstruction,
    /// These two pass over calls.
    Next,
    NextInstruction,
    /// Out of the selected frame.
    Finish,
    /// The same backwards, in the same order.
    ReverseContinue,
    ReverseStep,
    ReverseStepInstruction,
    ReverseNext,
    ReverseNextInstruction,
    ReverseFinish,
};

constexpr bool isReverse(Motion motion) {
    return motion >= Motion::ReverseContinue;
}

constexpr Motion forwardFormOf(Motion motion) {
    return static_cast<Motion>(static_cast<int>(motion) % static_cast<int>(Motion::ReverseContinue));
}

struct WatchEvent {
    /// In the direction of the motion. The first is empty if the value was only read, or stayed the same.
    std::string oldValue;
    std::string newValue;
    /// The function that held the value has been left, and the watchpoint is deleted.
    bool hasLeftScope = false;
};

/// Why the kernel stopped running. The session's selection is where it stopped.
struct Stop {
    enum class Reason {
        Stepped,
        Breakpoint,
        Fault,
        Interrupted,
        LaunchEnded,
        Watchpoint,
        NoHistory,  ///< There was nothing earlier to stop at.
        Found,      ///< ReplayControl::runToLastWrite() has arrived.
    };

    Reason reason = Reason::Stepped;
    std::uint32_t breakpoint = 0;
    /// One bit for each lane that hit the breakpoint or the watchpoint.
    std::uint64_t hitLanes = 0;
    /// For a fault: "SIGSEGV, Segmentation fault".
    std::string signal;
    /// Sentences: what the fault was, or whether the ended launch reproduced its recorded output.
    std::string message;
    /// With LaunchEnded: whether it did, if that is known.
    std::optional<bool> matches;
    /// What the kernel printed on the way.
    std::string output;
    WatchEvent watch;
    /// After Finish, what the function returned to the selected lane, if that is known: "$3 = 12".
    std::string returned;
    /// The breakpoints that were hit together with `breakpoint`, each with its lanes.
    std::map<std::uint32_t, std::uint64_t> otherHits;
};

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
    std::string architecture;
    /// An OpenCL kernel was built again from its source, so the code is not what ran in the recording.
    bool isRecompiled = false;
    /// A debugger runs a program. Then all of this follows the selected wave, and `grid` is 0 without one.
    bool isLive = false;
};

/// Throws Error if the grid has no such work-group.
void requireGroup(const LaunchShape& shape, Dim3 group);

/// ROCgdb's target ids: "AMDGPU Wave 1:1:1:2 (0,0,0)/1" and "AMDGPU Lane 1:1:1:2/4 (0,0,0)[68,0,0]".
std::string waveTargetId(const WaveInfo& wave);
std::string laneTargetId(const WaveInfo& wave, std::uint32_t lane);

}  // namespace lanescope
