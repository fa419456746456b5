// Clocks, the MODE register, register indexing, and where a wave runs.

#include <fmt/core.h>

#include "core/base/grid_order.h"
#include "core/interpreter/executor.h"
#include "core/interpreter/instruction_set.h"

namespace lanescope::interpreter {
namespace {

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

/// A run of bits in a hardware register, as s_getreg_b32 and s_setreg_b32 name it.
struct RegisterField {
    enum Id : u32 {
        kMode = 1,
        kHardwareId = 4,
        kMemoryBases = 15,
        /// On gfx942, the first is the number of the wave's die.
        kFlatScratchLow = 20,
        kFlatScratchHigh = 21,
        kRdnaHardwareId = 23,
        kCycles = 29
    };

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
    const u64 number = numberInGrid(executor.group().id(), executor.dispatch().groupCount());
    const u32 wave = executor.wave().index;
    return static_cast<u32>(wave / 4 | wave % 4 << 4 | number / 8 % 13 << 8 | number % 8 << 13);
}

u32& flatScratchWord(Executor& executor, RegisterField field) {
    return executor.wave().scalars[isa::kHiddenFlatScratch + field.id - RegisterField::kFlatScratchLow];
}

void getRegister(Executor& executor, const Op& op) {
    const RegisterField field(op.immediate);
    u32 value = 0;
    switch (field.id) {
    case RegisterField::kMode: value = executor.wave().mode; break;
    case RegisterField::kHardwareId: value = hardwareId(executor); break;
    case RegisterField::kMemoryBases: value = kPrivateAperture >> 48 | kSharedAperture >> 48 << 16; break;
    case RegisterField::kRdnaHardwareId: value = hardwareId(executor) >> 8 << 10; break;
    case RegisterField::kCycles: value = cycles(executor) & 0xF'FFFF; break;
    case RegisterField::kFlatScratchLow:
    case RegisterField::kFlatScratchHigh:
        if (executor.dispatch().target().isRdna()) value = flatScratchWord(executor, field);
        break;
    default: executor.unsupported(fmt::format("reading hardware register {}", field.id));
    }
    executor.setScalar(op.result, (value & field.mask) >> field.shift);
}

void setRegister(Executor& executor, const Op& op) {
    const RegisterField field(op.immediate);
    const auto bits = static_cast<u32>(executor.scalar(op.sources[0]) << field.shift);
    if ((field.id | 1) == RegisterField::kFlatScratchHigh && executor.dispatch().target().isRdna()) {
        u32& word = flatScratchWord(executor, field);
        word = (word & ~field.mask) | (bits & field.mask);
        return;
    }
    if (field.id != RegisterField::kMode)
        executor.unsupported(fmt::format("writing hardware register {}", field.id));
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

template <unsigned Shift>
void setFloatMode(Executor& executor, const Op& op) {
    executor.setMode((executor.wave().mode & ~(0xFU << Shift)) | (op.immediate & 0xF) << Shift);
}

template <unsigned Words>
void bindQuestion(Binder& binder) {
    constexpr i64 kRealTime = 0x83;
    binder.op.result = binder.scalars(Words);
    if ((binder.integer() & 0xFF) != kRealTime) throw Refusal("this message");
    binder.op.handler = [](Executor& executor, const Op& op) {
        executor.setScalar(op.result, realTime(executor));
    };
}

}  // namespace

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
    set.defineWithImmediate("s_set_gpr_idx_mode", setIndexedOperands);
    set.defineBare("s_set_gpr_idx_off", [](Executor& executor, const Op&) {
        executor.setMode(executor.wave().mode & ~mode::kIndexRegisters);
    });
    set.defineWithImmediate("s_round_mode", setFloatMode<0>);
    set.defineWithImmediate("s_denorm_mode", setFloatMode<4>);
    set.define("s_getpc_b64", bindRead<nextPc>);
    set.define("s_memtime", bindRead<cycles>);
    set.define("s_memrealtime", bindRead<realTime>);
    set.define("s_sendmsg_rtn_b32", bindQuestion<1>);
    set.define("s_sendmsg_rtn_b64", bindQuestion<2>);
}

}  // namespace lanescope::interpreter
