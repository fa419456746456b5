#include "core/lanes/code_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "core/base/error.h"
#include "core/debuginfo/names.h"

namespace lanescope::lanes {
namespace {

std::optional<std::uint64_t> branchTarget(const isa::Instruction& instruction, std::uint64_t address) {
    const std::string& name = instruction.mnemonic;
    if ((name != "s_branch" && !name.starts_with("s_cbranch_")) || instruction.operands.size() != 1 ||
        instruction.operands[0].kind != isa::Operand::Kind::Integer) {
        return std::nullopt;
    }
    return address + instruction.size +
           4 * std::int64_t{static_cast<std::int16_t>(instruction.operands[0].value)};
}

/// Where a wave can go next, within its function.
void addSuccessors(const isa::Instruction& instruction, std::uint64_t address,
                   std::vector<std::uint64_t>& next) {
    if (const auto target = branchTarget(instruction, address)) next.push_back(*target);
    const std::string& name = instruction.mnemonic;
    if (name != "s_branch" && name != "s_endpgm" && name != "s_setpc_b64")
        next.push_back(address + instruction.size);
}

}  // namespace

// Here a `pc` is a device address, and an `address` is one in the ELF file.

CodeMap::CodeMap(const replaying::KernelCode& code)
    : m_code(code),
      m_debugInfo(code.debugInfo()),
      m_decoder(code.elf().target().processor, code.kernel().waveSize) {}

CodePlace CodeMap::placeAt(std::uint64_t pc) const {
    const std::uint64_t address = pc - m_code.loadAddress();
    const ElfSymbol* function = m_debugInfo.functionAt(address);
    // At its first instruction a function has not yet entered one that is inlined into it.
    const bool isEntry = function != nullptr && function->address == address;
    SourceFrame frame = isEntry ? m_debugInfo.framesAt(address).back() : m_debugInfo.frameAt(address);
    CodePlace place{.pc = pc, .function = std::move(frame.function), .location = std::move(frame.location)};
    if (function != nullptr) {
        place.symbol = function->name;
        place.offset = address - function->address;
    }
    place.startsLine =
        place.location && (isEntry || m_debugInfo.frameAt(address - 1).location != place.location);
    if (!place.location) place.location = m_debugInfo.nearestLine(address);
    return place;
}

std::vector<CallFrame> CodeMap::framesOf(const interpreter::Wave& wave, std::size_t most) const {
    std::vector<CallFrame> frames;
    for (std::size_t calls = wave.callStack.size() + 1; calls-- > 0 && frames.size() < most;) {
        const std::uint64_t pc = calls == wave.callStack.size() ? wave.pc : wave.callStack[calls] - 1;
        const auto& own = stepInfoAt(pc).frames;
        for (std::size_t level = own.size(); level-- > 0 && frames.size() < most;)
            frames.push_back({pc, calls, level, own[level].inlining, own[level].isOutermost});
    }
    if (frames.empty())
        frames.push_back({wave.pc, wave.callStack.size(), 0,
                          m_debugInfo.framesAt(wave.pc - m_code.loadAddress()).size() - 1});
    return frames;
}

CodePlace CodeMap::placeOf(const interpreter::Wave& wave, const CallFrame& frame) const {
    CodePlace place = placeAt(wave.pc);
    const bool isInnermost = frame.level + 1 >= stepInfoAt(frame.pc).frames.size();
    if (frame.pc == wave.pc && isInnermost) return place;
    SourceFrame source = m_debugInfo.framesAt(frame.pc - m_code.loadAddress()).at(frame.inlining);
    place.function = std::move(source.function);
    place.location =
        source.location || !isInnermost ? std::move(source.location) : placeAt(frame.pc).location;
    // GDB gives no address for a function whose call is inlined.
    place.startsLine = !isInnermost;
    return place;
}

CodePlace CodeMap::placeOfCaller(const interpreter::Wave& wave, const CallFrame& frame) const {
    CodePlace place = placeOf(wave, frame);
    if (frame.pc == wave.pc) return place;
    const CodePlace call = placeAt(frame.pc);
    place.pc = frame.pc + 1;
    place.symbol = call.symbol;
    place.offset = call.offset + 1;
    return place;
}

const FrameVariables* CodeMap::variablesOf(const CallFrame& frame) const {
    return m_debugInfo.variablesAt(frame.pc - m_code.loadAddress(), frame.inlining);
}

const CodeMap::StepInfo& CodeMap::stepInfoAt(std::uint64_t pc) const {
    const auto [entry, isNew] = m_stepInfo.try_emplace(pc);
    StepInfo& info = entry->second;
    if (!isNew) return info;
    const std::uint64_t address = pc - m_code.loadAddress();
    const ElfSymbol* function = m_debugInfo.functionAt(address);
    const std::vector<SourceFrame> frames = m_debugInfo.framesAt(address);
    for (std::size_t i = frames.size(); i-- > 0;) {
        if (!frames[i].isRuntime) info.frames.push_back({i, i + 1 == frames.size(), frames[i].location});
        if (function != nullptr && function->address == address && !info.frames.empty()) break;
    }
    if (SourceFrame frame = m_debugInfo.frameAt(address); !frame.isRuntime && frame.location) {
        info.location = std::move(frame.location);
        info.isStop = m_debugInfo.isStatement(address) && m_debugInfo.skipPrologue(address) == address;
        info.startsLine = placeAt(pc).startsLine;
    }
    return info;
}

isa::Instruction CodeMap::decodeAt(std::uint64_t address) const {
    return m_decoder.decode(m_code.elf().contentsAt(address));
}

std::vector<DisassemblyLine> CodeMap::disassemble(std::uint64_t pc) const {
    const ElfSymbol* function = m_debugInfo.functionAt(pc - m_code.loadAddress());
    if (function == nullptr) throw Error("No function contains specified address.");
    std::vector<DisassemblyLine> lines;
    for (std::uint64_t address = function->address;
         m_debugInfo.functionAt(address) == function && !m_code.elf().contentsAt(address).empty();) {
        isa::Instruction instruction = decodeAt(address);
        if (const auto target = branchTarget(instruction, address)) {
            instruction.text += fmt::format("  # {:#x}", m_code.loadAddress() + *target);
            if (const ElfSymbol* owner = m_debugInfo.functionAt(*target)) {
                instruction.text +=
                    fmt::format(" <{}+{}>", functionName(owner->name), *target - owner->address);
            }
        }
        lines.push_back({m_code.loadAddress() + address, std::move(instruction.text),
                         m_debugInfo.frameAt(address).location});
        address += instruction.size;
    }
    return lines;
}

std::vector<std::string> CodeMap::functionNames() const {
    std::set<std::string> names;
    for (const ElfSymbol& symbol : m_code.elf().symbols()) {
        if (symbol.kind == ElfSymbol::Kind::Function) names.insert(functionName(symbol.name));
    }
    return {names.begin(), names.end()};
}

std::vector<CodePlace> CodeMap::placesAt(const std::vector<std::uint64_t>& addresses) const {
    std::vector<CodePlace> places;
    places.reserve(addresses.size());
    for (const std::uint64_t address : addresses) places.push_back(placeAt(m_code.loadAddress() + address));
    return places;
}

void CodeMap::requireFile(const std::string& file) const {
    if (m_debugInfo.sourceFiles().empty())
        throw Error("No line number information; build the program with -g.");
    if (!m_debugInfo.hasFile(file)) throw Error(fmt::format("No source file named {}.", file));
}

std::vector<CodePlace> CodeMap::locateFunction(const std::string& name, const std::string& file) const {
    std::vector<CodePlace> places = placesAt(m_debugInfo.addressesOfFunction(name));
    if (!file.empty()) {
        requireFile(file);
        std::erase_if(places, [&](const CodePlace& place) {
            return !place.location || !namesFile(file, place.location->file);
        });
    }
    if (!places.empty()) return places;
    throw Error(
        fmt::format("Function \"{}\" not defined{}.", name, file.empty() ? "" : " in \"" + file + '"'));
}

std::vector<CodePlace> CodeMap::locateLine(const std::string& file, std::uint32_t line) const {
    requireFile(file);
    const auto found = m_debugInfo.addressesOfLine(file, line);
    if (!found) throw Error(fmt::format("No line {} in file \"{}\".", line, file));
    std::set<std::uint64_t> addresses;
    for (const std::vector<std::uint64_t>& pieces : found->copies) addresses.merge(firstOnEachPath(pieces));
    return placesAt({addresses.begin(), addresses.end()});
}

/// The optimiser both scatters a line and duplicates it. A wave should stop once, whichever way it goes.
std::set<std::uint64_t> CodeMap::firstOnEachPath(const std::vector<std::uint64_t>& pieces) const {
    const ElfSymbol* function = m_debugInfo.functionAt(pieces.front());
    std::set<std::uint64_t> first;
    std::unordered_set<std::uint64_t> visited;
    std::vector<std::uint64_t> pending;
    if (function != nullptr && pieces.size() > 1) pending.push_back(function->address);
    while (!pending.empty()) {
        const std::uint64_t address = pending.back();
        pending.pop_back();
        if (m_debugInfo.functionAt(address) != function || !visited.insert(address).second) continue;
        if (std::ranges::binary_search(pieces, address)) {
            first.insert(address);
        } else if (!m_code.elf().contentsAt(address).empty()) {
            addSuccessors(decodeAt(address), address, pending);
        }
    }
    // Only a computed jump may lead there.
    if (first.empty()) first.insert(pieces.front());
    return first;
}

CodePlace CodeMap::locateAddress(std::uint64_t pc) const {
    const bool inFunction = m_debugInfo.functionAt(pc - m_code.loadAddress()) != nullptr;
    if (!inFunction || !std::ranges::binary_search(disassemble(pc), pc, {}, &DisassemblyLine::address)) {
        throw Error(fmt::format("No instruction starts at {:#x}.", pc));
    }
    return placeAt(pc);
}

}  // namespace lanescope::lanes
