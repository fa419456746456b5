// The pipeline of tests/e2e/data. With a second argument, each launch is a graph that also copies its output.

#include <cuda_runtime.h>

#include "tests/e2e/data/programs/pipeline.h"
#include "tests/e2e/data/programs/stages.cl"

struct Cuda {
    bool usesGraphs = false;
    cudaStream_t stream = nullptr;
    void* copy = allocate(16);

    static void* allocate(size_t size) {
        void* memory = nullptr;
        CHECK(cudaMalloc(&memory, size));
        return memory;
    }
    void release(void* memory) { CHECK(cudaFree(memory)); }
    void write(void* to, const void* from, size_t size) {
        CHECK(cudaMemcpy(to, from, size, cudaMemcpyHostToDevice));
    }
    void read(void* from, void* to, size_t size) {
        CHECK(cudaMemcpy(to, from, size, cudaMemcpyDeviceToHost));
    }
    void fail(void*) { REQUIRE(cudaSetDevice(99) != cudaSuccess); }

    void launch(Stage stage, void* in, void* out, int n, int fault) {
        const auto* from = static_cast<const float*>(in);
        if (usesGraphs) CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        if (stage == Stage::Count) {
            count<<<2, kGroup, 0, stream>>>(from, static_cast<int*>(out), n, fault);
        } else {
            const auto kernel = stage == Stage::Shift    ? shift
                                : stage == Stage::Rotate ? rotate_group
                                : stage == Stage::Root   ? root
                                                         : pass;
            kernel<<<2, kGroup, 0, stream>>>(from, static_cast<float*>(out), n, fault);
        }
        if (!usesGraphs) return;
        CHECK(cudaMemcpyAsync(copy, out, 16, cudaMemcpyDeviceToDevice, stream));
        cudaGraph_t graph = nullptr;
        cudaGraphExec_t executable = nullptr;
        CHECK(cudaStreamEndCapture(stream, &graph));
        CHECK(cudaGraphInstantiate(&executable, graph));
        CHECK(cudaGraphDestroy(graph));
        CHECK(cudaGraphLaunch(executable, stream));
        CHECK(cudaGraphExecDestroy(executable));
    }

    void launchWithFreed(void* out, int) {
        void* freed = allocate(4 << 20);
        release(freed);
        launch(Stage::Shift, freed, out, 0, 0);
    }
};

int main(int argc, char** argv) {
    Cuda api{argc > 2};
    CHECK(cudaStreamCreate(&api.stream));
    runPipeline(api, argv[1]);
}
