#include "capture/cuda/kernels.h"

#include <cupti.h>

#include <map>
#include <memory>
#include <unordered_map>

#include "capture/cuda/data/data.h"
#include "capture/cuda/driver.h"
#include "capture/guest/dump.h"
#include "capture/guest/process.h"
#include "capture/spool/guest.h"

namespace lanescope::cuda {
namespace {

/// CUDA allows 32,764.
constexpr std::size_t kMaxArgumentBytes = 1U << 15;
static_assert(kMaxArgumentBytes + 1024 <= spool::kMaxRecordSize);

struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
};

struct Registry {
    std::map<std::pair<guest::Handle, int>, Kernel*> byHandle;
    std::unordered_map<std::string, std::uint32_t, NameHash, std::equal_to<>> byName;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local guest::ThreadCache<Kernel, 7> cache;

/// A launch takes a CUfunction or a CUkernel, and each has functions of its own to ask about it.
class Questions {
public:
    explicit Questions(CUfunction handle) : m_function(handle), m_kernel(reinterpret_cast<CUkernel>(handle)) {
        int ignored = 0;
        m_isFunction =
            LANESCOPE_CU(cuFuncGetAttribute)(&ignored, CU_FUNC_ATTRIBUTE_NUM_REGS, handle) == CUDA_SUCCESS;
        if (!m_isFunction) LANESCOPE_CU(cuCtxGetDevice)(&m_device);
    }

    std::optional<std::uint32_t> attribute(CUfunction_attribute attribute) const {
        int value = 0;
        const CUresult result =
            m_isFunction ? LANESCOPE_CU(cuFuncGetAttribute)(&value, attribute, m_function)
                         : LANESCOPE_CU(cuKernelGetAttribute)(&value, attribute, m_kernel, m_device);
        return result == CUDA_SUCCESS ? std::optional(static_cast<std::uint32_t>(value)) : std::nullopt;
    }

    /// Null before the driver of CUDA 12.3.
    const char* name() const {
        const char* name = nullptr;
        const CUresult result = m_isFunction ? LANESCOPE_CU(cuFuncGetName)(&name, m_function)
                                             : LANESCOPE_CU(cuKernelGetName)(&name, m_kernel);
        return result == CUDA_SUCCESS ? name : nullptr;
    }

    /// CUDA_ERROR_INVALID_VALUE beyond the last one.
    CUresult parameter(std::size_t index, std::size_t& offset, std::size_t& size) const {
        return m_isFunction ? LANESCOPE_CU(cuFuncGetParamInfo)(m_function, index, &offset, &size)
                            : LANESCOPE_CU(cuKernelGetParamInfo)(m_kernel, index, &offset, &size);
    }

    CUmodule module() const {
        CUmodule module = nullptr;
        if (m_isFunction) LANESCOPE_CU(cuFuncGetModule)(&module, m_function);
        return module;
    }

private:
    CUfunction m_function;
    CUkernel m_kernel;
    CUdevice m_device = 0;
    bool m_isFunction = false;
};

void readLayout(const Questions& questions, Kernel& kernel, spool::KernelRecord& record) {
    std::size_t offset = 0;
    std::size_t size = 0;
    CUresult result = CUDA_SUCCESS;
    while ((result = questions.parameter(kernel.slots.size(), offset, size)) == CUDA_SUCCESS &&
           offset + size <= kMaxArgumentBytes) {
        kernel.slots.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size)});
        kernel.argumentBytes = std::max(kernel.argumentBytes, static_cast<std::uint32_t>(offset + size));
    }
    kernel.hasLayout = record.hasParameters = result == CUDA_ERROR_INVALID_VALUE;
    if (!kernel.hasLayout) {
        record.problem = result == CUDA_ERROR_NOT_FOUND
                             ? "Arguments need the driver of CUDA 12.4 or later."
                             : "The driver did not say where the kernel's arguments lie.";
        return;
    }
    for (const Kernel::Slot& slot : kernel.slots)
        record.parameters.push_back({.offset = slot.offset, .size = slot.size});
}

const Kernel* define(CUfunction handle, int context, const char* nameInCallback) {
    const OwnWork own;
    const Questions questions(handle);
    const char* name = questions.name();
    const std::optional<std::uint32_t> registers = questions.attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
    if (!name && !registers) return nullptr;
    if (!name) name = nameInCallback;

    const auto known = [&](CUfunction_attribute attribute) {
        return questions.attribute(attribute).value_or(KernelResources::kUnknown);
    };
    spool::KernelRecord record{.id = guest::newKernelId(),
                               .mangledName = name ? name : "unknown kernel",
                               .api = Api::Cuda,
                               .resources = {.registers = registers.value_or(KernelResources::kUnknown),
                                             .privateBytes = known(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                                             .staticLds = known(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                                             .maxGroupSize = known(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)}};
    auto kernel = std::make_unique<Kernel>();
    kernel->handle = handle;
    kernel->device = context;
    kernel->id = record.id;
    kernel->mangledName = record.mangledName;
    kernel->matchesDumpPattern = guest::matchesDumpPattern(record.mangledName);
    kernel->cluster = {questions.attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH).value_or(0),
                       questions.attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT).value_or(0),
                       questions.attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH).value_or(0)};
    kernel->module = questions.module();
    readLayout(questions, *kernel, record);
    data::attachCode(record, handle);

    const std::lock_guard lock(guest::registryMutex());
    auto& registry = guest::immortal<Registry>();
    if (const auto found = registry.byHandle.find({handle, context}); found != registry.byHandle.end())
        return found->second;
    if (!spool::store(record)) return nullptr;
    registry.byName[record.mangledName] = record.id;
    return registry.byHandle[{handle, context}] = kernel.release();
}

const Kernel* findKernel(CUfunction handle, int context) {
    const std::lock_guard lock(guest::registryMutex());
    const auto& kernels = guest::immortal<Registry>().byHandle;
    const auto found = kernels.find({handle, context});
    return found != kernels.end() ? found->second : nullptr;
}

template <class Predicate>
void forgetIf(Predicate isGone) {
    const std::lock_guard lock(guest::registryMutex());
    std::erase_if(guest::immortal<Registry>().byHandle,
                  [&](const auto& entry) { return entry.second->retired = isGone(*entry.second); });
}

void onModuleUnload(const DriverCall& call) {
    CUmodule module = call.arguments<cuModuleUnload_params>().hmod;
    forgetIf([&](const Kernel& kernel) { return kernel.module == module; });
}

}  // namespace

const Kernel* kernelFor(const DriverCall& call, CUfunction handle) {
    const auto context = static_cast<int>(call.data.contextUid);
    const Kernel* kernel = cache.find(handle, context);
    if (kernel || !handle) return kernel;
    kernel = findKernel(handle, context);
    if (!kernel) {
        // CUPTI leaves the name undefined in other callbacks.
        const bool isLaunch = std::string_view(call.data.functionName).starts_with("cuLaunchKernel");
        kernel = define(handle, context, isLaunch ? call.data.symbolName : nullptr);
    }
    cache.remember(handle, context, kernel);
    return kernel;
}

std::uint32_t kernelNamed(std::string_view mangledName) {
    const std::lock_guard lock(guest::registryMutex());
    auto& ids = guest::immortal<Registry>().byName;
    if (const auto found = ids.find(mangledName); found != ids.end()) return found->second;
    const spool::KernelRecord record{
        .id = guest::newKernelId(), .mangledName = std::string(mangledName), .api = Api::Cuda};
    return spool::store(record) ? ids[record.mangledName] = record.id : 0;
}

void addKernelHooks(DriverHooks& hooks) {
    hooks.push_back({CUPTI_DRIVER_TRACE_CBID_cuModuleUnload, onModuleUnload});
    // The driver cannot say which functions are a library's without loading it into every context.
    hooks.push_back({CUPTI_DRIVER_TRACE_CBID_cuLibraryUnload, [](const DriverCall&) { forgetKernels(); }});
}

void forgetKernels() {
    forgetIf([](const Kernel&) { return true; });
}

}  // namespace lanescope::cuda
