#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/interpreter/wave.h"
#include "core/isa/decoder.h"
#include "core/lanes/lane_model.h"
#include "core/replay/kernel_code.h"

namespace lanescope::lanes {

/// A function of the program's own that a wave is in. It may be an inlined one.
struct CallFrame {
    /// The wave's pc, or in a caller an address within the call.
    std::uint64_t pc = 0;
    /// How many real calls lead to its code, and how many inlined ones of the program's own from there.
    std::size_t calls = 0;
    std::size_t level = 0;
    /// Its place among DebugInfo::framesAt().
    std::size_t inlining = 0;
    /// It is not inlined.
    bool isOutermost = true;
};

/// Goes between device addresses and the source of a kernel's code, which it borrows. One thread at a time.
class CodeMap {
public:
    /// What stepping by line needs to know of an instruction.
    struct StepInfo {
        struct Frame {
            std::size_t inlining = 0;
            bool isOutermost = true;
            std::optional<SourceLocation> location;
        };

        /// The program's own, the outermost first.
        std::vector<Frame> frames;
        /// Absent where the instruction has no line in the program's own source.
        std::optional<SourceLocation> location;
        /// Whether a step that comes from another line stops here.
        bool isStop = false;
        bool startsLine = false;
    };

    explicit CodeMap(const replaying::KernelCode& code);

    CodePlace placeAt(std::uint64_t pc) const;
    /// The innermost first. There is at least one.
    std::vector<CallFrame> framesOf(const interpreter::Wave& wave, std::size_t most = SIZE_MAX) const;
    CallFrame innermostFrame(const interpreter::Wave& wave) const { return framesOf(wave, 1).front(); }
    /// The frame's function and line, with the wave's pc; and the same with the pc at which that frame goes
    /// on.
    CodePlace placeOf(const interpreter::Wave& wave, const CallFrame& frame) const;
    CodePlace placeOfCaller(const interpreter::Wave& wave, const CallFrame& frame) const;
    const FrameVariables* variablesOf(const CallFrame& frame) const;
    const StepInfo& stepInfoAt(std::uint64_t pc) const;
    /// The whole function that holds `pc`. Throws Error if there is none.
    std::vector<DisassemblyLine> disassemble(std::uint64_t pc) const;
    std::vector<std::string> functionNames() const;

    /// These give at least one place, or throw Error in GDB's words. A function's `file` may be empty.
    std::vector<CodePlace> locateFunction(const std::string& name, const std::string& file) const;
    std::vector<CodePlace> locateLine(const std::string& file, std::uint32_t line) const;
    CodePlace locateAddress(std::uint64_t pc) const;

private:
    void requireFile(const std::string& file) const;
    std::vector<CodePlace> placesAt(const std::vector<std::uint64_t>& addresses) const;
    std::set<std::uint64_t> firstOnEachPath(const std::vector<std::uint64_t>& pieces) const;
    isa::Instruction decodeAt(std::uint64_t address) const;

    const replaying::KernelCode& m_code;
    const DebugInfo& m_debugInfo;
    isa::Decoder m_decoder;
    mutable std::unordered_map<std::uint64_t, StepInfo> m_stepInfo;
};

}  // namespace lanescope::lanes
