#include <hip/hip_runtime.h>

#include "tests/e2e/data/programs/pipeline.h"
#include "tests/e2e/data/programs/stages.cl"

struct Hip {
    void* allocate(size_t size) {
        void* memory = nullptr;
        CHECK(hipMalloc(&memory, size));
        return memory;
    }
    void release(void* memory) { CHECK(hipFree(memory)); }
    void write(void* to, const void* from, size_t size) {
        CHECK(hipMemcpy(to, from, size, hipMemcpyHostToDevice));
    }
    void read(void* from, void* to, size_t size) { CHECK(hipMemcpy(to, from, size, hipMemcpyDeviceToHost)); }
    void fail(void*) { REQUIRE(hipSetDevice(99) != hipSuccess); }

    void launch(Stage stage, void* in, void* out, int n, int fault) {
        const auto* from = static_cast<const float*>(in);
        if (stage == Stage::Count) {
            count<<<2, kGroup>>>(from, static_cast<int*>(out), n, fault);
        } else {
            const auto kernel = stage == Stage::Shift    ? shift
                                : stage == Stage::Rotate ? rotate_group
                                : stage == Stage::Root   ? root
                                                         : pass;
            kernel<<<2, kGroup>>>(from, static_cast<float*>(out), n, fault);
        }
        // A poll that finds the work unfinished is no failure.
        while (hipStreamQuery(nullptr) == hipErrorNotReady) {
        }
    }

    void launchWithFreed(void* out, int n) {
        void* freed = allocate(4 << 20);
        release(freed);
        launch(Stage::Shift, freed, out, n, 0);
    }
};

int main(int, char** argv) {
    Hip api;
    runPipeline(api, argv[1]);
}
