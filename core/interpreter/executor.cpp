#include "core/interpreter/executor.h"

#include <fmt/core.h>

#include <algorithm>

namespace lanescope::interpreter {
namespace {

static_assert(std::endian::native == std::endian::little, "Device memory is used in place.");

/// Stands for "no page yet": every lookup in it misses.
const CodeCache::Page kEmptyPage{};

bool conditionHolds(const Wave& wave, isa::Special condition) {
    if (condition == isa::Special::Scc) return wave.scc;
    return (condition == isa::Special::VccIsZero ? wave.vcc() : wave.exec()) == 0;
}

}  // namespace

DefaultFloatEnvironment::DefaultFloatEnvironment() {
    std::fegetenv(&m_saved);
    std::fesetenv(FE_DFL_ENV);
}

DefaultFloatEnvironment::~DefaultFloatEnvironment() {
    std::fesetenv(&m_saved);
}

Executor::Executor(const Dispatch& dispatch)
    : m_dispatch(dispatch),
      m_observer(dispatch.hooks().observer),
      m_page(&kEmptyPage),
      m_regions(dispatch.memory(), dispatch.hooks().journal) {}

void Executor::select(WorkGroup& group, Wave& wave) {
    m_group = &group;
    m_wave = &wave;
    m_agprLimit = wave.vectors.size() > isa::kFirstAgpr ? wave.vectors.size() : 0;
    setMode(wave.mode);
    if (m_regions.dropIfStale()) {
        m_page = &kEmptyPage;
        m_code.reset();
    }
}

void Executor::setMode(u32 value) {
    m_wave->mode = value;
    m_vgprLimit = (value & mode::kIndexRegisters) != 0 ? 0 : m_wave->vgprCount;
}

StopReason Executor::run(WorkGroup& group, u32 wave, u64 limit, std::span<const u64> breakpoints) {
    select(group, group.m_waves.at(wave));
    if (m_wave->status == WaveStatus::Ended) return StopReason::Ended;
    if (group.m_fault) return StopReason::Faulted;
    if (m_wave->status == WaveStatus::AtBarrier) return StopReason::Barrier;
    m_stop = StopReason::Limit;
    try {
        if (observed() || !breakpoints.empty()) return executeWatched(limit, breakpoints);
        m_end = m_wave->executed + std::min(limit, ~m_wave->executed);
        execute();
        return m_stop;
    } catch (const Unwind&) {
        return StopReason::Faulted;
    }
}

inline const PlacedOp& Executor::fetch(u64 pc) {
    // The rotation makes a misaligned address fail the same test as one outside the page.
    const u64 slot = std::rotr(pc - m_pageAddress, 2);
    const PlacedOp* op = slot < m_page->size() ? (*m_page)[slot].load(std::memory_order_acquire) : nullptr;
    return op != nullptr ? *op : fetchUncached(pc);
}

void Executor::execute() {
    Wave& wave = *m_wave;
    if (wave.executed >= m_end) return;
    for (const PlacedOp* placed = &fetch(wave.pc);;) {
        const Op& op = placed->op;
        m_nextPc = placed->end;
        if (op.vgprEnd <= m_vgprLimit && op.agprEnd <= m_agprLimit) [[likely]] {
            op.handler(*this, op);
        } else {
            executeAdjusted(op);
        }
        wave.pc = m_nextPc;
        if (++wave.executed >= m_end) return;
        // Following the link lets the host run ahead, where a lookup would wait for the handler's pc.
        if (m_nextPc != placed->end) {
            placed = &fetch(m_nextPc);
        } else {
            const PlacedOp* next = placed->next.load(std::memory_order_acquire);
            placed = next != nullptr ? next : &fetchAndLink(*placed);
        }
    }
}

StopReason Executor::executeWatched(u64 limit, std::span<const u64> breakpoints) {
    for (; limit > 0 && m_stop == StopReason::Limit; --limit) {
        if (observed()) m_observer->beforeInstruction(*m_group, *m_wave, fetch(m_wave->pc).op);
        m_end = m_wave->executed + 1;
        execute();
        if (observed()) m_observer->afterInstruction();
        if (m_wave->status == WaveStatus::Ready && std::ranges::binary_search(breakpoints, m_wave->pc)) {
            return StopReason::Breakpoint;
        }
    }
    return m_stop;
}

const PlacedOp& Executor::fetchAndLink(const PlacedOp& previous) {
    const Region& region = m_code->region();
    if (previous.end - region.address >= region.size) return fetchUncached(previous.end);
    const PlacedOp& next = fetch(previous.end);
    previous.next.store(&next, std::memory_order_release);
    return next;
}

const PlacedOp& Executor::fetchUncached(u64 pc) {
    if (!m_code || pc - m_code->region().address >= m_code->region().size) {
        m_page = &kEmptyPage;
        m_code = m_dispatch.memory().code(pc);
    }
    if (!m_code || (pc - m_code->region().address) % 4 != 0) {
        m_page = &kEmptyPage;
        m_code.reset();
        fault(FaultKind::BadJump, fmt::format("The wave jumped to {:#x}, where no code is loaded.", pc), {},
              pc);
    }
    const u64 offset = pc - m_code->region().address;
    m_page = &m_code->pageAt(offset);
    m_pageAddress = pc - offset % CodeCache::kPageBytes;
    return m_code->opAt(offset, m_dispatch);
}

/// The slow path, for all that makes an instruction's operands depend on the wave: conditions as sources,
/// register indexing, the first use of accumulation registers, and registers that the kernel does not have.
void Executor::executeAdjusted(const Op& original) {
    Op op = original;
    applyRegisterIndex(op, *m_wave);
    const std::array given{&original.sources[0], &original.sources[1], &original.sources[2], &original.result,
                           &original.flagsIn};
    const auto* before = given.begin();
    for (Arg* arg : {&op.sources[0], &op.sources[1], &op.sources[2], &op.result, &op.flagsIn}) {
        if (arg->kind == Arg::Kind::Condition) {
            arg->kind = Arg::Kind::Constant;
            arg->constant = conditionHolds(*m_wave, static_cast<isa::Special>(arg->index)) ? 1 : 0;
        } else if (arg->kind == Arg::Kind::Vector) {
            requireRegisters(*arg, (*before)->index >= isa::kFirstAgpr);
        }
        ++before;
    }
    if (op.halves) {
        const Op& second = op.halves->second;
        for (const Arg& arg : {second.sources[0], second.sources[1], second.sources[2], second.result}) {
            if (arg.kind == Arg::Kind::Vector) requireRegisters(arg, false);
        }
    }
    op.handler(*this, op);
}

void Executor::requireRegisters(const Arg& arg, bool accumulation) {
    const u32 count = accumulation ? m_wave->agprCount : m_wave->vgprCount;
    const u32 last = arg.index + arg.words - 1 - (accumulation ? isa::kFirstAgpr : 0);
    if (last >= count) {
        fault(FaultKind::BadRegister,
              fmt::format("The instruction uses {}{}, but the kernel has only {} such registers.",
                          accumulation ? 'a' : 'v', last, count));
    }
    if (accumulation && m_agprLimit == 0) {
        Row poison;
        poison.fill(kPoison);
        m_agprLimit = isa::kFirstAgpr + count;
        m_wave->vectors.resize(m_agprLimit, poison);
    }
}

void Executor::endWave() {
    m_wave->status = WaveStatus::Ended;
    m_nextPc = m_wave->pc;
    --m_group->m_liveWaves;
    m_group->releaseBarrierIfComplete();
    stop(StopReason::Ended);
}

void Executor::arriveAtBarrier() {
    m_wave->status = WaveStatus::AtBarrier;
    ++m_group->m_wavesAtBarrier;
    m_group->releaseBarrierIfComplete();
    if (m_wave->status == WaveStatus::AtBarrier) stop(StopReason::Barrier);
}

isa::Instruction Executor::currentInstruction() const {
    if (!m_code) return {};
    return m_code->instructionAt(m_wave->pc - m_code->region().address, m_dispatch);
}

void Executor::recordFault(FaultKind kind, std::string description, std::optional<unsigned> lane,
                           std::optional<u64> address) {
    const unsigned culprit = lane.value_or(firstLane(exec()));
    m_wave->status = WaveStatus::Faulted;
    m_group->m_fault = Fault{.kind = kind,
                             .pc = m_wave->pc,
                             .instruction = currentInstruction().text,
                             .group = m_group->id(),
                             .wave = m_wave->index,
                             .lane = culprit,
                             .workItem = m_group->workItem(m_wave->index, culprit).value_or(Dim3{}),
                             .address = address,
                             .description = std::move(description),
                             .callStack = m_wave->callStack};
}

void Executor::fault(FaultKind kind, std::string description, std::optional<unsigned> lane,
                     std::optional<u64> address) {
    recordFault(kind, std::move(description), lane, address);
    throw Unwind{};
}

void Executor::unsupported(std::string_view what) {
    fault(FaultKind::Unsupported, fmt::format("The interpreter does not support {}.", what));
}

void Executor::faultDeadlocked(WorkGroup& group) {
    select(group, *std::ranges::find(group.m_waves, WaveStatus::AtGridBarrier, &Wave::status));
    m_page = &kEmptyPage;
    m_code = m_dispatch.memory().code(m_wave->pc);
    recordFault(FaultKind::Deadlock,
                "Every remaining work-group waits at a grid-wide barrier that the others will never reach.",
                {}, {});
}

}  // namespace lanescope::interpreter
