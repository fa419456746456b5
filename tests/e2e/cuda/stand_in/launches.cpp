// The stand-in driver's modules, kernels and graphs.

#include <algorithm>
#include <cstring>
#include <fstream>
#include <optional>
#include <sstream>
#include <utility>

#include "tests/e2e/cuda/stand_in/device.h"
#include "tests/e2e/cuda/stand_in/kernels.h"

using namespace stand_in;

struct CUmod_st {
    Variables variables;
};

struct CUfunc_st {
    const Kernel* kernel = nullptr;
    CUmodule module = nullptr;
};

/// A launch, in a graph or not.
struct CUgraphNode_st {
    CUDA_KERNEL_NODE_PARAMS launch{};
    std::vector<std::byte> bytes;
    std::vector<void*> arguments;
    std::uint64_t id = 0;
    CUgraphNode previous = nullptr;
};

struct CUgraph_st {
    std::uint64_t id = 0;
    std::vector<CUgraphNode> nodes;
};

struct CUgraphExec_st : CUgraph_st {};

namespace {

std::atomic<std::uint32_t> lastId = 0;

void append(CUgraph graph, CUgraphNode node) {
    node->id = graph->id << 32 | graph->nodes.size();
    node->previous = graph->nodes.empty() ? nullptr : graph->nodes.back();
    graph->nodes.push_back(node);
}

void run(CUgraphNode node, CUstream stream) {
    CUfunction function = node->launch.func;
    submit({.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
            .kernel = function->kernel->name.c_str(),
            .stream = stream,
            .node = node->id},
           [=] { function->kernel->run(function->module->variables, node->arguments.data()); });
}

/// `extra` is taken to give the buffer first.
CUgraphNode newNode(const CUDA_KERNEL_NODE_PARAMS& launch) {
    auto* node = new CUgraphNode_st{launch};
    const std::vector<Kernel::Slot>& slots = launch.func->kernel->slots;
    node->bytes.resize(slots.back().offset + slots.back().size);
    for (std::size_t i = 0; i < slots.size(); ++i) {
        const void* value =
            launch.extra ? static_cast<char*>(launch.extra[1]) + slots[i].offset : launch.kernelParams[i];
        node->arguments.push_back(std::memcpy(&node->bytes[slots[i].offset], value, slots[i].size));
    }
    node->launch.kernelParams = node->arguments.data();
    node->launch.extra = nullptr;
    return node;
}

CUresult describeParameter(const void* handle, std::size_t index, std::size_t* offset, std::size_t* size) {
    const std::vector<Kernel::Slot>& slots = static_cast<const CUfunc_st*>(handle)->kernel->slots;
    if (index >= slots.size()) return CUDA_ERROR_INVALID_VALUE;
    *offset = slots[index].offset;
    return give(size, slots[index].size);
}

/// The runtime launches by handles that only the cuKernel functions take, and others by those that only the
/// cuFunc functions take.
bool handlesAreKernels() {
    return hasQuirk("runtime") || hasQuirk("older-runtime");
}

}  // namespace

std::uint64_t stand_in::idOf(CUgraphNode node) {
    return node->id;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUresult cuModuleLoad(CUmodule* module, const char* path) {
    TRACED(cuModuleLoad, module, path);
    const std::string file = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    std::string_view cubin = std::string_view(file).substr(file.find("\177ELF"));
    if (hasQuirk("damaged-cubin")) cubin = cubin.substr(0, 100);
    CUpti_ModuleResourceData data{++lastId, cubin.size(), cubin.data()};
    announce(CUPTI_CBID_RESOURCE_MODULE_LOADED, currentContext, &data);
    return give(module, new CUmod_st);
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    TRACED(cuModuleGetFunction, function, module, name);
    return give(function, new CUfunc_st{&*std::ranges::find(allKernels(), name, &Kernel::name), module});
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, std::size_t* size, CUmodule module, const char* name) {
    TRACED(cuModuleGetGlobal, address, size, module, name);
    Variables& variables = module->variables;
    const std::string_view wanted = name;
    const int* found = wanted == "runs"     ? &variables.runs
                       : wanted == "hidden" ? &variables.hidden
                                            : variables.factors.data();
    if (size) *size = wanted == "factors" ? sizeof variables.factors : sizeof(int);
    return give(address, reinterpret_cast<CUdeviceptr>(found));
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
    return give(module, function->module);
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction) {
    return handlesAreKernels() ? CUDA_ERROR_INVALID_HANDLE : give(value, 0);
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
    return handlesAreKernels() ? CUDA_ERROR_INVALID_HANDLE : give(name, function->kernel->name.c_str());
}

CUresult cuKernelGetName(const char** name, CUkernel kernel) {
    if (!handlesAreKernels()) return CUDA_ERROR_INVALID_HANDLE;
    return give(name, reinterpret_cast<CUfunction>(kernel)->kernel->name.c_str());
}

CUresult cuFuncGetParamInfo(CUfunction function, std::size_t index, std::size_t* offset, std::size_t* size) {
    return handlesAreKernels() ? CUDA_ERROR_INVALID_HANDLE : describeParameter(function, index, offset, size);
}

CUresult cuKernelGetParamInfo(CUkernel kernel, std::size_t index, std::size_t* offset, std::size_t* size) {
    return handlesAreKernels() ? describeParameter(kernel, index, offset, size) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned shared, CUstream stream, void** arguments,
                        void** extra) {
    const char* name = function->kernel->name.c_str();
    // Before CUDA 13, the runtime is given the kernel's function on the host, and checks a launch itself.
    const bool older = hasQuirk("older-runtime");
    const cudaLaunchKernel_v7000_params outerParameters{older ? static_cast<const void*>(name) : function,
                                                        {gridX, gridY, gridZ},
                                                        {blockX, blockY, blockZ},
                                                        arguments,
                                                        shared,
                                                        stream};
    std::optional<Call> outer;
    if (handlesAreKernels()) {
        outer.emplace(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000,
                      "cudaLaunchKernel", &outerParameters, name);
    }
    if (older && outer && blockX > 1024) return outer->fail(CUDA_ERROR_INVALID_VALUE);
    const cuLaunchKernel_params parameters{function, gridX,  gridY,  gridZ,     blockX, blockY,
                                           blockZ,   shared, stream, arguments, extra};
    Call call(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, "cuLaunchKernel",
              &parameters, name);
    if (blockX > 1024) {
        if (outer) outer->fail(CUDA_ERROR_INVALID_VALUE);
        return call.fail(CUDA_ERROR_INVALID_VALUE);
    }
    CUgraphNode node =
        newNode({function, gridX, gridY, gridZ, blockX, blockY, blockZ, shared, arguments, extra});
    resolve(stream)->capture ? append(stream->capture, node) : run(node, stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
    TRACED(cuStreamBeginCapture, stream, mode);
    return give(&stream->capture, new CUgraph_st{++lastId});
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
    TRACED(cuStreamEndCapture, stream, graph);
    return give(graph, std::exchange(stream->capture, nullptr));
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
    TRACED(cuStreamIsCapturing, stream, status);
    return give(status,
                resolve(stream)->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE);
}

CUresult cuGraphInstantiate(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
    TRACED(cuGraphInstantiate, executable, graph, flags);
    *executable = new CUgraphExec_st{{++lastId}};
    for (CUgraphNode original : graph->nodes) {
        CUgraphNode node = newNode(original->launch);
        append(*executable, node);
        CUpti_GraphData data{
            .graph = *executable, .originalGraph = graph, .node = node, .originalNode = original};
        announce(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, nullptr, &data);
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    TRACED(cuGraphLaunch, executable, stream);
    for (CUgraphNode node : executable->nodes) run(node, stream);
    return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, std::size_t* count) {
    if (nodes) std::ranges::copy(graph->nodes, nodes);
    return give(count, graph->nodes.size());
}

CUresult cuGraphNodeGetType(CUgraphNode, CUgraphNodeType* type) {
    return give(type, CU_GRAPH_NODE_TYPE_KERNEL);
}

extern "C" CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode* before, CUgraphEdgeData*,
                                                  std::size_t* count) {
    if (before && node->previous) *before = node->previous;
    return give(count, node->previous ? 1 : 0);
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* launch) {
    return give(launch, node->launch);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
