// Builds, changes and launches graphs in every way. It ends by printing "TAG TIME" for each kernel that ran.

#include <random>
#include <vector>

#include "tests/e2e/recorder/programs/log.h"
#include "tests/e2e/recorder/programs/scenario.h"

/// Some take far longer than others, so that parallel branches end in another order than they began.
template <int Name>
__global__ void step(int tag, Log* log) {
    for (volatile int i = tag % 3 == 1 ? 3000 : 0; i > 0; i = i - 1) {
    }
    note(log, tag);
}

__global__ void use(int tag, Log* log, int* memory) {
    *memory = tag;
    note(log, tag);
}

namespace {

using Nodes = std::vector<hipGraphNode_t>;

Log* theLog = nullptr;
hipStream_t stream = nullptr;

/// The arguments are spoilt once the runtime has seen them, as a caller's stack would be.
struct Step {
    explicit Step(int value, void (*kernel)(int, Log*) = step<1>) : tag(value) {
        parameters.func = reinterpret_cast<void*>(kernel);
        parameters.kernelParams = arguments;
    }
    ~Step() { tag = -1; }
    operator const hipKernelNodeParams*() const { return &parameters; }

    volatile int tag;
    void* arguments[2] = {const_cast<int*>(&tag), &theLog};
    hipKernelNodeParams parameters{};
};

hipGraph_t newGraph() {
    hipGraph_t graph = nullptr;
    CHECK(hipGraphCreate(&graph, 0));
    return graph;
}

hipGraphNode_t add(hipGraph_t graph, const Step& kernel, const Nodes& after = {}) {
    hipGraphNode_t node = nullptr;
    CHECK(hipGraphAddKernelNode(&node, graph, after.data(), after.size(), kernel));
    return node;
}

hipGraphNode_t add(hipGraph_t graph, hipGraph_t child, const Nodes& after = {}) {
    hipGraphNode_t node = nullptr;
    CHECK(hipGraphAddChildGraphNode(&node, graph, after.data(), after.size(), child));
    CHECK(hipGraphDestroy(child));
    return node;
}

hipGraph_t chain(int firstTag, int count) {
    hipGraph_t graph = newGraph();
    Nodes last;
    for (int i = 0; i < count; ++i) last = {add(graph, Step(firstTag + i), last)};
    return graph;
}

/// Five kernels: one, then a branch of two beside a branch of one, then one.
hipGraph_t diamond(int tag) {
    hipGraph_t graph = newGraph();
    const hipGraphNode_t top = add(graph, Step(tag));
    const hipGraphNode_t left = add(graph, Step(tag + 2), {add(graph, Step(tag + 1), {top})});
    add(graph, Step(tag + 4), {left, add(graph, Step(tag + 3), {top})});
    return graph;
}

hipGraphExec_t instantiate(hipGraph_t graph) {
    hipGraphExec_t executable = nullptr;
    CHECK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    return executable;
}

void run(hipGraphExec_t executable) {
    CHECK(hipGraphLaunch(executable, stream));
    CHECK(hipDeviceSynchronize());
}

template <class Work>
hipGraph_t capture(Work work) {
    hipGraph_t graph = nullptr;
    CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    work();
    CHECK(hipStreamEndCapture(stream, &graph));
    return graph;
}

/// A fill and 100 kernels of three names, launched twice after the graph itself has gone.
void captured() {
    int* scratch = deviceArray<int>(1);
    hipGraph_t graph = capture([&] {
        CHECK(hipMemsetAsync(scratch, 0, sizeof(int), stream));
        void (*const steps[])(int, Log*) = {step<1>, step<2>, step<3>};
        for (int i = 0; i < 100; ++i) steps[i % 3]<<<1, 1, 0, stream>>>(3 * i, theLog);
    });
    const hipGraphExec_t executable = instantiate(graph);
    CHECK(hipGraphDestroy(graph));
    CHECK(hipGraphLaunch(executable, stream));
    run(executable);
}

/// So many launches of short chains that the runtime uses its signals again.
void repeated() {
    const hipGraphExec_t one = instantiate(chain(0, 1));
    const hipGraphExec_t three = instantiate(capture([] {
        step<1><<<1, 1, 0, stream>>>(1, theLog);
        step<2><<<1, 1, 0, stream>>>(2, theLog);
        step<3><<<1, 1, 0, stream>>>(3, theLog);
    }));
    for (int i = 0; i < 50; ++i) {
        run(three);
        run(one);
        run(three);
    }
}

/// Five graphs of 20 kernels of one name, with edges drawn at random.
void tangled() {
    std::minstd_rand random(std::atoi(parameter));
    for (int first = 0; first < 100; first += 20) {
        hipGraph_t graph = newGraph();
        Nodes nodes;
        for (int i = 0; i < 20; ++i) {
            Nodes after;
            for (const hipGraphNode_t node : nodes) {
                if (random() % nodes.size() == 0) after.push_back(node);
            }
            nodes.push_back(add(graph, Step(first + i), after));
        }
        run(instantiate(graph));
    }
}

void children() {
    hipGraph_t line = newGraph();
    Nodes last{add(line, Step(0))};
    last = {add(line, chain(1, 2), last)};
    last = {add(line, Step(3), last)};
    last = {add(line, diamond(4), last)};
    add(line, Step(9), last);
    run(instantiate(line));

    hipGraph_t inner = newGraph();
    add(inner, Step(13), {add(inner, chain(11, 2))});
    hipGraph_t fork = newGraph();
    const hipGraphNode_t top = add(fork, Step(10));
    add(fork, Step(15), {add(fork, inner, {top}), add(fork, Step(14), {top})});
    run(instantiate(fork));
}

void updates() {
    hipGraph_t graph = newGraph();
    const hipGraphNode_t first = add(graph, Step(0));
    const hipGraphNode_t child = add(graph, chain(1, 2), {first});
    const hipGraphNode_t last = add(graph, Step(3), {child});
    hipGraph_t clone = nullptr;
    CHECK(hipGraphClone(&clone, graph));
    CHECK(hipGraphKernelNodeSetParams(first, Step(10)));
    const hipGraphExec_t executable = instantiate(graph);
    CHECK(hipGraphKernelNodeSetParams(first, Step(20)));
    run(executable);
    run(instantiate(clone));

    CHECK(hipGraphExecKernelNodeSetParams(executable, last, Step(33, step<2>)));
    run(executable);
    // HIP 5.2 refuses this.
    static_cast<void>(hipGraphExecChildGraphNodeSetParams(executable, child, chain(41, 2)));
    run(executable);

    const hipGraphExec_t parallel = instantiate(diamond(50));
    hipGraphNode_t wrongNode = nullptr;
    hipGraphExecUpdateResult result{};
    CHECK(hipGraphExecUpdate(parallel, diamond(60), &wrongNode, &result));
    run(parallel);

    // This update fails at the last node, when the runtime has already changed the others.
    const hipGraphExec_t line = instantiate(chain(70, 2));
    hipGraph_t other = newGraph();
    const hipGraphNode_t kept = add(other, Step(80));
    CHECK(hipGraphAddEmptyNode(&wrongNode, other, &kept, 1));
    REQUIRE(hipGraphExecUpdate(line, other, &wrongNode, &result) == hipErrorGraphExecUpdateFailure);
    REQUIRE(hipGetLastError() == hipErrorGraphExecUpdateFailure);
    run(line);
}

/// A kernel, then a child graph of a kernel and a child graph of two.
hipGraph_t nested(int tag) {
    hipGraph_t child = newGraph();
    add(child, chain(tag + 2, 2), {add(child, Step(tag + 1))});
    hipGraph_t graph = newGraph();
    add(graph, child, {add(graph, Step(tag))});
    return graph;
}

void updatedChildren() {
    const hipGraphExec_t executable = instantiate(nested(0));
    hipGraphNode_t wrongNode = nullptr;
    hipGraphExecUpdateResult result{};
    CHECK(hipGraphExecUpdate(executable, nested(10), &wrongNode, &result));
    run(executable);
}

/// First in a chain, and then with a node beside it.
void newerUpdates() {
    const auto enable = optional<int(hipGraphExec_t, hipGraphNode_t, unsigned)>("hipGraphNodeSetEnabled");
    const auto set = optional<int(hipGraphExec_t, hipGraphNode_t, const void*)>("hipGraphExecNodeSetParams");
    hipGraph_t graph = newGraph();
    const hipGraphNode_t middle = add(graph, Step(1), {add(graph, Step(0))});
    add(graph, Step(2), {middle});
    for (int round = 0; round < 2; ++round) {
        const hipGraphExec_t executable = instantiate(graph);
        CHECK(enable(executable, middle, 0));
        CHECK(hipGraphExecKernelNodeSetParams(executable, middle, Step(10 + round)));
        run(executable);
        CHECK(enable(executable, middle, 1));
        run(executable);

        const Step changed(20 + round);
        const struct {
            int type;
            alignas(16) hipKernelNodeParams kernel;
            char rest[256];
        } parameters{0, changed.parameters, {}};
        CHECK(set(executable, middle, &parameters));
        run(executable);
        CHECK(hipGraphExecDestroy(executable));
        add(graph, Step(3));
    }
}

void modules() {
    hipModule_t module = nullptr;
    hipFunction_t noteTag = nullptr;
    CHECK(hipModuleLoad(&module, parameter));
    CHECK(hipModuleGetFunction(&noteTag, module, "noteTag"));
    struct {
        int tag;
        Log* log;
    } packed{2, theLog};
    std::size_t size = sizeof packed;
    void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    hipGraph_t graph = newGraph();
    Step byPointers(1);
    byPointers.parameters.func = noteTag;
    Step byBlock(0);
    byBlock.parameters = {dim3(1), extra, noteTag, dim3(1), nullptr, 0};
    add(graph, byBlock, {add(graph, byPointers)});
    run(instantiate(graph));
}

/// The graph allocates twice, and frees only the first. It is launched twice.
void memoryNodes() {
    void* temporary = nullptr;
    void* result = nullptr;
    const hipGraphExec_t executable = instantiate(capture([&] {
        CHECK(hipMallocAsync(&temporary, 400, stream));
        CHECK(hipMallocAsync(&result, 800, stream));
        use<<<1, 1, 0, stream>>>(0, theLog, static_cast<int*>(temporary) + 1);
        CHECK(hipFreeAsync(temporary, stream));
        use<<<1, 1, 0, stream>>>(1, theLog, static_cast<int*>(result) + 2);
    }));
    for (int i = 0; i < 2; ++i) {
        run(executable);
        CHECK(hipFree(result));
    }
}

void allocatedInCapture() {
    run(instantiate(capture([] {
        void* memory = nullptr;
        CHECK(hipMallocAsync(&memory, 400, stream));
        use<<<1, 1, 0, stream>>>(0, theLog, static_cast<int*>(memory) + 1);
    })));
}

void builtWhileOff() {
    static_cast<void>(hipProfilerStop());
    const hipGraphExec_t executable = instantiate(capture([] {
        CHECK(hipMemsetAsync(&theLog->count, 0, sizeof(int), stream));
        for (int tag = 0; tag < 3; ++tag) step<1><<<1, 1, 0, stream>>>(tag, theLog);
    }));
    run(executable);
    static_cast<void>(hipProfilerStart());
    run(executable);
}

/// Recording goes on and off at random while work of every kind is in flight. The log is left empty.
void switchedInFlight() {
    int* onHost = nullptr;
    int* onDevice = deviceArray<int>(1);
    CHECK(hipHostMalloc(&onHost, sizeof(int)));
    const hipGraphExec_t graphs[] = {instantiate(chain(0, 2)), instantiate(diamond(10))};
    std::minstd_rand random;
    for (int i = 0; i < 2000; ++i) {
        if (random() % 3 == 0) static_cast<void>(random() % 2 ? hipProfilerStop() : hipProfilerStart());
        switch (const auto choice = random() % 5) {
        case 2: CHECK(hipMemcpyAsync(onHost, onDevice, sizeof(int), hipMemcpyDeviceToHost, stream)); break;
        case 3: CHECK(hipMemsetAsync(&theLog->count, 0, sizeof(int), stream)); break;
        case 4: CHECK(hipDeviceSynchronize()); break;
        default: CHECK(hipGraphLaunch(graphs[choice], stream));
        }
    }
    CHECK(hipMemsetAsync(&theLog->count, 0, sizeof(int), stream));
    CHECK(hipDeviceSynchronize());
}

}  // namespace

int main(int argc, char** argv) {
    theLog = deviceArray<Log>(1);
    CHECK(hipMemset(theLog, 0, sizeof(Log)));
    CHECK(hipStreamCreate(&stream));
    runScenario(argc, argv,
                {{"captured", captured},
                 {"repeated", repeated},
                 {"tangled", tangled},
                 {"children", children},
                 {"updates", updates},
                 {"updated-children", updatedChildren},
                 {"newer-updates", newerUpdates},
                 {"modules", modules},
                 {"memory-nodes", memoryNodes},
                 {"allocated-in-capture", allocatedInCapture},
                 {"built-while-off", builtWhileOff},
                 {"switched-in-flight", switchedInFlight}});
    static Log log;
    CHECK(hipMemcpy(&log, theLog, sizeof log, hipMemcpyDeviceToHost));
    for (int i = 0; i < log.count; ++i) std::printf("%d %llu\n", log.entries[i].tag, log.entries[i].time);
}
