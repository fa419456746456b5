// Branches, calls, barriers, traps and messages.

#include <fmt/core.h>

#include "core/interpreter/executor.h"
#include "core/interpreter/instruction_set.h"

namespace lanescope::interpreter {
namespace {

/// Code that calls and never returns must not use up the host's memory.
constexpr std::size_t kDeepestCallStack = 1 << 16;
constexpr std::size_t kMostCallersKept = 256;

void doNothing(Executor& /*executor*/, const Op& /*op*/) {}

void fence(Executor& /*executor*/, const Op& /*op*/) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
}

u64 branchTarget(const Executor& executor, const Op& op) {
    return executor.nextPc() + 4 * i64{static_cast<i16>(op.immediate)};
}

template <class Condition>
void defineBranch(InstructionSet& set, std::string_view mnemonic, Condition /*condition*/) {
    set.defineWithImmediate(mnemonic, [](Executor& executor, const Op& op) {
        if (Condition{}(executor.wave())) executor.jump(branchTarget(executor, op));
    });
}

void call(Executor& executor, const Op& op, u64 target) {
    Wave& wave = executor.wave();
    std::vector<u64>& stack = wave.callStack;
    if (executor.dispatch().settings().keepsCallers && stack.size() < kMostCallersKept) {
        wave.callers.push_back(std::make_shared<const CallerRegisters>(
            CallerRegisters{wave.scalars, {wave.vectors.begin(), wave.vectors.begin() + wave.vgprCount}}));
    }
    if (stack.size() < kDeepestCallStack) stack.push_back(executor.nextPc());
    executor.setScalar(op.result, executor.nextPc());
    executor.jump(target);
}

/// A return, a tail call or a long branch.
void setPc(Executor& executor, const Op& op) {
    const u64 target = executor.scalar(op.sources[0]);
    std::vector<u64>& stack = executor.wave().callStack;
    if (!stack.empty() && stack.back() == target) stack.pop_back();
    if (executor.wave().callers.size() > stack.size()) executor.wave().callers.pop_back();
    executor.jump(target);
}

void defineJumps(InstructionSet& set) {
    defineBranch(set, "s_branch", [](const Wave&) { return true; });
    defineBranch(set, "s_cbranch_scc0", [](const Wave& wave) { return !wave.scc; });
    defineBranch(set, "s_cbranch_scc1", [](const Wave& wave) { return wave.scc; });
    defineBranch(set, "s_cbranch_vccz", [](const Wave& wave) { return wave.vcc() == 0; });
    defineBranch(set, "s_cbranch_vccnz", [](const Wave& wave) { return wave.vcc() != 0; });
    defineBranch(set, "s_cbranch_execz", [](const Wave& wave) { return wave.exec() == 0; });
    defineBranch(set, "s_cbranch_execnz", [](const Wave& wave) { return wave.exec() != 0; });
    set.define("s_setpc_b64", [](Binder& binder) {
        binder.op.sources[0] = binder.scalars(2);
        binder.op.handler = setPc;
    });
    set.define("s_swappc_b64", [](Binder& binder) {
        binder.op.result = binder.scalars(2);
        binder.op.sources[0] = binder.scalarSource(Type::Unsigned64);
        binder.op.handler = [](Executor& executor, const Op& op) {
            call(executor, op, executor.scalar(op.sources[0]));
        };
    });
    set.define("s_call_b64", [](Binder& binder) {
        binder.op.result = binder.scalars(2);
        binder.op.immediate = static_cast<u16>(binder.integer());
        binder.op.handler = [](Executor& executor, const Op& op) {
            call(executor, op, branchTarget(executor, op));
        };
    });
}

void sleep(Executor& executor, const Op& op) {
    executor.wave().slept += 64 * (op.immediate & 0x7F);
    executor.yield();
}

void trap(Executor& executor, const Op& op) {
    constexpr i32 kAbort = 2;
    constexpr i32 kDebugTrap = 3;
    const i32 id = op.immediate & 0xFF;
    if (id == kAbort)
        executor.fault(FaultKind::Trap,
                       "The kernel aborted: an assertion failed, or it called abort() or a trap.");
    if (id != kDebugTrap) executor.fault(FaultKind::Trap, fmt::format("The kernel raised trap {}.", id));
    if (const auto& hook = executor.dispatch().hooks().debugTrap) hook(executor.wave());
}

void sendMessage(Executor& executor, const Op& op) {
    constexpr i32 kInterrupt = 1;
    constexpr i32 kFreeRegisters = 3;
    if (op.immediate == kFreeRegisters && executor.dispatch().target().family == isa::Family::Rdna3) return;
    if ((op.immediate & 0xF) != kInterrupt) executor.unsupported("messages other than an interrupt");
    if (const auto& hook = executor.dispatch().hooks().interrupt) hook(executor.wave().m0());
}

}  // namespace

void defineControl(InstructionSet& set) {
    defineJumps(set);
    set.defineBare("s_endpgm", [](Executor& executor, const Op&) { executor.endWave(); });
    set.defineBare("s_barrier", [](Executor& executor, const Op&) { executor.arriveAtBarrier(); });
    set.defineWithImmediate("s_sleep", sleep);
    set.defineWithImmediate("s_trap", trap);
    set.defineWithImmediate("s_sendmsg", sendMessage);

    // Every instruction completes at once, there are no caches, and no hardware debugger is attached.
    for (const char* mnemonic : {"s_nop",
                                 "v_nop",
                                 "ds_nop",
                                 "s_waitcnt",
                                 "s_wakeup",
                                 "s_setprio",
                                 "s_incperflevel",
                                 "s_decperflevel",
                                 "s_ttracedata",
                                 "s_icache_inv",
                                 "s_dcache_discard",
                                 "s_dcache_discard_x2",
                                 "s_atc_probe",
                                 "s_atc_probe_buffer",
                                 "v_clrexcp",
                                 "s_cbranch_cdbgsys",
                                 "s_cbranch_cdbguser",
                                 "s_cbranch_cdbgsys_or_user",
                                 "s_cbranch_cdbgsys_and_user",
                                 "s_clause",
                                 "s_delay_alu",
                                 "s_inst_prefetch",
                                 "s_set_inst_prefetch_distance",
                                 "s_version",
                                 "s_ttracedata_imm",
                                 "s_wait_idle",
                                 "s_wait_event",
                                 "s_waitcnt_depctr",
                                 "s_waitcnt_expcnt",
                                 "s_waitcnt_lgkmcnt",
                                 "s_waitcnt_vmcnt",
                                 "s_waitcnt_vscnt",
                                 "v_pipeflush"}) {
        set.defineBare(mnemonic, doNothing);
    }
    for (const char* mnemonic : {"buffer_wbinvl1", "buffer_wbinvl1_vol", "buffer_wbl2", "buffer_invl2",
                                 "s_dcache_inv", "s_dcache_inv_vol", "s_dcache_wb", "s_dcache_wb_vol",
                                 "buffer_inv", "buffer_gl0_inv", "buffer_gl1_inv", "s_gl1_inv"}) {
        set.defineBare(mnemonic, fence);
    }
}

}  // namespace lanescope::interpreter
