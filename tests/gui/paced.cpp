// paced PIPE
// An OpenCL program that does what each line from the named pipe says, and prints that line when it has:
// a number of launches, "kinds" for a launch with every kind of argument, "broken" for a program that does
// not build, or "exit". It includes "twice.h" from its folder.

#include <pthread.h>

#include <fstream>

#include "tests/e2e/opencl/programs/setting.h"

namespace {

constexpr const char* kSource = R"(#include "twice.h"
/* Here kinds (a kernel) is only named. */
kernel void count(global int* out, int number) { *out = TWICE(number); }

kernel void kinds(global int* whole, global const int* part, read_only image2d_t picture, global int* shared,
                  local int* scratch) {
    *scratch = *part + get_image_width(picture);
    *whole = *shared = *scratch;
}
)";

cl_program makeProgram(const Setting& setting, const char* source) {
    return make(clCreateProgramWithSource, setting.context, 1U, &source, nullptr);
}

void setMemory(cl_kernel kernel, cl_uint index, cl_mem memory) {
    CHECK(clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<void*>(&memory)));
}

void launchKinds(const Setting& setting, cl_program program) {
    cl_kernel kernel = make(clCreateKernel, program, "kinds");
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
    cl_mem picture = make(clCreateImage, setting.context, 0U, &format, &shape, nullptr);
    const cl_buffer_region region{0, 64};
    setMemory(kernel, 0, setting.buffer);
    setMemory(kernel, 1, make(clCreateSubBuffer, setting.buffer, 0U, CL_BUFFER_CREATE_TYPE_REGION, &region));
    setMemory(kernel, 2, picture);
    CHECK(clSetKernelArgSVMPointer(kernel, 3, static_cast<int*>(clSVMAlloc(setting.context, 0, 512, 0)) + 4));
    CHECK(clSetKernelArg(kernel, 4, 128, nullptr));
    setting.launch(kernel);
    CHECK(clFinish(setting.queue));
    CHECK(clEnqueueBarrierWithWaitList(setting.queue, 0, nullptr, nullptr));
    CHECK(clFinish(setting.queue));
    CHECK(clReleaseMemObject(picture));
}

}  // namespace

int main(int, char** argv) {
    ::pthread_setname_np(::pthread_self(), "pacer");
    const Setting setting;
    cl_program program = makeProgram(setting, kSource);
    CHECK(clBuildProgram(program, 0, nullptr, "-I . -DUNUSED=1", nullptr, nullptr));
    cl_kernel count = make(clCreateKernel, program, "count");
    setMemory(count, 0, setting.buffer);
    int launched = 0;
    std::ifstream pipe(argv[1]);
    for (std::string line; std::getline(pipe, line) && line != "exit";) {
        if (line == "kinds") launchKinds(setting, program);
        if (line == "broken")
            clBuildProgram(makeProgram(setting, "kernel void f() { absent(); }"), 0, nullptr, "", nullptr,
                           nullptr);
        for (long left = std::strtol(line.c_str(), nullptr, 10); left > 0; --left) {
            CHECK(clSetKernelArg(count, 1, sizeof launched, &launched));
            ++launched;
            setting.launch(count);
            CHECK(clFinish(setting.queue));
        }
        std::printf("done %s\n", line.c_str());
        std::fflush(stdout);
    }
}
