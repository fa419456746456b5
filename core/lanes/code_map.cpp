#include "core/lanes/code_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/debuginfo/names.h"

namespace lanescope::lanes {

// Here a `pc` is a device address, and an `address` is one in the ELF file.

CodeMap::CodeMap(const replaying::KernelCode& code)
    : m_code(code), m_debugInfo(code.debugInfo()), m_decoder(code.elf().target().processor) {}

CodePlace CodeMap::placeAt(std::uint64_t pc) const {
    const std::uint64_t address = pc - m_code.loadAddress();
    SourceFrame frame = m_debugInfo.frameAt(address);
    CodePlace place{.pc = pc, .function = std::move(frame.function), .location = std::move(frame.location)};
    if (const ElfSymbol* function = m_debugInfo.functionAt(address)) {
        place.symbol = function->name;
        place.offset = address - function->address;
    }
    place.startsLine =
        place.location && (place.offset == 0 || m_debugInfo.frameAt(address - 1).location != place.location);
    // Code that the compiler gave no line, such as a change of the execution mask, counts to the line before.
    if (!place.location) place.location = m_debugInfo.blame(address);
    return place;
}

const CodeMap::StepInfo& CodeMap::stepInfoAt(std::uint64_t pc) const {
    const auto [entry, isNew] = m_stepInfo.try_emplace(pc);
    if (!isNew) return entry->second;
    const std::uint64_t address = pc - m_code.loadAddress();
    if (SourceFrame frame = m_debugInfo.frameAt(address); !frame.isRuntime && frame.location) {
        entry->second = {
            .location = std::move(frame.location),
            .isStop = m_debugInfo.isStatement(address) && m_debugInfo.skipPrologue(address) == address,
            .startsLine = placeAt(pc).startsLine};
    }
    return entry->second;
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

std::vector<CodePlace> CodeMap::locateFunction(const std::string& name) const {
    const std::vector<std::uint64_t> addresses = m_debugInfo.addressesOfFunction(name);
    if (addresses.empty()) throw Error(fmt::format("Function \"{}\" not defined.", name));
    return placesAt(addresses);
}

std::vector<CodePlace> CodeMap::locateLine(const std::string& file, std::uint32_t line) const {
    if (m_debugInfo.sourceFiles().empty())
        throw Error("No line number information; build the program with -g.");
    if (!m_debugInfo.hasFile(file)) throw Error(fmt::format("No source file named {}.", file));
    const auto found = m_debugInfo.addressesOfLine(file, line);
    if (!found) throw Error(fmt::format("No line {} in file \"{}\".", line, file));
    return placesAt(found->addresses);
}

CodePlace CodeMap::locateAddress(std::uint64_t pc) const {
    const bool inFunction = m_debugInfo.functionAt(pc - m_code.loadAddress()) != nullptr;
    if (!inFunction || !std::ranges::binary_search(disassemble(pc), pc, {}, &DisassemblyLine::address)) {
        throw Error(fmt::format("No instruction starts at {:#x}.", pc));
    }
    return placeAt(pc);
}

}  // namespace lanescope::lanes
