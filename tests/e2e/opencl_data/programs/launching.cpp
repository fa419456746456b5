// Launches kernels with every kind of argument and memory.

#include <array>
#include <atomic>
#include <numeric>
#include <thread>

#include "tests/e2e/opencl_data/programs/session.h"

namespace {

constexpr const char* kSource = R"(
#ifdef cl_khr_fp64
typedef double real;
#else
typedef float real;
#endif
enum Mode { Slow, Fast = 4 };
typedef struct { char tag; float3 at; short pair[COUNT]; enum Mode mode; } Ray;
typedef struct Node { global struct Node* next; long value; } Node;

kernel void values(char c, ulong big, float4 v, int3 dot, real r, Ray ray, enum Mode mode) {}
kernel void objects(global const float* restrict whole, constant int* part, global int* none, local int* scratch,
                    read_only image2d_t image, sampler_t sampler, global int* shared) {}
kernel void add(global int* out, global const int* in, int amount) {
    out[get_global_id(0)] = in[get_global_id(0)] + amount;
}
kernel void flip(read_only image3d_t in, write_only image2d_array_t out) {
    const int4 at = (int4)(get_global_id(0) % 3, get_global_id(0) / 3 % 2, get_global_id(0) / 6, 0);
    write_imageui(out, at, 255 - read_imageui(in, at));
}
kernel void walk(global Node* node) {
    for (; node; node = node->next) node->value *= 2;
}
)";

struct Ray {
    cl_char tag;
    cl_float3 at;
    std::array<cl_short, 2> pair;
    cl_uint mode;
};

struct Node {
    Node* next;
    cl_long value;
};

struct Kernels : Session {
    cl_program built = build(kSource, "-D COUNT=2");

    cl_kernel kernel(const char* name) const { return make(clCreateKernel, built, name); }

    /// Holds 0, 1, 2...
    cl_mem counting(size_t count, cl_mem_flags flags = 0) const {
        std::vector<int> numbers(count);
        std::iota(numbers.begin(), numbers.end(), 0);
        return buffer(count * sizeof(int), flags | CL_MEM_COPY_HOST_PTR, numbers.data());
    }

    template <class T>
    T* shared(size_t count) const {
        return static_cast<T*>(
            clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, count * sizeof(T), 0));
    }
};

void launchObjects(const Kernels& cl, cl_kernel objects) {
    cl_mem whole = cl.buffer(4096);
    setArguments(objects, whole, Session::subBuffer(whole, 1024, 256), cl_mem{});
    CHECK(clSetKernelArg(objects, 3, 96, nullptr));
    cl_mem image = cl.image({CL_MEM_OBJECT_IMAGE2D, 16, 8});
    CHECK(clSetKernelArg(objects, 4, sizeof(cl_mem), &image));
    cl_sampler sampler = make(clCreateSampler, cl.context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR);
    CHECK(clSetKernelArg(objects, 5, sizeof(cl_sampler), &sampler));
    CHECK(clSetKernelArgSVMPointer(
        objects, 6, static_cast<int*>(clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 400, 0)) + 10));
    cl.run(objects);
}

void kinds() {
    const Kernels cl;
    cl_kernel values = cl.kernel("values");
    setArguments(values, cl_char{-2}, ~cl_ulong{0}, cl_float4{{0.1F, 2, 3, 4}}, cl_int3{{-1, 0, 1}}, 2.5,
                 Ray{7, {{1, 2, 3}}, {-4, 5}, 4}, cl_uint{0});
    cl.run(values);
    launchObjects(cl, cl.kernel("objects"));
}

void kindsFromBinary() {
    const Kernels cl;
    launchObjects(cl, make(clCreateKernel, cl.reload(cl.built), "objects"));
}

/// Each launch is of `add`, with an amount that is the launch's number.
void objectsOfKernels() {
    const Kernels cl;
    cl_mem data = cl.counting(1);
    cl_kernel original = cl.kernel("add");
    setArguments(original, data, data, 0);
    const cl_long wide = 99;
    REQUIRE(clSetKernelArg(original, 2, sizeof wide, &wide) == CL_INVALID_ARG_SIZE);
    REQUIRE(clSetKernelArg(original, 3, sizeof wide, &wide) == CL_INVALID_ARG_INDEX);
    cl.run(original);

    setArguments(original, data, data, 1);
    cl_kernel clone = make(clCloneKernel, original);
    setArguments(original, data, data, 2);
    cl.run(clone);
    CHECK(clRetainKernel(original));
    CHECK(clReleaseKernel(original));
    cl.run(original);

    std::array<cl_kernel, 8> all{};
    cl_uint count = 0;
    CHECK(clCreateKernelsInProgram(cl.built, all.size(), all.data(), &count));
    for (cl_uint i = 0; i < count; ++i) {
        std::array<char, 16> name{};
        CHECK(clGetKernelInfo(all[i], CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr));
        if (name.data() != std::string("add")) continue;
        setArguments(all[i], data, data, 3);
        cl.run(all[i]);
    }
    for (int amount = 4; amount < 20; ++amount) {
        cl_kernel other = cl.kernel("walk");
        CHECK(clSetKernelArg(other, 0, sizeof(cl_mem), nullptr));
        CHECK(clReleaseKernel(other));
        cl_kernel reused = cl.kernel("add");
        setArguments(reused, data, data, amount);
        cl.run(reused);
        CHECK(clReleaseKernel(reused));
    }
}

/// Each thread adds 1, 2, ... 25 to a buffer of its own.
void threads() {
    const Kernels cl;
    std::array<std::jthread, 8> workers;
    for (std::jthread& worker : workers) {
        worker = std::jthread([&] {
            cl_mem data = cl.counting(1);
            for (int amount = 1; amount <= 25; ++amount) {
                cl_kernel add = cl.kernel("add");
                setArguments(add, data, data, amount);
                cl.run(add);
                CHECK(clReleaseKernel(add));
            }
        });
    }
}

void lifetimes() {
    const Session cl;
    cl_mem whole = cl.buffer(4096);
    cl_mem part = Session::subBuffer(whole, 2048, 512);
    cl_mem view = cl.image({.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 64, .buffer = whole});
    CHECK(clReleaseMemObject(whole));
    CHECK(clRetainMemObject(view));
    CHECK(clReleaseMemObject(view));
    CHECK(clFlush(cl.queue));
    CHECK(clReleaseMemObject(view));
    CHECK(clReleaseMemObject(part));

    auto* svm = static_cast<char*>(clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 8192, 0));
    CHECK(clReleaseMemObject(cl.buffer(1024, CL_MEM_USE_HOST_PTR, svm)));
    clSVMFree(cl.context, svm);
    void* queued = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 300, 0);
    CHECK(clEnqueueSVMFree(cl.queue, 1, &queued, nullptr, nullptr, 0, nullptr, nullptr));
    CHECK(clFinish(cl.queue));
    cl.image({CL_MEM_OBJECT_IMAGE3D, 4, 3, 2});
    cl_int status = CL_SUCCESS;
    REQUIRE(clCreateBuffer(cl.context, 0, 0, nullptr, &status) == nullptr);
}

void buffers() {
    const Kernels cl;
    cl_kernel add = cl.kernel("add");
    // It is read in more than one piece.
    cl_mem large = cl.counting(2'500'000, CL_MEM_HOST_NO_ACCESS);
    cl_mem small = cl.counting(4, CL_MEM_HOST_WRITE_ONLY);
    setArguments(add, small, large, 100);
    cl.launch(add, 4);

    cl_mem whole = cl.counting(512);
    setArguments(add, Session::subBuffer(whole, 1024, 16), whole, 1000);
    cl.launch(add, 4);

    cl_mem mapped = cl.counting(4);
    make(clEnqueueMapBuffer, cl.queue, mapped, CL_TRUE, CL_MAP_READ, 0U, 16U, 0U, nullptr, nullptr);
    setArguments(add, small, mapped, 7);
    const size_t items = 4;
    const size_t tooMany = size_t{1} << 30;
    REQUIRE(clEnqueueNDRangeKernel(cl.queue, add, 1, nullptr, &items, &tooMany, 0, nullptr, nullptr) !=
            CL_SUCCESS);
    cl.run(add, 4);
}

void images() {
    const Kernels cl;
    // Rows of 3 pixels, each padded to 4.
    std::array<unsigned char, 64> pixels{};
    for (size_t i = 0; i < 48; ++i) pixels[i / 12 * 16 + i % 12] = static_cast<unsigned char>(i);
    std::array<unsigned char, 48> zeros{};
    cl_kernel flip = cl.kernel("flip");
    setArguments(flip,
                 cl.image({CL_MEM_OBJECT_IMAGE3D, 3, 2, 2, 0, 16, 32}, CL_MEM_USE_HOST_PTR, pixels.data()),
                 cl.image({CL_MEM_OBJECT_IMAGE2D_ARRAY, 3, 2, 0, 2},
                          CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR, zeros.data()));
    cl.run(flip, 12);
}

void sharedMemory() {
    const Kernels cl;
    const std::array nodes{cl.shared<Node>(1), cl.shared<Node>(1), cl.shared<Node>(1), cl.shared<Node>(1)};
    *nodes[0] = {nodes[1], 1};
    *nodes[1] = {nullptr, 2};
    *nodes[2] = {nullptr, 3};
    *nodes[3] = {nullptr, 4};
    cl_kernel walk = cl.kernel("walk");
    CHECK(clSetKernelArgSVMPointer(walk, 0, nodes[0]));
    CHECK(clSetKernelExecInfo(walk, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*), &nodes[2]));
    cl.run(walk);
}

void userEvent() {
    const Kernels cl;
    cl_kernel add = cl.kernel("add");
    cl_mem data = cl.counting(1);
    setArguments(add, data, data, 1);
    cl_event gate = make(clCreateUserEvent, cl.context);
    cl.run(add);
    cl.launch(add, 1, {gate});
    cl.launch(add);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    cl.launch(add);

    gate = make(clCreateUserEvent, cl.context);
    CHECK(clEnqueueBarrierWithWaitList(cl.queue, 1, &gate, nullptr));
    cl.launch(add);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    cl.run(add);
}

/// The driver's own thread launches, from the callback of the command before.
void fromCallback() {
    static const Kernels cl;
    static cl_kernel add = cl.kernel("add");
    static std::atomic<bool> launched;
    cl_mem data = cl.counting(1);
    setArguments(add, data, data, 1);
    cl_event gate = make(clCreateUserEvent, cl.context);
    cl_event filled = nullptr;
    const int value = 40;
    CHECK(clEnqueueFillBuffer(cl.queue, data, &value, sizeof value, 0, sizeof value, 1, &gate, &filled));
    const auto whenFilled = [](cl_event, cl_int, void*) {
        cl.launch(add);
        launched = true;
        launched.notify_one();
    };
    CHECK(clSetEventCallback(filled, CL_COMPLETE, whenFilled, nullptr));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    launched.wait(false);
    CHECK(clFinish(cl.queue));
    cl.run(add);
}

void commandBuffer() {
    const Kernels cl;
    cl_kernel add = cl.kernel("add");
    cl_mem data = cl.counting(1);
    setArguments(add, data, data, 5);
    const auto commands =
        make(cl.extension<clCreateCommandBufferKHR_fn>("clCreateCommandBufferKHR"), 1U, &cl.queue, nullptr);
    CHECK(cl.extension<clCommandNDRangeKernelKHR_fn>("clCommandNDRangeKernelKHR")(
        commands, nullptr, nullptr, add, 1, nullptr, &kOneItem, &kOneItem, 0, nullptr, nullptr, nullptr));
    CHECK(cl.extension<clFinalizeCommandBufferKHR_fn>("clFinalizeCommandBufferKHR")(commands));
    CHECK(cl.extension<clEnqueueCommandBufferKHR_fn>("clEnqueueCommandBufferKHR")(0, nullptr, commands, 0,
                                                                                  nullptr, nullptr));
    cl.run(add);
}

/// For a driver that has pipes and Intel's unified shared memory.
void extras() {
    const Kernels cl;
    auto* numbers = static_cast<int*>(
        make(cl.extension<clHostMemAllocINTEL_fn>("clHostMemAllocINTEL"), cl.context, nullptr, 8U, 0U));
    numbers[0] = 20;
    numbers[1] = 30;
    cl_kernel add = cl.kernel("add");
    cl_mem pipe = make(clCreatePipe, cl.context, 0U, 4U, 16U, nullptr);
    setArguments(add, pipe, pipe, 1);
    CHECK(
        cl.extension<clSetKernelArgMemPointerINTEL_fn>("clSetKernelArgMemPointerINTEL")(add, 1, numbers + 1));
    cl.run(add);
    CHECK(cl.extension<clMemFreeINTEL_fn>("clMemFreeINTEL")(cl.context, numbers));
}

}  // namespace

int main(int argc, char** argv) {
    return runScenario(argc, argv,
                       {{"kinds", kinds},
                        {"kinds-from-binary", kindsFromBinary},
                        {"kernels", objectsOfKernels},
                        {"threads", threads},
                        {"lifetimes", lifetimes},
                        {"buffers", buffers},
                        {"images", images},
                        {"svm", sharedMemory},
                        {"user-event", userEvent},
                        {"from-callback", fromCallback},
                        {"command-buffer", commandBuffer},
                        {"extras", extras}});
}
