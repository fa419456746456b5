#include "capture/cuda/data/modules.h"

#include <algorithm>
#include <atomic>

#include "capture/cuda/data/data.h"
#include "capture/cuda/driver.h"
#include "capture/guest/kernel_names.h"
#include "capture/guest/process.h"
#include "capture/spool/blob_file.h"
#include "capture/spool/guest.h"
#include "core/base/error.h"
#include "core/codeobject/cubin.h"

namespace lanescope::cuda::data {
namespace {

// The driver announces a module by a number, and hands it to the program by a handle. Kernels' names repeat
// between modules, so the two are tied: by the call that loaded it, or else at its first kernel's first use,
// which is when a library's module is loaded.
struct Module {
    CUcontext context = nullptr;
    std::uint32_t id = 0;
    CUmodule handle = nullptr;
    std::shared_ptr<const Code> code;
};

struct Registry {
    /// In the order of loading.
    std::vector<Module> modules;
};

constexpr std::size_t kMaxUselessBytes = 16U << 20;
constinit std::atomic<std::size_t> announcedBytes = 0;
constinit std::atomic<bool> hasKeptAny = false;

/// The last module that this thread loaded and that was kept, while its call lasts.
constinit thread_local const Code* justLoaded = nullptr;

/// The compiler's texts and tables, and the empty function objects of the C++ libraries' headers.
bool isCompilers(const Cubin::Variable& variable) {
    const std::string_view name = variable.name;
    return name.starts_with('$') || name.starts_with("__unnamed_") || name.starts_with("__cudart_") ||
           (variable.size == 1 && name.find("_INTERNAL_") != std::string_view::npos);
}

std::shared_ptr<const Code> keep(ByteView bytes) {
    const Cubin cubin(bytes);
    const bool needsVariables = spool::recording()->settings.dump || guest::hasSubstitutes();
    if (!needsVariables && !cubin.describesTypes()) return nullptr;

    auto code = std::make_shared<Code>();
    code->describesTypes = cubin.describesTypes();
    const Cubin::Symbols symbols = cubin.symbols();
    for (const std::string_view name : symbols.kernels)
        code->kernels.push_back(std::hash<std::string_view>()(name));
    std::ranges::sort(code->kernels);
    for (const Cubin::Variable& variable : symbols.variables) {
        if (!needsVariables || isCompilers(variable)) continue;
        const MemoryKind kind = variable.isManaged ? MemoryKind::Managed : MemoryKind::Global;
        code->variables.push_back({0, variable.size, kind, std::string(variable.name)});
    }
    code->blob = spool::storeBlob(spool::recording()->folder, bytes);
    return code;
}

void beforeLoad(const CUpti_CallbackData&) {
    justLoaded = nullptr;
}

/// All of these functions give the handle through their first parameter.
void afterLoad(const CUpti_CallbackData& call) {
    if (!justLoaded) return;
    const std::lock_guard lock(guest::registryMutex());
    for (Module& module : guest::immortal<Registry>().modules) {
        if (module.code.get() == justLoaded) module.handle = *parametersOf<cuModuleLoad_params>(call).module;
    }
}

constexpr Watch kWatches[] = {
    {CUPTI_DRIVER_TRACE_CBID_cuModuleLoad, afterLoad, beforeLoad},
    {CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData, afterLoad, beforeLoad},
    {CUPTI_DRIVER_TRACE_CBID_cuModuleLoadDataEx, afterLoad, beforeLoad},
    {CUPTI_DRIVER_TRACE_CBID_cuModuleLoadFatBinary, afterLoad, beforeLoad},
};

}  // namespace

Watches moduleWatches() {
    return kWatches;
}

void addModule(CUcontext context, std::uint32_t id, ByteView cubin) {
    std::shared_ptr<const Code> code;
    try {
        code = keep(cubin);
    } catch (const Error& error) {
        if (spool::recording()->settings.dump)
            guest::warn(std::string("Dumps lack a CUDA module and its variables. ") + error.what());
    }
    justLoaded = code.get();
    if (code) hasKeptAny = true;
    announcedBytes += cubin.size();
    if (!code) return;
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().modules.push_back({context, id, nullptr, std::move(code)});
}

bool stillWantsModules() {
    return announcedBytes < kMaxUselessBytes || hasKeptAny || spool::recording()->settings.dump ||
           guest::hasSubstitutes();
}

void removeModule(CUcontext context, std::uint32_t id) {
    const std::lock_guard lock(guest::registryMutex());
    std::erase_if(guest::immortal<Registry>().modules,
                  [&](const Module& module) { return module.context == context && module.id == id; });
}

CUmodule moduleOf(CUfunction kernel) {
    const OwnWork own;
    CUfunction loaded = nullptr;
    if (LANESCOPE_CU(cuKernelGetFunction)(&loaded, reinterpret_cast<CUkernel>(kernel)) != CUDA_SUCCESS)
        loaded = kernel;
    CUmodule module = nullptr;
    return LANESCOPE_CU(cuFuncGetModule)(&module, loaded) == CUDA_SUCCESS ? module : nullptr;
}

std::shared_ptr<const Code> findCode(CUmodule handle, std::string_view kernel) {
    const std::size_t hash = std::hash<std::string_view>()(kernel);
    const std::lock_guard lock(guest::registryMutex());
    Module* untied = nullptr;
    for (Module& module : guest::immortal<Registry>().modules) {
        if (handle && module.handle == handle) return module.code;
        if (!module.handle && std::ranges::binary_search(module.code->kernels, hash)) untied = &module;
    }
    if (!untied) return nullptr;
    untied->handle = handle;
    return untied->code;
}

}  // namespace lanescope::cuda::data
