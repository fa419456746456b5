#include "capture/cuda/substitutes.h"

#include <algorithm>
#include <map>

#include "capture/cuda/data/modules.h"
#include "capture/cuda/driver.h"
#include "capture/cuda/graph_nodes.h"
#include "capture/cuda/kernels.h"
#include "capture/guest/kernel_names.h"
#include "capture/guest/process.h"
#include "capture/guest/thread_memory.h"

namespace lanescope::cuda {
namespace {

struct Replacement {
    struct Variable {
        CUdeviceptr original = 0;
        CUdeviceptr own = 0;
        std::size_t size = 0;
    };

    const spool::Substitute* substitute = nullptr;
    std::string name;
    /// Null if the kernel stays.
    CUfunction function = nullptr;
    std::vector<Variable> variables;
};

struct Replacements {
    /// It is held across calls to the driver, unlike registryMutex().
    std::mutex mutex;
    std::map<const Kernel*, Replacement> byKernel;
};

/// Of the launch that this thread is in.
constinit thread_local const Replacement* launching = nullptr;
constinit thread_local CUstream launchingOn = nullptr;
/// What the driver gets in place of the program's own parameters of a node.
constinit thread_local void* changedNode = nullptr;

/// Returns why the kernel cannot be replaced, if it cannot.
std::string prepare(const DriverCall& call, Replacement& it, const Kernel& original) {
    const OwnWork own;
    // First, or the new code could be taken for the original's.
    CUmodule originalModule = data::moduleOf(as<CUfunction>(original.handle));
    const auto code = data::findCode(originalModule, it.name);
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    if (LANESCOPE_CU(cuModuleLoadData)(&module, it.substitute->code.c_str()) != CUDA_SUCCESS)
        return "the driver cannot load '" + it.substitute->path + "' on this GPU";
    LANESCOPE_CU(cuModuleGetFunction)(&function, module, it.name.c_str());
    const Kernel* kernel = kernelFor(call, function);
    if (!kernel) return "'" + it.substitute->path + "' has no kernel of this name and these parameters";
    const auto isSame = [](Kernel::Slot a, Kernel::Slot b) {
        return a.offset == b.offset && a.size == b.size;
    };
    if (!std::ranges::equal(kernel->slots, original.slots, isSame))
        return "the given kernel takes other arguments";
    for (const spool::DumpedRegion& theirs : code ? code->variables : std::vector<spool::DumpedRegion>()) {
        Replacement::Variable variable;
        if (LANESCOPE_CU(cuModuleGetGlobal)(&variable.original, nullptr, originalModule,
                                            theirs.name.c_str()) != CUDA_SUCCESS ||
            LANESCOPE_CU(cuModuleGetGlobal)(&variable.own, &variable.size, module, theirs.name.c_str()) !=
                CUDA_SUCCESS)
            continue;
        if (variable.size != theirs.size)
            return "the given code's variable '" + guest::demangled(theirs.name) + "' has another size";
        it.variables.push_back(variable);
    }
    it.function = function;
    // A program that reads a graph's node and sets it again names the replacement, which is to stay.
    guest::immortal<Replacements>().byKernel.try_emplace(kernel);
    return {};
}

/// Null if the kernel stays as it is.
const Replacement* replacementOf(const DriverCall& call, CUfunction function, unsigned sharedBytes) {
    const Kernel* kernel = kernelFor(call, function);
    if (!kernel) return nullptr;
    auto& all = guest::immortal<Replacements>();
    const std::lock_guard lock(all.mutex);
    const auto [entry, isNew] = all.byKernel.try_emplace(kernel);
    Replacement& it = entry->second;
    if (isNew) it.substitute = guest::substituteFor(Api::Cuda, it.name = kernel->mangledName);
    if (isNew && it.substitute) guest::reportSubstitute(*it.substitute, it.name, prepare(call, it, *kernel));
    if (!it.function) return nullptr;
    // The program has raised the limit only for its own kernel.
    const OwnWork own;
    constexpr auto kLimit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    if (int limit = 0; LANESCOPE_CU(cuFuncGetAttribute)(&limit, kLimit, it.function) == CUDA_SUCCESS &&
                       std::cmp_less(limit, sharedBytes))
        LANESCOPE_CU(cuFuncSetAttribute)(it.function, kLimit, static_cast<int>(sharedBytes));
    return &it;
}

/// Takes any version of CUDA_KERNEL_NODE_PARAMS. False if the kernel stays as it is.
bool substituteKernel(const DriverCall& call, auto& parameters) {
    const Replacement* it = replacementOf(call, requestOf(parameters).function, parameters.sharedMemBytes);
    if (!it) return false;
    if (!it->variables.empty()) {
        guest::reportSubstitute(*it->substitute, it->name,
                                "it is inside a graph, where its device variables cannot be passed on");
        return false;
    }
    parameters.func = it->function;
    return true;
}

template <class Arguments>
void substituteInNode(const DriverCall& call) {
    auto& given = call.argumentsToChange<Arguments>().nodeParams;
    static_assert(sizeof *given <= sizeof(CUgraphNodeParams));
    if (!changedNode) guest::allocateForThread(changedNode, sizeof(CUgraphNodeParams));
    if (!given || !changedNode) return;
    auto& changed = *new (changedNode) auto(*given);
    if constexpr (requires { changed.type; }) {
        if (changed.type == CU_GRAPH_NODE_TYPE_KERNEL && substituteKernel(call, changed.kernel))
            given = &changed;
    } else if (substituteKernel(call, changed)) {
        given = &changed;
    }
}

}  // namespace

void substitute(const DriverCall& call, CUfunction& function, unsigned sharedBytes, CUstream stream) {
    launching = replacementOf(call, function, sharedBytes);
    launchingOn = stream;
    if (!launching) return;
    function = launching->function;
    const OwnWork own;
    for (const Replacement::Variable& it : launching->variables)
        LANESCOPE_CU(cuMemcpyDtoDAsync)(it.own, it.original, it.size, stream);
}

void returnVariables() {
    if (!launching) return;
    const OwnWork own;
    for (const Replacement::Variable& it : std::exchange(launching, nullptr)->variables)
        LANESCOPE_CU(cuMemcpyDtoDAsync)(it.original, it.own, it.size, launchingOn);
}

void addSubstituteHooks(DriverHooks& hooks) {
    if (!guest::hasSubstitutes()) return;
#define SETS_NODE(symbol) DriverHook{CUPTI_DRIVER_TRACE_CBID_##symbol, substituteInNode<symbol##_params>}
    hooks.insert(hooks.end(), {SETS_NODE(cuGraphAddKernelNode_v2), SETS_NODE(cuGraphKernelNodeSetParams_v2),
                               SETS_NODE(cuGraphExecKernelNodeSetParams_v2), SETS_NODE(cuGraphAddNode),
                               SETS_NODE(cuGraphAddNode_v2), SETS_NODE(cuGraphNodeSetParams),
                               SETS_NODE(cuGraphExecNodeSetParams)});
#undef SETS_NODE
}

}  // namespace lanescope::cuda
