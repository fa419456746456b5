#pragma once

// What the debuggers do differently. The base class knows the host's threads, which are the same in all.

#include <map>
#include <memory>
#include <set>

#include "core/expression/print_options.h"
#include "core/lanes/lane_model.h"
#include "core/live/debugger_process.h"

namespace lanescope::live {

class Dialect {
public:
    explicit Dialect(DebuggerProcess& process) : m_process(process) {}
    virtual ~Dialect() = default;

    /// Reads the state anew, and returns what the debugger has selected. `stop` is empty if nothing ran.
    virtual LaneFocus arrive(const MiValue& stop);
    /// Fills in what is known of the launch to which a thread belongs.
    virtual void describeLaunch(const WaveInfo& wave, LaunchShape& shape) = 0;
    virtual std::optional<ThreadNumber> nextThread(ThreadNumber from);
    virtual ThreadNumber lastThread() const { return m_threads.empty() ? 0 : *m_threads.rbegin(); }
    virtual ThreadNumber threadAt(Dim3 group, std::uint32_t index, const WaveInfo& sibling) = 0;
    virtual std::vector<Register> registers(ThreadNumber thread);
    virtual std::string commandFor(Subject subject, std::string_view arguments) const = 0;

    /// It is valid until arrive().
    const WaveInfo& wave(ThreadNumber thread);
    /// Makes it the debugger's own selection.
    void select(LaneFocus focus);
    void setPrinting(const PrintOptions& options);
    /// Puts in the values of $_lane and its kin, which only rocgdb has.
    std::string translate(std::string_view expression, LaneFocus focus);

protected:
    DebuggerProcess& process() const { return m_process; }
    virtual WaveInfo readWave(ThreadNumber thread);
    virtual void selectLane(ThreadNumber thread, std::uint32_t lane) = 0;
    /// Those of what the debugger has selected.
    std::vector<Register> selectedRegisters();
    void forgetSelection() { m_selected.reset(); }

private:
    DebuggerProcess& m_process;
    std::set<ThreadNumber> m_threads;
    std::map<ThreadNumber, WaveInfo> m_waves;
    std::optional<LaneFocus> m_selected;
    /// By thread.
    std::pair<ThreadNumber, MiValue> m_registerNames;
    PrintOptions m_printing;
};

/// It also serves for plain GDB.
std::unique_ptr<Dialect> makeRocgdbDialect(DebuggerProcess& process);
std::unique_ptr<Dialect> makeCudaDialect(DebuggerProcess& process);

}  // namespace lanescope::live
