#include "capture/hip/dump.h"

#include <dlfcn.h>

#include "capture/guest/lookup.h"
#include "capture/guest/process.h"
#include "capture/hip/device_memory.h"
#include "capture/hip/hooks.h"
#include "capture/hip/hsa_loader.h"
#include "capture/hip/scanner.h"
#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

using spool::DumpedRegion;

class Target final : public guest::DumpTarget {
public:
    Target(const Kernel& kernel, int device) : m_code(*kernel.code), m_device(device) {}

    bool waitUntilIdle(Time limit) override { return hip::waitUntilIdle(limit); }

    std::vector<DumpedRegion> fixedRegions() override {
        OwnCalls own;
        own.useDevice(m_device);
        bindManagedVariables();
        static constinit bool warned = false;
        if (m_code.loadAddress == 0 && !std::exchange(warned, true)) {
            guest::warn(
                "Some GPU code was not seen being loaded, so dumps of its kernels lack its device "
                "variables.");
        }
        return m_code.variables;
    }

    std::optional<DumpedRegion> regionAround(std::uint64_t address) override {
        return askRuntimeAbout(address);
    }

    std::size_t read(const DumpedRegion& region, std::uint64_t offset, std::span<std::byte> into) override {
        OwnCalls own;
        own.useDevice(m_device);
        const std::uint64_t address = region.address + offset;
        const bool copied = region.kind == MemoryKind::Global
                                ? copyThroughHsa(into, address)
                                : real::hipMemcpy(into.data(), reinterpret_cast<Handle>(address), into.size(),
                                                  kAnyDirection) == kSuccess;
        return copied ? into.size() : 0;
    }

    guest::Scanner* scannerFor(const DumpedRegion& region) override {
        const bool pays = spool::recording()->settings.dumpsOnNan && !isEmulated();
        return guest::scansOnDevice(pays) ? hip::scannerFor(region, m_device) : nullptr;
    }

    bool isEmulated() const override { return spool::recording()->settings.emulated; }

    /// On the emulated GPU, a dumped launch runs in the order that its replay will take. So one whose result
    /// depends on the order, by a race or by atomics, is debugged as it really ran.
    void setRunning(bool running) override {
        if (!isEmulated()) return;
        static void* const address = guest::systemDlsym()(RTLD_DEFAULT, "lanescope_emulator_run_in_order");
        if (address) reinterpret_cast<void (*)(bool)>(address)(running);
    }

private:
    const CodeObject& m_code;
    int m_device;
};

}  // namespace

bool isChosenForDump(const Call& call, const Kernel& kernel) {
    return kernel.matchesDumpPattern && guest::isChosenForDump(call);
}

void dumpBefore(Call& call, const Kernel& kernel, const Stream& stream, ByteView arguments) {
    if (kernel.isCollective) return skipDump(call, "it is a collective, which waits for other processes");
    if (isAnyStreamCapturing())
        return skipDump(call, "a stream was being captured, and waiting would have spoilt that");
    guest::dumpBefore(call, kernel.id, arguments, std::make_unique<Target>(kernel, stream.device));
}

void WaitForHost::after(Call& call) const {
    if (!spool::recording()->settings.dump) return;
    if (const Stream* target = streamForWork(call, stream)) {
        noteWork(*target);
        guest::noteWaitForHost();
    }
}

}  // namespace lanescope::hip
