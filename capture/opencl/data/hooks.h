#pragma once

// What the calls on programs, kernels and memory mean. opencl_functions.txt names these as hooks, which run
// around the driver's function, or with `through`, in its place. All of them run while recording is off too.
//
// References are counted before the driver's function runs: once that has freed an object, another thread
// may be given the same handle.

#include <memory>

#include "capture/guest/call.h"
#include "capture/opencl/api.h"

namespace lanescope::opencl::data {

template <class T>
T returned(const guest::Call& call) {
    return reinterpret_cast<T>(call.result());
}

// Programs: programs.cpp

struct NewSourceProgram {
    void after(guest::Call& call) const;
};

struct NewBinaryProgram {
    cl_uint count;
    const cl_device_id* devices;
    const size_t* lengths;
    const unsigned char* const* binaries;

    void after(guest::Call& call) const;
};

struct NewIntermediateProgram {
    const void* content;
    size_t length;

    void after(guest::Call& call) const;
};

struct NewBuiltInProgram {
    void after(guest::Call& call) const;
};

struct CountProgram {
    cl_program program;
    int change;

    void before(guest::Call& call) const;
};

/// For clGetProgramInfo.
struct AskProgram {
    cl_program program;
    cl_program_info name;

    void after(guest::Call& call) const;
};

// Building: builds.cpp

class Attempt;

/// For clBuildProgram, clCompileProgram and clLinkProgram.
struct BuildProgram {
    BuildStep step;
    /// Null for a link, which makes a new one.
    cl_program program;
    cl_uint deviceCount;
    const cl_device_id* devices;
    const char*& options;
    cl_program_callback& notify;
    void*& data;
    /// What is linked, or the headers of a compilation.
    cl_uint inputCount = 0;
    const cl_program* inputs = nullptr;
    const char* const* headerNames = nullptr;
    std::shared_ptr<Attempt> attempt = nullptr;

    void before(guest::Call& call);
    void after(guest::Call& call) const;
    void afterFailure(guest::Call& call) const { after(call); }
};

// Hiding the option that builds are given: argument_info.cpp and second_try.cpp

cl_int buildProgram(cl_program program, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                    cl_program_callback notify, void* data);
cl_int getProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t size,
                           void* value, size_t* sizeNeeded);
cl_int getKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t size, void* value,
                        size_t* sizeNeeded);

// Kernels: kernels.cpp and samplers.cpp

/// Applies --code. substitutes.cpp
struct ChooseProgram {
    cl_program& program;
    const char* name;

    void before(guest::Call& call) const;
};

/// The same for clCreateKernelsInProgram. It comes after NewKernels, and so runs inside it.
struct ReplaceKernels {
    cl_program program;
    const cl_kernel* kernels;

    void after(guest::Call& call) const;
};

struct NewKernel {
    void after(guest::Call& call) const;
};

struct NewKernels {
    cl_program program;
    const cl_kernel* kernels;

    void after(guest::Call& call) const;
};

struct ClonedKernel {
    cl_kernel original;

    void after(guest::Call& call) const;
};

struct CountKernel {
    cl_kernel kernel;
    int change;

    void before(guest::Call& call) const;
};

cl_int setKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value);

struct SetPointerArgument {
    cl_kernel kernel;
    cl_uint index;
    const void* pointer;

    void after(guest::Call& call) const;
};

struct SetExecutionInfo {
    cl_kernel kernel;
    cl_uint name;
    size_t size;
    const void* value;

    void after(guest::Call& call) const;
};

struct NewSampler {
    void after(guest::Call& call) const;
};

struct CountSampler {
    cl_sampler sampler;
    int change;

    void before(guest::Call& call) const;
};

// Memory: memory.cpp

/// A buffer, sub-buffer, image or pipe, however it was made.
struct NewMemoryObject {
    void after(guest::Call& call) const;
};

struct CountMemoryObject {
    cl_mem memory;
    int change;

    void before(guest::Call& call) const;
};

/// SVM, or Intel's unified shared memory.
struct NewSharedMemory {
    size_t size;
    MemoryKind kind;
    cl_device_id device = nullptr;

    void after(guest::Call& call) const;
};

struct FreeSharedMemory {
    static constexpr guest::Gate kGate = guest::Gate::TouchesMemory;
    void* const* pointers;
    cl_uint count = 1;
    Time began = 0;

    void before(guest::Call& call);
    void after(guest::Call& call) const;
};

// What a dump must not wait long for: user_events.cpp

/// A driver may hold back later commands while a callback runs, and that may be waiting for the dump.
struct ExpectCallback {
    void before(guest::Call& call) const;
};

struct NewUserEvent {
    void after(guest::Call& call) const;
};

struct SetUserEvent {
    cl_event event;
    cl_int status;

    void before(guest::Call& call) const;
};

}  // namespace lanescope::opencl::data
