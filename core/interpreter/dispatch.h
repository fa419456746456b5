#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/dim3.h"
#include "core/interpreter/address_map.h"
#include "core/interpreter/kernel_descriptor.h"
#include "core/interpreter/observer.h"

namespace lanescope::interpreter {

/// Whether the interpreter runs code for this processor, such as "gfx90a".
bool canInterpret(std::string_view architecture);

/// A kernel launch as the hardware sees it. The addresses are device addresses. The kernel may read the
/// dispatch packet and the queue, so they belong in the address map too.
struct DispatchSettings {
    std::string architecture = "gfx90a";
    /// The kernel descriptor, NAME.kd.
    std::uint64_t descriptorAddress = 0;
    std::uint64_t kernargAddress = 0;
    std::uint64_t packetAddress = 0;
    std::uint64_t queueAddress = 0;
    std::uint64_t dispatchId = 0;
    /// In work-items. Groups at the far edges may be partial.
    Dim3 grid{1, 1, 1};
    Dim3 groupSize{1, 1, 1};
    /// Bytes for each work-group and for each work-item. The descriptor's fixed sizes apply if they are
    /// larger.
    std::uint32_t ldsSize = 0;
    std::uint32_t privateSize = 0;
    /// Added to the private size if the descriptor asks for a dynamic stack. Only what is used costs memory.
    std::uint32_t dynamicStackSize = 64 * 1024;
    /// All work-groups must be able to run at once.
    bool cooperative = false;
    /// How many waves the device holds at once. The HIP runtime sizes its hostcall buffer by this.
    std::uint32_t residentWaves = 104 * 32;
    /// Whether each call saves Wave::callers, for a debugger.
    bool keepsCallers = false;
};

/// What a kernel asks of the world outside. Each is optional, and is called on the thread that runs the wave.
struct HostHooks {
    /// s_sendmsg's interrupt, by which a kernel announces that it has changed a signal: the hostcall
    /// doorbell.
    std::function<void(std::uint32_t m0)> interrupt;
    /// s_trap 3, a breakpoint in the program. The wave goes on afterwards. Every other trap is a Fault.
    std::function<void(const Wave&)> debugTrap;
    /// What s_memrealtime reads. Without it, that counts the wave's own instructions, as s_memtime always
    /// does.
    std::function<std::uint64_t()> realTime;
    Observer* observer = nullptr;
    WriteJournal* journal = nullptr;
};

class GlobalWaveSync;

/// A launch that has been checked and is ready to run, by a Scheduler or one WorkGroup at a time. It and its
/// address map must outlive its work-groups. Any number of threads may share it.
class Dispatch {
public:
    /// Throws Error for another architecture, an unreadable descriptor, or sizes that hardware would refuse.
    Dispatch(const AddressMap& memory, DispatchSettings settings, HostHooks hooks = {});
    ~Dispatch();
    Dispatch(const Dispatch&) = delete;
    Dispatch& operator=(const Dispatch&) = delete;

    const AddressMap& memory() const { return m_memory; }
    /// With the LDS and private sizes that really apply.
    const DispatchSettings& settings() const { return m_settings; }
    const HostHooks& hooks() const { return m_hooks; }
    const KernelDescriptor& descriptor() const { return m_descriptor; }

    /// The device address of the kernel's first instruction.
    std::uint64_t entry() const;
    isa::Target target() const { return m_descriptor.target; }
    std::uint32_t waveSize() const { return target().waveSize; }

    /// The grid in work-groups.
    Dim3 groupCount() const;
    /// The position of the nth work-group, with x counting fastest.
    Dim3 groupAt(std::uint64_t number) const;
    /// The size of one work-group, clipped at the edge of the grid.
    Dim3 sizeOfGroup(Dim3 group) const;
    std::uint32_t wavesInGroup(Dim3 group) const;

    /// What every wave's first scalar registers hold.
    std::span<const std::uint32_t> userSgprs() const { return m_userSgprs; }

    /// The barriers and semaphores that the work-groups share.
    GlobalWaveSync& globalSync() const { return *m_globalSync; }

private:
    const AddressMap& m_memory;
    DispatchSettings m_settings;
    HostHooks m_hooks;
    KernelDescriptor m_descriptor;
    std::vector<std::uint32_t> m_userSgprs;
    std::unique_ptr<GlobalWaveSync> m_globalSync;
};

}  // namespace lanescope::interpreter
