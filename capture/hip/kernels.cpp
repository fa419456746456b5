#include "capture/hip/kernels.h"

#include <array>
#include <map>

#include "capture/guest/dump.h"
#include "capture/guest/process.h"
#include "capture/hip/hooks.h"
#include "capture/hip/registered_bundle.h"
#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

struct KernelName {
    Handle module = nullptr;
    /// A stub's name lasts as long as its module. Frameworks register so many that they are not copied.
    const char* stubName = nullptr;
    std::string handleName;
};

struct Module {
    /// The argument of __hipRegisterFatBinary; null for a module that the program loaded.
    Handle wrapper = nullptr;
    std::vector<Handle> functions;
    /// By device.
    std::map<int, std::shared_ptr<const CodeObject>> codeFromBundle;
};

struct Registry {
    std::unordered_map<Handle, Module> modules;
    std::unordered_map<Handle, KernelName> names;
    std::map<std::pair<Handle, int>, Kernel*> kernels;

    void forget(Handle function) {
        names.erase(function);
        auto kernel = kernels.lower_bound({function, 0});
        for (; kernel != kernels.end() && kernel->first.first == function; kernel = kernels.erase(kernel)) {
            kernel->second->retired = true;
        }
    }

    void name(Handle function, KernelName name) {
        if (names.contains(function) && names[function].module == name.module) return;
        forget(function);
        modules[name.module].functions.push_back(function);
        names[function] = std::move(name);
    }
};

/// What is known of a kernel before its code is found.
struct Origin {
    std::string name;
    Handle module = nullptr;
    ByteView bundle;
    bool isStub = false;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local guest::ThreadCache<Kernel, 9> cache;

Origin originOf(Handle function, bool isHandle) {
    auto& registry = guest::immortal<Registry>();
    {
        const std::lock_guard lock(guest::registryMutex());
        if (const auto found = registry.names.find(function); found != registry.names.end()) {
            const KernelName& name = found->second;
            return {name.stubName ? name.stubName : name.handleName, name.module,
                    registeredBundle(registry.modules[name.module].wrapper), name.stubName != nullptr};
        }
    }
    const bool canAsk = isHandle && function && exists(Function::hipKernelNameRef);
    const char* name = canAsk ? real::hipKernelNameRef(function) : nullptr;
    return {name ? name : "unknown kernel"};
}

/// The runtime loads a bundle's code at its first use, which would be after the launch has been stored.
void loadNow(Handle stub, const Origin& origin, int device) {
    OwnCalls own;
    own.useDevice(device);
    std::array<std::uint64_t, 64> attributes{};
    real::hipFuncGetAttributes(attributes.data(), stub);
    claimLoadedCode(origin.module);
}

std::shared_ptr<const CodeObject> findCodeInBundle(const Origin& origin, int device) {
    auto& registry = guest::immortal<Registry>();
    std::unique_lock lock(guest::registryMutex());
    if (auto known = registry.modules[origin.module].codeFromBundle[device]) return known;
    lock.unlock();
    auto code = codeFromBundle(origin.bundle, device);
    lock.lock();
    return registry.modules[origin.module].codeFromBundle[device] = code;
}

/// Returns why the kernel has no layout, if it has none.
std::string findCode(Kernel& kernel, const Origin& origin) {
    const std::string lead = "The arguments were not recorded. ";
    if (origin.isStub) loadNow(kernel.handle, origin, kernel.device);
    auto code = findLoadedCode(origin.name, origin.module, origin.bundle, kernel.device);
    try {
        if (!code && !origin.bundle.empty()) code = findCodeInBundle(origin, kernel.device);
    } catch (const std::exception& error) {
        return lead + error.what();
    }
    if (!code || !code->kernels.contains(origin.name)) {
        const std::string problem = lastCodeObjectProblem();
        return lead + (problem.empty() ? "The kernel's code object was not seen being loaded." : problem);
    }
    kernel.layout = &code->kernels.at(origin.name);
    kernel.code = std::move(code);
    return {};
}

const Kernel& findOrDefine(Handle function, int device, bool isHandle) {
    auto& registry = guest::immortal<Registry>();
    const std::pair key(function, device);
    {
        const std::lock_guard lock(guest::registryMutex());
        if (const auto found = registry.kernels.find(key); found != registry.kernels.end())
            return *found->second;
    }
    const Origin origin = originOf(function, isHandle);
    auto kernel = std::make_unique<Kernel>();
    kernel->handle = function;
    kernel->device = device;
    kernel->matchesDumpPattern = guest::matchesDumpPattern(origin.name);
    kernel->isStub = origin.isStub;
    kernel->mangledName = origin.name;
    kernel->isCollective = guest::isCollective(origin.name);
    spool::KernelRecord record{.mangledName = origin.name, .problem = findCode(*kernel, origin)};
    if (kernel->code) {
        record.codeObject = kernel->code->blob;
        record.loadAddress = kernel->code->loadAddress;
    }

    const std::lock_guard lock(guest::registryMutex());
    Kernel*& known = registry.kernels[key];
    if (!known) {
        record.id = kernel->id = guest::newKernelId();
        spool::store(record);
        known = kernel.release();
    }
    return *known;
}

}  // namespace

const Kernel& kernelFor(Handle function, int device, bool isHandle) {
    if (const Kernel* kernel = cache.find(function, device)) return *kernel;
    const Kernel& kernel = findOrDefine(function, device, isHandle);
    cache.remember(function, device, &kernel);
    return kernel;
}

void RegisterBundle::after(Call& call) const {
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().modules[reinterpret_cast<Handle>(call.result())].wrapper = wrapper;
}

void LoadModule::after(Call&) const {
    claimLoadedCode(valueAt<Handle>(module));
}

void UnloadModule::before(Call&) const {
    auto& registry = guest::immortal<Registry>();
    const std::lock_guard lock(guest::registryMutex());
    if (const auto node = registry.modules.extract(module)) {
        for (const Handle function : node.mapped().functions) registry.forget(function);
    }
}

void NameKernel::after(Call&) const {
    if (!function || !name) return;
    claimLoadedCode(module);
    const std::lock_guard lock(guest::registryMutex());
    auto& registry = guest::immortal<Registry>();
    // Each translation unit registers the stub of a template that they share, and the runtime keeps the
    // first.
    if (isHostStub && registry.names.contains(*function)) return;
    registry.name(*function, isHostStub ? KernelName{module, name} : KernelName{module, nullptr, name});
}

void AliasKernel::after(Call&) const {
    const Origin origin = originOf(original, false);
    if (!function || !origin.module) return;
    claimLoadedCode(origin.module);
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().name(*function, {origin.module, nullptr, origin.name});
}

}  // namespace lanescope::hip
