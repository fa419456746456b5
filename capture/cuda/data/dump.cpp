#include "capture/cuda/data/dump.h"

#include <unistd.h>

#include <algorithm>
#include <unordered_map>

#include "capture/cuda/data/allocations.h"
#include "capture/cuda/data/data.h"
#include "capture/cuda/data/modules.h"
#include "capture/cuda/data/scanner.h"
#include "capture/cuda/driver.h"
#include "capture/guest/dump.h"
#include "capture/guest/process.h"
#include "capture/spool/guest.h"
#include "core/base/error.h"

namespace lanescope::cuda::data {
namespace {

constexpr const char* kBeingCaptured = "a stream was being captured, and waiting would have spoilt that";

/// The kernels that --dump chooses, by their numbers.
struct ChosenKernels : std::unordered_map<std::uint32_t, spool::KernelRecord> {};

/// Throws Error for a kernel's fault, which the driver repeats from then on.
bool isDone(CUresult status) {
    if (status == CUDA_SUCCESS || status == CUDA_ERROR_NOT_READY) return status == CUDA_SUCCESS;
    const char* name = "an error";
    LANESCOPE_CU(cuGetErrorName)(status, &name);
    throw Error(std::string("the device reported ") + (name ? name : "an error"));
}

template <class Query>
bool pollUntil(Time deadline, Query query) {
    while (!isDone(query())) {
        if (spool::now() > deadline) return false;
        ::usleep(50);
    }
    return true;
}

/// A mapped range may not be touched until the program grants access to it.
bool isClosedMapping(std::uint64_t address) {
    CUmemLocation device{CU_MEM_LOCATION_TYPE_DEVICE, 0};
    CUmemGenericAllocationHandle memory = 0;
    if (LANESCOPE_CU(cuMemRetainAllocationHandle)(&memory, reinterpret_cast<void*>(address)) != CUDA_SUCCESS)
        return false;
    LANESCOPE_CU(cuMemRelease)(memory);
    unsigned long long access = 0;
    LANESCOPE_CU(cuCtxGetDevice)(&device.id);
    return LANESCOPE_CU(cuMemGetAccess)(&access, &device, address) == CUDA_SUCCESS &&
           access == CU_MEM_ACCESS_FLAGS_PROT_NONE;
}

class Target final : public guest::DumpTarget {
public:
    Target(CUcontext context, CUstream stream, CUmodule module, std::shared_ptr<const Code> code)
        : m_context(context), m_stream(stream), m_module(module), m_code(std::move(code)) {}

    bool waitUntilIdle(Time limit) override {
        // Another thread may have been on its way to begin one when the launch came.
        if (isAnyStreamCapturing()) throw Error(kBeingCaptured);
        const Time deadline = spool::now() + limit;
        std::vector<CUcontext> others = contextsInUse();
        std::erase(others, m_context);
        for (CUcontext other : others) {
            try {
                if (!waitFor(other, CU_STREAM_LEGACY, deadline)) return false;
            } catch (const Error&) {
                // A context that has failed runs nothing more.
                continue;
            }
        }
        return waitFor(m_context, m_stream, deadline);
    }

    std::vector<spool::DumpedRegion> fixedRegions() override {
        if (!m_code) return {};
        const InContext inContext(m_context);
        std::vector<spool::DumpedRegion> variables = m_code->variables;
        for (spool::DumpedRegion& variable : variables) {
            CUdeviceptr address = 0;
            LANESCOPE_CU(cuModuleGetGlobal)(&address, nullptr, m_module, variable.name.c_str());
            variable.address = address;
        }
        std::erase_if(variables, [](const spool::DumpedRegion& variable) { return variable.address == 0; });
        return variables;
    }

    std::optional<spool::DumpedRegion> regionAround(std::uint64_t address) override {
        const InContext inContext(m_context);
        return askDriverAbout(address);
    }

    std::size_t read(const spool::DumpedRegion& region, std::uint64_t offset,
                     std::span<std::byte> into) override {
        const InContext inContext(m_context);
        if (region.kind == MemoryKind::Device && isClosedMapping(region.address)) {
            std::ranges::fill(into, std::byte{0});
            return into.size();
        }
        const CUresult status =
            LANESCOPE_CU(cuMemcpy)(guest::addressOf(into.data()), region.address + offset, into.size());
        return status == CUDA_SUCCESS ? into.size() : 0;
    }

    guest::Scanner* scannerFor(const spool::DumpedRegion& region) override {
        const InContext inContext(m_context);
        const bool mayScan = region.kind == MemoryKind::Device && guest::scansOnDevice(true) &&
                             !isClosedMapping(region.address);
        return mayScan ? data::scannerFor(region, m_context) : nullptr;
    }

private:
    /// Drivers before CUDA 12.5 have no event for a whole context, so only `stream` is waited for there.
    static bool waitFor(CUcontext context, CUstream stream, Time deadline) {
        const InContext inContext(context);
        CUevent created = nullptr;
        isDone(LANESCOPE_CU(cuEventCreate)(&created, CU_EVENT_DISABLE_TIMING));
        const auto destroy = [](CUevent event) { LANESCOPE_CU(cuEventDestroy)(event); };
        const std::unique_ptr<CUevent_st, decltype(destroy)> event(created);
        static auto* const recordEvent = driverFunction<CUresult(CUcontext, CUevent)>("cuCtxRecordEvent");
        if (!recordEvent || recordEvent(context, created) != CUDA_SUCCESS)
            return pollUntil(deadline, [&] { return LANESCOPE_CU(cuStreamQuery)(stream); });
        return pollUntil(deadline, [&] { return LANESCOPE_CU(cuEventQuery)(created); });
    }

    CUcontext m_context;
    CUstream m_stream;
    CUmodule m_module;
    std::shared_ptr<const Code> m_code;
};

CUcontext contextOf(CUstream stream) {
    const OwnWork own;
    CUcontext context = nullptr;
    LANESCOPE_CU(cuStreamGetCtx)(stream, &context);
    return context;
}

/// Null unless the launch is to be dumped. The record stays in place, and only the gate's holder uses it.
spool::KernelRecord* findChosen(const guest::Call& call, std::uint32_t kernel) {
    if (!guest::isChosenForDump(call)) return nullptr;
    const std::lock_guard lock(guest::registryMutex());
    auto& chosen = guest::immortal<ChosenKernels>();
    const auto found = chosen.find(kernel);
    return found == chosen.end() ? nullptr : &found->second;
}

void waitForHost(const CUpti_CallbackData&) {
    guest::noteWaitForHost();
}

constexpr Watch kWatches[] = {
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchHostFunc, waitForHost},
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchHostFunc_ptsz, waitForHost},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamAddCallback, waitForHost},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamAddCallback_ptsz, waitForHost},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue32_v2, waitForHost},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue32_v2_ptsz, waitForHost},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue64_v2, waitForHost},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue64_v2_ptsz, waitForHost},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamBatchMemOp_v2, waitForHost},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamBatchMemOp_v2_ptsz, waitForHost},
    {CUPTI_DRIVER_TRACE_CBID_cuWaitExternalSemaphoresAsync, waitForHost},
    {CUPTI_DRIVER_TRACE_CBID_cuWaitExternalSemaphoresAsync_ptsz, waitForHost},
};

}  // namespace

Watches dumpWatches() {
    return spool::recording()->settings.dump ? kWatches : Watches();
}

void attachCode(spool::KernelRecord& kernel, CUfunction function) {
    const std::shared_ptr<const Code> code = findCode(moduleOf(function), kernel.mangledName);
    if (code && code->describesTypes) kernel.codeObject = code->blob;
    if (!guest::matchesDumpPattern(kernel.mangledName)) return;
    kernel.mayBeUpdated = kernel.codeObject == spool::BlobId::None;
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<ChosenKernels>()[kernel.id] = kernel;
}

void dumpBefore(guest::Call& call, std::uint32_t kernel, CUfunction function, CUstream stream,
                ByteView arguments) {
    spool::KernelRecord* const chosen = findChosen(call, kernel);
    if (!chosen) return;
    spool::KernelRecord& record = *chosen;
    if (guest::isCollective(record.mangledName))
        return guest::skipDump(call, "it is a collective, which waits for other processes");
    if (isAnyStreamCapturing()) return guest::skipDump(call, kBeingCaptured);

    CUcontext context = contextOf(stream);
    CUmodule module = nullptr;
    {
        const InContext inContext(context);
        module = moduleOf(function);
    }
    std::shared_ptr<const Code> code = findCode(module, record.mangledName);
    if (code && std::exchange(record.mayBeUpdated, false)) {
        record.codeObject = code->blob;
        spool::store(record);
    }
    guest::dumpBefore(call, kernel, arguments,
                      std::make_unique<Target>(context, stream, module, std::move(code)));
}

void dumpAfter(const guest::Call& call, CUresult launched) {
    launched == CUDA_SUCCESS ? guest::dumpAfter(call) : guest::cancelDump(call);
}

}  // namespace lanescope::cuda::data
