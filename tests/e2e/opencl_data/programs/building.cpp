// Builds programs in every way, and prints all that it can see of them.

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

#include "tests/e2e/opencl_data/programs/session.h"

namespace {

constexpr const char* kStore = "kernel void store(global int* out, int value) { *out = value; }";

void runStore(const Session& cl, cl_program program, int value) {
    cl_kernel kernel = make(clCreateKernel, program, "store");
    setArguments(kernel, cl.buffer(4), value);
    cl.run(kernel);
    CHECK(clReleaseKernel(kernel));
}

void show(const Session& cl, cl_program program) {
    std::array<char, 200> text{};
    size_t size = 0;
    const auto options = [&](size_t room, char* into) {
        return clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_OPTIONS, room, into, &size);
    };
    CHECK(options(0, nullptr));
    const size_t needed = size;
    CHECK(options(needed, text.data()));
    std::printf("options '%s' in %zu, one less gives %d\n", text.data(), needed,
                options(needed - 1, text.data()));
    cl_kernel kernel = make(clCreateKernel, program, "store");
    for (const cl_uint index : {1U, 2U}) {
        text = {};
        const cl_int status =
            clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, text.size(), text.data(), nullptr);
        std::printf("argument %u: %d '%s'\n", index, status, text.data());
    }
    CHECK(clReleaseKernel(kernel));
    runStore(cl, program, 7);
}

void options() {
    const Session cl;
    for (const char* given : {static_cast<const char*>(nullptr), "", "-DA=1  -w", "-w -cl-kernel-arg-info"})
        show(cl, cl.build(kStore, given));
    cl_program part = cl.program(kStore);
    CHECK(clCompileProgram(part, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
    show(cl, make(clLinkProgram, cl.context, 0U, nullptr, "", 1U, &part, nullptr, nullptr));
}

void headers() {
    const Session cl;
    std::array<const char*, 2> strings{
        "#include \"here.h\"\n#include <sub/outer.h>\nnot passed",
        "#if 0\n#include \"unused.h\"\n#endif\n// #include \"unused.h\"\n"
        "#define QUOTE(x) #x\n#define NAME(x) QUOTE(x.h)\n#include NAME(CHOSEN)\n"
        "kernel void store(global int* out, number value) { *out = value; }"};
    const std::array<size_t, 2> lengths{std::strlen(strings[0]) - std::strlen("not passed"), 0};
    cl_program program = make(clCreateProgramWithSource, cl.context, 2U, strings.data(), lengths.data());
    CHECK(clBuildProgram(program, 0, nullptr, "-I include -DCHOSEN=chosen", nullptr, nullptr));
    CHECK(::unlink("here.h"));
    runStore(cl, program, -3);
}

void namesakes() {
    const Session cl;
    const char* source =
        "#include <sub/outer.h>\n#include <types.h>\n"
        "kernel void store(global int* out, number value) { *out = value; }";
    runStore(cl, cl.build(source, "-I include"), -3);
}

/// PoCL builds the second kernel, and runs out of stack if it ever has to compile it.
void unlaunched() {
    const Session cl;
    ::pthread_atfork([] { std::puts("a fork"); }, nullptr, nullptr);
    const std::string source = std::string(kStore) +
                               "int count(int n) { return n < 2 ? n : count(n - 1) + count(n - 2); }"
                               "kernel void recursive(global int* out) { *out = count(*out); }";
    cl_program program = cl.build(source.c_str());
    runStore(cl, program, 1);
    std::signal(SIGCHLD, [](int) { ::_exit(3); });
    std::signal(SIGSEGV, [](int) { ::_exit(4); });
    CHECK(clReleaseProgram(program));
    std::puts("released");
    // This one is held until the end.
    cl.build(source.c_str(), "-DAGAIN");
}

/// Lets go of a program while the driver's own thread is compiling its kernel.
void releasedEarly() {
    const Session cl;
    cl_program program = cl.build(kStore);
    cl_kernel kernel = make(clCreateKernel, program, "store");
    setArguments(kernel, cl.buffer(4), 1);
    cl.launch(kernel);
    CHECK(clReleaseKernel(kernel));
    ::usleep(5000);
    CHECK(clReleaseProgram(program));
    CHECK(clFinish(cl.queue));
}

void linked() {
    const Session cl;
    const std::array headers{cl.program("#include \"number.h\"\nint twice(int);"),
                             cl.program("typedef int number;"), cl.program("#error unused")};
    std::array<const char*, 3> names{"twice.h", "number.h", "unused.h"};
    const std::array parts{
        cl.program("#include \"twice.h\"\n"
                   "kernel void store(global int* out, number value) { *out = twice(value); }"),
        cl.program("int twice(int x) { return 2 * x; }")};
    CHECK(clCompileProgram(parts[0], 0, nullptr, "-w", 3, headers.data(), names.data(), nullptr, nullptr));
    CHECK(clCompileProgram(parts[1], 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr));
    runStore(cl, make(clLinkProgram, cl.context, 0U, nullptr, "", 2U, parts.data(), nullptr, nullptr), -5);
}

void rebuilt() {
    const Session cl;
    cl_program program = cl.program("kernel void store(global int* out, TYPE value) { *out = value; }");
    REQUIRE(clBuildProgram(program, 0, nullptr, "-DTYPE=nonsense", nullptr, nullptr) ==
            CL_BUILD_PROGRAM_FAILURE);
    CHECK(clBuildProgram(program, 0, nullptr, "-DTYPE=int", nullptr, nullptr));
    cl_kernel held = make(clCreateKernel, program, "store");
    REQUIRE(clBuildProgram(program, 0, nullptr, "-DTYPE=long", nullptr, nullptr) == CL_INVALID_OPERATION);
    CHECK(clReleaseKernel(held));
    runStore(cl, program, -1);
    // A finished launch holds its kernel a moment longer.
    while (clBuildProgram(program, 0, nullptr, "-DTYPE=uint", nullptr, nullptr) == CL_INVALID_OPERATION)
        ::usleep(10'000);
    runStore(cl, program, -1);
}

void notified() {
    const Session cl;
    static std::atomic<cl_kernel> kernel;
    const auto whenBuilt = [](cl_program program, void* data) {
        REQUIRE(data == &kernel);
        cl_kernel made = make(clCreateKernel, program, "store");
        const int value = 11;
        CHECK(clSetKernelArg(made, 1, sizeof value, &value));
        kernel = made;
    };
    cl_program program = cl.program("#warning heed this\nkernel void store(global int* out, int value) {}");
    CHECK(clBuildProgram(program, 0, nullptr, "", whenBuilt, &kernel));
    while (kernel == nullptr) ::usleep(1000);
    CHECK(clReleaseProgram(program));
    setArguments(kernel, cl.buffer(4));
    cl.run(kernel);
    CHECK(clReleaseKernel(kernel));
    ::_exit(0);
}

/// Some drivers cannot describe such a kernel, and fail to build it if asked to.
void bareKernel() {
    const Session cl;
    const char* source =
        "kernel void bare() {}\n"
        "__kernel void store(__global int* out, const int value) { if (out) *out = value; }";
    cl_program plain = cl.build(source);
    show(cl, plain);
    cl_kernel kernel = make(clCreateKernel, plain, "store");
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr));
    CHECK(clSetKernelArg(kernel, 1, sizeof(int), &kOneItem));
    cl.run(kernel);

    static std::atomic<int> notifications;
    for (const char* given : {"", "-Dstore=?"}) {
        cl_program program = cl.program(source);
        const int before = notifications;
        const cl_int status =
            clBuildProgram(program, 0, nullptr, given, [](cl_program, void*) { ++notifications; }, nullptr);
        while (notifications == before) ::usleep(1000);
        cl_build_status outcome = CL_BUILD_NONE;
        CHECK(clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_STATUS, sizeof outcome, &outcome,
                                    nullptr));
        std::printf("build %d: %d, then %d\n", notifications.load(), status, outcome);
    }
}

void killed() {
    const Session cl;
    runStore(cl, cl.build(kStore), 1);
    std::raise(SIGKILL);
}

void cached() {
    const Session cl;
    runStore(cl, cl.reload(cl.build(kStore)), 9);
    make(clCreateProgramWithBuiltInKernels, cl.context, 1U, &cl.device, "pocl.add.i8");
    ::_exit(0);
}

void intermediate() {
    const Session cl;
    cl_program program = make(clCreateProgramWithIL, cl.context, kStore, std::strlen(kStore));
    CHECK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    runStore(cl, program, 1);
}

/// Runs the binary in the file that `parameter` names.
void fromFile() {
    const Session cl;
    std::vector<unsigned char> binary(4 << 20);
    std::FILE* file = std::fopen(parameter, "rb");
    const size_t size = std::fread(binary.data(), 1, binary.size(), file);
    std::fclose(file);
    const unsigned char* place = binary.data();
    cl_program program = make(clCreateProgramWithBinary, cl.context, 1U, &cl.device, &size, &place, nullptr);
    CHECK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    runStore(cl, program, 1);
}

}  // namespace

int main(int argc, char** argv) {
    return runScenario(argc, argv,
                       {{"options", options},
                        {"headers", headers},
                        {"namesakes", namesakes},
                        {"unlaunched", unlaunched},
                        {"released-early", releasedEarly},
                        {"linked", linked},
                        {"rebuilt", rebuilt},
                        {"notified", notified},
                        {"bare-kernel", bareKernel},
                        {"killed", killed},
                        {"cached", cached},
                        {"intermediate", intermediate},
                        {"from-file", fromFile}});
}
