#pragma once

// What a lane session tells about a kernel. These are plain values: copy them to any thread.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/dim3.h"
#include "core/debuginfo/source_location.h"

namespace lanescope {

/// Waves are threads 1, 2, ... in the order of their work-groups, with x counting fastest.
using ThreadNumber = std::uint64_t;

enum class LaneState {
    Active,
    Inactive,  ///< Masked off by divergence.
    Unused,    ///< It has no work-item.
    Running,   ///< Its wave is running, which only a live debugger reports.
};

struct LaneInfo {
    LaneState state = LaneState::Unused;
    /// The position in its work-group. Absent for an unused lane.
    std::optional<Dim3> workItem;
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
};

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
};

struct Breakpoint {
    std::uint32_t number = 0;
    /// What was asked for: "scale", "kernels.hip:12", "*0x7f00".
    std::string request;
    /// One for each function or inlined copy that has the code.
    std::vector<CodePlace> places;
    std::uint64_t hits = 0;
};

enum class Motion {
    Continue,
    /// To the next line of the program's own source: into its functions, and over HIP's.
    Step,
    StepInstruction,
};

/// Why the kernel stopped running. The session's selection is where it stopped.
struct Stop {
    enum class Reason { Stepped, Breakpoint, Fault, Interrupted, LaunchEnded };

    Reason reason = Reason::Stepped;
    std::uint32_t breakpoint = 0;
    /// One bit for each lane that was active at the breakpoint.
    std::uint64_t hitLanes = 0;
    /// For a fault: "SIGSEGV, Segmentation fault".
    std::string signal;
    /// Sentences: what the fault was, or whether the ended launch reproduced its recorded output.
    std::string message;
    /// With LaunchEnded: whether it did, if that is known.
    std::optional<bool> matches;
    /// What the kernel printed on the way.
    std::string output;
};

/// ROCgdb's target ids: "AMDGPU Wave 1:1:1:2 (0,0,0)/1" and "AMDGPU Lane 1:1:1:2/4 (0,0,0)[68,0,0]".
std::string waveTargetId(const WaveInfo& wave);
std::string laneTargetId(const WaveInfo& wave, std::uint32_t lane);

}  // namespace lanescope
