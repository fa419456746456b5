#include "capture/hip/substitutes.h"

#include "capture/guest/kernel_names.h"
#include "capture/guest/process.h"
#include "capture/hip/device_memory.h"
#include "capture/hip/devices.h"
#include "capture/hip/hsa_loader.h"
#include "capture/hip/kernels.h"
#include "capture/hip/streams.h"
#include "capture/spool/guest.h"
#include "core/codeobject/bundle.h"
#include "hip_functions.h"

namespace lanescope::hip {

struct Replacement {
    struct Variable {
        std::uint64_t original;
        std::uint64_t own;
        std::uint64_t size;
    };

    const spool::Substitute* substitute = nullptr;
    /// A stub or a handle, like the one that it stands for. Null if the kernel stays.
    Handle function = nullptr;
    std::vector<Variable> variables;

    // The runtime goes on referring to these.
    std::string name;
    std::string bundle;
    std::array<std::uint64_t, 3> wrapper{};
};

namespace {

struct Replacements {
    /// It is held across calls to the runtime, unlike registryMutex().
    std::mutex mutex;
    std::map<const Kernel*, Replacement> byKernel;
};

/// The runtime registers only bundles.
std::string asBundle(const std::string& code, int device) {
    if (identifyContainer(std::as_bytes(std::span(code))) != CodeContainer::Elf) return code;
    constexpr std::uint64_t kStart = 4096;
    const std::string target = targetOf(device);
    const std::string id = "hipv4-amdgcn-amd-amdhsa--" + target.substr(0, target.find(':'));
    const std::array<std::uint64_t, 4> head{1, kStart, code.size(), id.size()};
    std::string bundle = "__CLANG_OFFLOAD_BUNDLE__" + std::string(asText(spool::bytesOf(head))) + id;
    bundle.resize(kStart);
    return bundle + code;
}

/// A stub or a handle. Null if the code has no such kernel for the device.
Handle load(Call& call, Replacement& it, bool asStub, int device) {
    const OwnCalls own;
    it.bundle = asBundle(it.substitute->code, device);
    Handle module = nullptr;
    Handle function = nullptr;
    // Registering a kernel that is not there would end the program.
    if (real::hipModuleLoadData(&module, it.bundle.data()) != kSuccess) return nullptr;
    const bool isThere = real::hipModuleGetFunction(&function, module, it.name.c_str()) == kSuccess;
    if (!isThere || asStub) real::hipModuleUnload(module);
    if (!isThere) return nullptr;
    if (asStub) {
        constexpr std::uint64_t kMagicAndVersion = 0x1'48495046;
        it.wrapper = {kMagicAndVersion, addressOf(it.bundle.data())};
        module = real::__hipRegisterFatBinary(it.wrapper.data());
        function = &it;
        real::__hipRegisterFunction(module, function, it.name.c_str(), it.name.c_str(), UINT32_MAX, nullptr,
                                    nullptr, nullptr, nullptr, nullptr);
    }
    NameKernel{&function, module, it.name.c_str(), asStub}.after(call);
    return function;
}

/// Returns why the kernel cannot be replaced, if it cannot.
std::string prepare(Call& call, Replacement& it, const Kernel& original) {
    if (!original.layout) return "its own code was not seen being loaded";
    const Handle function = load(call, it, original.isStub, original.device);
    const Kernel* kernel = function ? &kernelFor(function, original.device, !original.isStub) : nullptr;
    if (!kernel || !kernel->layout)
        return "'" + it.substitute->path + "' has no kernel of this name and these parameters for the GPU";
    const auto isSame = [](ArgumentLayout::Slot a, ArgumentLayout::Slot b) {
        return a.offset == b.offset && a.size == b.size;
    };
    if (!std::ranges::equal(kernel->layout->slots, original.layout->slots, isSame))
        return "the given kernel takes other arguments";
    for (const spool::DumpedRegion& own : kernel->code->variables) {
        const auto theirs = std::ranges::find(original.code->variables, own.name, &spool::DumpedRegion::name);
        if (theirs == original.code->variables.end() || own.name.starts_with("__") ||
            own.name == "data segment")
            continue;
        if (theirs->size != own.size)
            return "the given code's variable '" + guest::demangled(own.name) + "' has another size";
        it.variables.push_back({theirs->address, own.address, own.size});
    }
    it.function = function;
    return {};
}

/// Null if the kernel stays as it is.
const Replacement* replacementOf(Call& call, Handle function, bool isHandle, bool isInGraph) {
    const Kernel& kernel = kernelFor(function, currentDevice(), isHandle);
    auto& all = guest::immortal<Replacements>();
    const std::lock_guard lock(all.mutex);
    const auto [entry, isNew] = all.byKernel.try_emplace(&kernel);
    Replacement& it = entry->second;
    if (isNew) it.substitute = guest::substituteFor(Api::Hip, it.name = kernel.mangledName);
    if (isNew && it.substitute) guest::reportSubstitute(*it.substitute, it.name, prepare(call, it, kernel));
    if (!it.function) return nullptr;
    // A program that reads a graph's node and sets it again names the replacement, which is to stay.
    if (isNew) all.byKernel.try_emplace(&kernelFor(it.function, kernel.device, !kernel.isStub));
    if (!isInGraph || it.variables.empty()) return &it;
    guest::reportSubstitute(*it.substitute, it.name,
                            "it is inside a graph, where its device variables cannot be passed on");
    return nullptr;
}

/// Writes only what differs, since a constant may lie in memory that cannot be written.
void copyVariable(std::uint64_t to, std::uint64_t from, std::uint64_t size) {
    Bytes present(size);
    Bytes wanted(size);
    if (copyThroughHsa(present, to) && copyThroughHsa(wanted, from) && present != wanted)
        copyThroughHsa({reinterpret_cast<std::byte*>(to), size}, addressOf(wanted.data()));
}

}  // namespace

const Replacement* substitute(Call& call, LaunchRequest& request, Handle& function) {
    const Replacement* it =
        replacementOf(call, function, (request.style & kByHandle) != 0, isCapturing(call, request.stream));
    if (!it) return nullptr;
    request.function = function = it->function;
    if (it->variables.empty()) return nullptr;
    const OwnCalls own;
    bindManagedVariables();
    real::hipStreamSynchronize(request.stream);
    for (const Replacement::Variable& variable : it->variables)
        copyVariable(variable.own, variable.original, variable.size);
    return it;
}

void returnVariables(const Replacement& replacement, Handle stream) {
    const OwnCalls own;
    real::hipStreamSynchronize(stream);
    for (const Replacement::Variable& variable : replacement.variables)
        copyVariable(variable.original, variable.own, variable.size);
}

void ChooseGraphKernel::before(Call& call) {
    if (!guest::hasSubstitutes() || !parameters) return;
    changed = valueAt<KernelNodeParameters>(parameters);
    const Replacement* it = replacementOf(call, changed.function, false, true);
    if (!it) return;
    changed.function = it->function;
    parameters = &changed;
}

}  // namespace lanescope::hip
