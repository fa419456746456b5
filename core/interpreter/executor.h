#pragma once

// Runs waves on one thread, and is what an instruction's handler sees of the world. It holds only caches: all
// lasting state is in the WorkGroup. A handler reports a fault by calling fault(), which unwinds to run().

#include <cfenv>
#include <cstring>
#include <optional>
#include <span>
#include <string>

#include "core/interpreter/code_cache.h"
#include "core/interpreter/host_vectors.h"
#include "core/interpreter/op.h"
#include "core/interpreter/region_cache.h"
#include "core/interpreter/work_group.h"

namespace lanescope::interpreter {

/// Gives the thread the default floating-point environment, whatever the program around us has chosen.
class DefaultFloatEnvironment {
public:
    DefaultFloatEnvironment();
    ~DefaultFloatEnvironment();
    DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
    DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

private:
    std::fenv_t m_saved{};
};

class Executor {
public:
    explicit Executor(const Dispatch& dispatch);

    /// As WorkGroup::run.
    StopReason run(WorkGroup& group, u32 wave, u64 limit, std::span<const u64> breakpoints = {});

    /// In place of the dispatch's own observer. It may be null.
    void observe(Observer* observer) { m_observer = observer; }

    /// Stops a wave that waits at a grid barrier which can never open.
    void faultDeadlocked(WorkGroup& group);

    const Dispatch& dispatch() const { return m_dispatch; }
    const WorkGroup& group() const { return *m_group; }
    Wave& wave() { return *m_wave; }
    std::span<std::byte> lds() { return m_group->m_lds; }
    RegionCache& regions() { return m_regions; }
    LaneMask exec() const { return m_wave->exec(); }

    Row* rows(const Arg& arg) { return m_wave->vectors.data() + arg.index; }

    /// A scalar register, a pair or a constant.
    u64 scalar(const Arg& arg) const {
        if (arg.kind != Arg::Kind::Scalar) return arg.constant;
        return arg.words == 1 ? m_wave->scalars[arg.index] : m_wave->scalarPair(arg.index);
    }

    void setScalar(const Arg& arg, u64 value) {
        if (arg.words == 1) {
            m_wave->scalars[arg.index] = static_cast<u32>(value);
        } else {
            setScalarPair(arg.index, value);
        }
    }

    void setExec(LaneMask lanes) { setScalarPair(isa::kExec, lanes); }
    void setMode(u32 value);

    /// The address of the instruction after this one, until jump() changes it.
    u64 nextPc() const { return m_nextPc; }
    void jump(u64 address) { m_nextPc = address; }

    /// These take effect when the instruction is done.
    void yield() { stop(StopReason::Yielded); }
    void endWave();
    void arriveAtBarrier();
    /// Notes a read of memory that others may be changing. A wave that does it often lets them run.
    void poll() {
        if (++m_wave->polls % kPollsBetweenYields == 0) yield();
    }

    bool observed() const { return m_observer != nullptr; }
    void report(const MemoryAccess& access) const { m_observer->beforeAccess(access); }
    void reportOtherHalf(const Op& half) const {
        m_observer->afterInstruction();
        m_observer->beforeInstruction(*m_group, *m_wave, half);
    }

    isa::Instruction currentInstruction() const;
    [[noreturn]] void fault(FaultKind kind, std::string description, std::optional<unsigned> lane = {},
                            std::optional<u64> address = {});
    /// `what` follows "The interpreter does not support".
    [[noreturn]] void unsupported(std::string_view what);

private:
    static constexpr u32 kPollsBetweenYields = 32;

    struct Unwind {};

    void setScalarPair(unsigned first, u64 value) {
        // One store, so that a load of the pair can be served from it.
        std::memcpy(&m_wave->scalars[first], &value, sizeof value);
    }

    void stop(StopReason reason) {
        m_stop = reason;
        m_end = 0;
    }

    void select(WorkGroup& group, Wave& wave);
    void execute();
    StopReason executeWatched(u64 limit, std::span<const u64> breakpoints);
    const PlacedOp& fetch(u64 pc);
    const PlacedOp& fetchUncached(u64 pc);
    const PlacedOp& fetchAndLink(const PlacedOp& previous);
    void executeAdjusted(const Op& original);
    void requireRegisters(const Arg& arg, bool accumulation);
    void recordFault(FaultKind kind, std::string description, std::optional<unsigned> lane,
                     std::optional<u64> address);

    DefaultFloatEnvironment m_floatEnvironment;
    const Dispatch& m_dispatch;
    Observer* m_observer;
    WorkGroup* m_group = nullptr;
    Wave* m_wave = nullptr;

    u64 m_nextPc = 0;
    /// The value of Wave::executed at which to stop.
    u64 m_end = 0;
    StopReason m_stop = StopReason::Limit;
    /// An instruction that goes beyond these takes the slow path.
    u32 m_vgprLimit = 0;
    u32 m_agprLimit = 0;

    u64 m_pageAddress = 0;
    const CodeCache::Page* m_page = nullptr;
    std::shared_ptr<CodeCache> m_code;
    RegionCache m_regions;
};

}  // namespace lanescope::interpreter
