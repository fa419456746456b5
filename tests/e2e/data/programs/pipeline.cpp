#include "tests/e2e/data/programs/pipeline.h"

#include <fstream>
#include <sstream>

#include "tests/e2e/opencl_data/programs/session.h"

namespace {

struct OpenCl : Session {
    explicit OpenCl(const char* file) {
        std::stringstream source;
        source << std::ifstream(file).rdbuf();
        cl_program built = build(source.str().c_str());
        for (const char* name : {"shift", "rotate_group", "root", "pass", "count"})
            kernels.push_back(make(clCreateKernel, built, name));
    }

    cl_mem allocate(size_t size) const { return buffer(size); }
    static void release(cl_mem memory) { CHECK(clReleaseMemObject(memory)); }
    void write(cl_mem to, const void* from, size_t size) const {
        CHECK(clEnqueueWriteBuffer(queue, to, CL_TRUE, 0, size, from, 0, nullptr, nullptr));
    }
    void read(cl_mem from, void* to, size_t size) const {
        CHECK(clEnqueueReadBuffer(queue, from, CL_TRUE, 0, size, to, 0, nullptr, nullptr));
    }
    void fail(cl_mem memory) const {
        int word = 0;
        REQUIRE(clEnqueueReadBuffer(queue, memory, CL_TRUE, 1 << 20, sizeof word, &word, 0, nullptr,
                                    nullptr) != CL_SUCCESS);
    }

    void start(cl_kernel kernel) const {
        const size_t group = 128;
        const size_t items = 2 * group;
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr));
    }

    void launch(Stage stage, cl_mem in, cl_mem out, int n, int fault) const {
        setArguments(kernels[static_cast<size_t>(stage)], in, out, n, fault);
        start(kernels[static_cast<size_t>(stage)]);
    }

    void launchWithFreed(cl_mem out, int) const {
        void* freed = clSVMAlloc(context, CL_MEM_READ_WRITE, 4096, 0);
        // It reads nothing, or the process might not survive.
        setArguments(kernels[0], out, out, 0, 0);
        CHECK(clSetKernelArgSVMPointer(kernels[0], 0, freed));
        clSVMFree(context, freed);
        start(kernels[0]);
    }

    std::vector<cl_kernel> kernels;
};

}  // namespace

int main(int, char** argv) {
    OpenCl api(STAGES);
    runPipeline(api, argv[1]);
}
