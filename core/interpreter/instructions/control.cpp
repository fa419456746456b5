// Branches, calls, barriers, traps, messages, clocks and hardware registers.

#include <fmt/core.h>

#include "core/interpreter/executor.h"
#include "core/interpreter/instruction_set.h"

namespace lanescope::interpreter {
namespace {

/// Code that calls and never returns must not use up the host's memory.
constexpr std::size_t kDeepestCallStack = 1 << 16;

void doNothing(Executor& /*executor*/, const Op& /*op*/) {}

void fence(Executor& /*executor*/, const Op& /*op*/) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
}

u64 branchTarget(const Executor& executor, const Op& op) {
    return executor.nextPc() + 4 * i64{static_cast<i16>(op.immediate)};
}

void defineWithImmediate(InstructionSet& set, std::string_view mnemonic, Handler handler) {
    set.define(mnemonic, [handler](Binder& binder) {
        binder.op.handler = handler;
        binder.op.immediate = static_cast<u16>(binder.integer());
    });
}

template <class Condition>
void defineBranch(InstructionSet& set, std::string_view mnemonic, Condition /*condition*/) {
    defineWithImmediate(set, mnemonic, [](Executor& executor, const Op& op) {
        if (Condition{}(executor.wave())) executor.jump(branchTarget(executor, op));
    });
}

void call(Executor& executor, const Op& op, u64 target) {
    std::vector<u64>& stack = executor.wave().callStack;
    if (stack.size() < kDeepestCallStack) stack.push_back(executor.nextPc());
    executor.setScalar(op.result, executor.nextPc());
    executor.jump(target);
}

/// A return, a tail call or a long branch.
void setPc(Executor& executor, const Op& op) {
    const u64 target = executor.scalar(op.sources[0]);
    std::vector<u64>& stack = executor.wave().callStack;
    if (!stack.empty() && stack.back() == target) stack.pop_back();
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

/// Each instruction counts as the four cycles that a vector instruction takes.
u64 cycles(Executor& executor) {
    return 4 * executor.wave().executed + executor.wave().slept;
}

u64 realTime(Executor& executor) {
    // The real-time counter runs at about a sixteenth of the shader clock.
    const auto& clock = executor.dispatch().hooks().realTime;
    return clock ? clock() : cycles(executor) / 16;
}

u64 nextPc(Executor& executor) {
    return executor.nextPc();
}

template <u64 (*Read)(Executor&)>
void bindRead(Binder& binder) {
    binder.op.result = binder.scalars(2);
    binder.op.handler = [](Executor& executor, const Op& op) {
        executor.setScalar(op.result, Read(executor));
    };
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
    if ((op.immediate & 0xF) != kInterrupt) executor.unsupported("messages other than an interrupt");
    if (const auto& hook = executor.dispatch().hooks().interrupt) hook(executor.wave().m0());
}

/// A run of bits in a hardware register, as s_getreg_b32 and s_setreg_b32 name it.
struct RegisterField {
    enum Id : u32 { kMode = 1, kHardwareId = 4, kMemoryBases = 15 };

    explicit RegisterField(u32 code)
        : id(code & 0x3F),
          shift(code >> 6 & 0x1F),
          mask(static_cast<u32>(lowBits<u64>((code >> 11 & 0x1F) + 1) << shift)) {}

    u32 id;
    u32 shift;
    u32 mask;
};

/// A place on a device of 8 shader engines with 13 compute units each, spread by work-group.
u32 hardwareId(Executor& executor) {
    const Dim3 id = executor.group().id();
    const Dim3 count = executor.dispatch().groupCount();
    const u64 number = id.x + count.x * (id.y + u64{count.y} * id.z);
    const u32 wave = executor.wave().index;
    return static_cast<u32>(wave / 4 | wave % 4 << 4 | number / 8 % 13 << 8 | number % 8 << 13);
}

void getRegister(Executor& executor, const Op& op) {
    const RegisterField field(op.immediate);
    u32 value = 0;
    switch (field.id) {
    case RegisterField::kMode: value = executor.wave().mode; break;
    case RegisterField::kHardwareId: value = hardwareId(executor); break;
    case RegisterField::kMemoryBases: value = kPrivateAperture >> 48 | kSharedAperture >> 48 << 16; break;
    default: executor.unsupported(fmt::format("reading hardware register {}", field.id));
    }
    executor.setScalar(op.result, (value & field.mask) >> field.shift);
}

void setRegister(Executor& executor, const Op& op) {
    const RegisterField field(op.immediate);
    if (field.id != RegisterField::kMode)
        executor.unsupported(fmt::format("writing hardware register {}", field.id));
    const auto bits = static_cast<u32>(executor.scalar(op.sources[0]) << field.shift);
    const u32 value = (executor.wave().mode & ~field.mask) | (bits & field.mask);
    if ((value & ~mode::kSupported) != 0) {
        executor.unsupported(fmt::format("the bits {:#x} of the MODE register", value & ~mode::kSupported));
    }
    executor.setMode(value);
}

void bindSetRegister(Binder& binder) {
    binder.op.immediate = static_cast<u16>(binder.integer());
    binder.op.sources[0] = binder.scalarSource(Type::Int32);
    binder.op.handler = setRegister;
}

void setIndex(Executor& executor, const Op& op) {
    u32& m0 = executor.wave().scalars[isa::kM0];
    m0 = (m0 & ~0xFFU) | (executor.scalar(op.sources[0]) & 0xFF);
}

void setIndexedOperands(Executor& executor, const Op& op) {
    u32& m0 = executor.wave().scalars[isa::kM0];
    m0 = (m0 & ~0xF000U) | (op.immediate & 0xF) << 12;
}

void startIndexing(Executor& executor, const Op& op) {
    setIndex(executor, op);
    setIndexedOperands(executor, op);
    executor.setMode(executor.wave().mode | mode::kIndexRegisters);
}

void defineHardwareRegisters(InstructionSet& set) {
    set.define("s_getreg_b32", [](Binder& binder) {
        binder.op.result = binder.scalars(1);
        binder.op.immediate = static_cast<u16>(binder.integer());
        binder.op.handler = getRegister;
    });
    set.define("s_setreg_b32", bindSetRegister);
    set.define("s_setreg_imm32_b32", bindSetRegister);
    set.define("s_set_gpr_idx_on", [](Binder& binder) {
        binder.op.sources[0] = binder.scalarSource(Type::Int32);
        // The operands to index are in the second byte of the instruction.
        binder.op.immediate = static_cast<u16>(binder.integer()) >> 8;
        binder.op.handler = startIndexing;
    });
    set.define("s_set_gpr_idx_idx", [](Binder& binder) {
        binder.op.sources[0] = binder.scalarSource(Type::Int32);
        binder.op.handler = setIndex;
    });
    defineWithImmediate(set, "s_set_gpr_idx_mode", setIndexedOperands);
    set.defineBare("s_set_gpr_idx_off", [](Executor& executor, const Op&) {
        executor.setMode(executor.wave().mode & ~mode::kIndexRegisters);
    });
}

}  // namespace

void defineControl(InstructionSet& set) {
    defineJumps(set);
    defineHardwareRegisters(set);
    set.define("s_getpc_b64", bindRead<nextPc>);
    set.define("s_memtime", bindRead<cycles>);
    set.define("s_memrealtime", bindRead<realTime>);
    set.defineBare("s_endpgm", [](Executor& executor, const Op&) { executor.endWave(); });
    set.defineBare("s_barrier", [](Executor& executor, const Op&) { executor.arriveAtBarrier(); });
    defineWithImmediate(set, "s_sleep", sleep);
    defineWithImmediate(set, "s_trap", trap);
    defineWithImmediate(set, "s_sendmsg", sendMessage);

    // Every instruction completes at once, there are no caches, and no hardware debugger is attached.
    for (const char* mnemonic :
         {"s_nop", "v_nop", "ds_nop", "s_waitcnt", "s_wakeup", "s_setprio", "s_incperflevel",
          "s_decperflevel", "s_ttracedata", "s_icache_inv", "s_dcache_discard", "s_dcache_discard_x2",
          "s_atc_probe", "s_atc_probe_buffer", "v_clrexcp", "s_cbranch_cdbgsys", "s_cbranch_cdbguser",
          "s_cbranch_cdbgsys_or_user", "s_cbranch_cdbgsys_and_user"}) {
        set.defineBare(mnemonic, doNothing);
    }
    for (const char* mnemonic : {"buffer_wbinvl1", "buffer_wbinvl1_vol", "buffer_wbl2", "buffer_invl2",
                                 "s_dcache_inv", "s_dcache_inv_vol", "s_dcache_wb", "s_dcache_wb_vol"}) {
        set.defineBare(mnemonic, fence);
    }
}

}  // namespace lanescope::interpreter
