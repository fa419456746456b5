#include "core/isa/decoder.h"

#include <fmt/core.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/TargetParser.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/isa/assembly_parser.h"

namespace lanescope::isa {
namespace {

constexpr const char* kTriple = "amdgcn-amd-amdhsa";

const llvm::Target& amdgpuTarget() {
    static const llvm::Target* const target = [] {
        LLVMInitializeAMDGPUTargetInfo();
        LLVMInitializeAMDGPUTargetMC();
        LLVMInitializeAMDGPUDisassembler();
        std::string error;
        return llvm::TargetRegistry::lookupTarget(kTriple, error);
    }();
    return *target;
}

std::uint32_t firstWord(ByteView code) {
    std::uint32_t word = 0;
    std::copy_n(code.begin(), std::min(code.size(), sizeof word), reinterpret_cast<std::byte*>(&word));
    return word;
}

/// LLVM decodes the reserved values of SDWA's selectors, and then crashes in printing them.
bool hasReservedSelector(llvm::StringRef name, ByteView code) {
    constexpr unsigned kReservedSelector = 7;
    constexpr unsigned kReservedFill = 3;
    if (!name.contains("_sdwa")) return false;
    const std::uint32_t word = firstWord(code.subspan(sizeof word));
    const auto isReserved = [word](unsigned bit) { return (word >> bit & 7) == kReservedSelector; };
    // A comparison has its destination in the bits of the last two.
    return isReserved(16) || isReserved(24) ||
           (!name.starts_with("V_CMP") && (isReserved(8) || (word >> 11 & 3) == kReservedFill));
}

/// LLVM writes some constants as prose, such as hwreg(HW_REG_MODE, 4, 2). Each is the first word's low half.
void restoreSymbolicConstants(Instruction& instruction, std::uint32_t word) {
    for (Operand& operand : instruction.operands) {
        if (operand.kind == Operand::Kind::Integer && operand.value == kSymbolic)
            operand.value = word & 0xFFFF;
    }
    for (Modifier& modifier : instruction.modifiers) {
        if (modifier.value == kSymbolic) modifier.value = word & 0xFFFF;
    }
}

}  // namespace

struct Decoder::Llvm {
    Llvm(const llvm::Target& target, std::string_view architecture, const char* features)
        : registers(target.createMCRegInfo(kTriple)),
          syntax(target.createMCAsmInfo(*registers, kTriple, options)),
          subtarget(target.createMCSubtargetInfo(kTriple, architecture, features)),
          instructions(target.createMCInstrInfo()),
          context(llvm::Triple(kTriple), syntax.get(), registers.get(), subtarget.get()),
          disassembler(target.createMCDisassembler(*subtarget, context)),
          printer(target.createMCInstPrinter(llvm::Triple(kTriple), 0, *syntax, *instructions, *registers)) {}

    std::mutex mutex;
    llvm::MCTargetOptions options;
    std::unique_ptr<llvm::MCRegisterInfo> registers;
    std::unique_ptr<llvm::MCAsmInfo> syntax;
    std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
    std::unique_ptr<llvm::MCInstrInfo> instructions;
    llvm::MCContext context;
    std::unique_ptr<llvm::MCDisassembler> disassembler;
    std::unique_ptr<llvm::MCInstPrinter> printer;
};

Decoder::Decoder(std::string_view architecture, unsigned waveSize) {
    // LLVM ends the process when asked to disassemble for a processor older than gfx8.
    constexpr unsigned kOldestGeneration = 8;
    if (llvm::AMDGPU::getIsaVersion(architecture).Major < kOldestGeneration ||
        llvm::AMDGPU::parseArchAMDGCN(architecture) == llvm::AMDGPU::GK_NONE) {
        throw Error(fmt::format("Code for {} cannot be disassembled; that needs a newer LLVM than {}.",
                                printable(architecture), LLVM_VERSION_MAJOR));
    }
    m_llvm = std::make_unique<Llvm>(
        amdgpuTarget(), architecture,
        waveSize == 32 ? "+wavefrontsize32,-wavefrontsize64" : "-wavefrontsize32,+wavefrontsize64");
}

Decoder::~Decoder() = default;

Instruction Decoder::decode(ByteView code) const {
    const std::lock_guard lock(m_llvm->mutex);
    llvm::MCInst decoded;
    std::uint64_t size = 0;
    const llvm::ArrayRef bytes(reinterpret_cast<const std::uint8_t*>(code.data()), code.size());
    const auto status = m_llvm->disassembler->getInstruction(decoded, size, bytes, 0, llvm::nulls());
    if (status != llvm::MCDisassembler::Success ||
        hasReservedSelector(m_llvm->instructions->getName(decoded.getOpcode()), code))
        return {.text = fmt::format(".long {:#010x}", firstWord(code))};

    std::string text;
    llvm::raw_string_ostream stream(text);
    m_llvm->printer->printInst(&decoded, 0, "", *m_llvm->subtarget, stream);
    Instruction instruction = parseAssembly(llvm::StringRef(text).trim());
    instruction.size = static_cast<std::uint8_t>(size);
    restoreSymbolicConstants(instruction, firstWord(code));
    return instruction;
}

}  // namespace lanescope::isa
