#include "core/interpreter/code_cache.h"

#include <fmt/core.h>

#include <map>

#include "core/interpreter/executor.h"
#include "core/interpreter/instruction_set.h"
#include "core/isa/decoder.h"

namespace lanescope::interpreter {
namespace {

const isa::Decoder& decoderFor(const std::string& architecture, unsigned waveSize) {
    struct Decoders {
        std::mutex mutex;
        std::map<std::pair<std::string, unsigned>, isa::Decoder> byArchitecture;
    };
    // Never destroyed: kernels may still be running while a program exits.
    static auto* const decoders = new Decoders;
    const std::lock_guard lock(decoders->mutex);
    return decoders->byArchitecture.try_emplace({architecture, waveSize}, architecture, waveSize)
        .first->second;
}

void refuse(Executor& executor, const Op& /*op*/) {
    const isa::Instruction instruction = executor.currentInstruction();
    const InstructionSet& set = InstructionSet::instance();
    if (instruction.mnemonic.empty()) {
        executor.fault(FaultKind::UnknownInstruction,
                       fmt::format("The code holds a word that is no {} instruction.",
                                   executor.dispatch().settings().architecture));
    }
    if (!set.knows(instruction.mnemonic)) {
        executor.fault(
            FaultKind::UnknownInstruction,
            fmt::format("The interpreter does not implement the instruction {}.", instruction.mnemonic));
    }
    std::string reason = "this form";
    try {
        set.bind(instruction, executor.dispatch().target());
    } catch (const Refusal& refusal) {
        reason = refusal.what();
    }
    executor.unsupported(fmt::format("{} of {}", reason, instruction.mnemonic));
}

Op bindOrRefuse(const isa::Instruction& instruction, isa::Target target) {
    try {
        return InstructionSet::instance().bind(instruction, target);
    } catch (const Refusal&) {
        return {.handler = refuse};
    }
}

}  // namespace

CodeCache::Page& CodeCache::pageAt(u64 offset) {
    std::call_once(m_indexed,
                   [this] { m_index = std::vector<std::atomic<Page*>>(m_region->size / kPageBytes + 1); });
    std::atomic<Page*>& entry = m_index[offset / kPageBytes];
    if (Page* page = entry.load(std::memory_order_acquire)) return *page;
    const std::lock_guard lock(m_mutex);
    if (entry.load() == nullptr) entry.store(&m_pages.emplace_back());
    return *entry.load();
}

const PlacedOp& CodeCache::opAt(u64 offset, const Dispatch& dispatch) {
    std::atomic<const PlacedOp*>& slot = pageAt(offset)[offset % kPageBytes / 4];
    if (const PlacedOp* op = slot.load(std::memory_order_acquire)) return *op;
    const std::lock_guard lock(m_mutex);
    if (slot.load() == nullptr) {
        slot.store(&m_ops.emplace_back(bindOrRefuse(instructionAt(offset, dispatch), dispatch.target()),
                                       m_region->address + offset));
    }
    return *slot.load();
}

isa::Instruction CodeCache::instructionAt(u64 offset, const Dispatch& dispatch) const {
    return decoderFor(dispatch.settings().architecture, dispatch.waveSize())
        .decode(ByteView(m_region->host, m_region->size).subspan(offset));
}

}  // namespace lanescope::interpreter
