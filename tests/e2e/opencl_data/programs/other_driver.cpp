// A layer that makes PoCL behave as the specification lets other drivers behave. It describes a kernel's
// parameters only if the source was compiled with -cl-kernel-arg-info (or always, with DESCRIBE_UNASKED set),
// links with no compiler's option, and builds in the background (unless BUILD_AT_ONCE is set). As NVIDIA's
// does, it fails with that option on a kernel that has no parameters. It has IL, pipes and Intel's unified
// shared memory, made of source, buffers and SVM. With LATE_ENDS, it reports the end of a memory object only
// once its handle may be another's, as NVIDIA's does. Only one thread may use it at a time.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <thread>
#include <utility>

namespace {

const cl_icd_dispatch* next;
cl_icd_dispatch own;

struct Program {
    bool hasSource = false;
    bool hasBareKernel = false;
    bool isDescribed = false;
    std::string options;
};

std::map<cl_program, Program>& programs = *new std::map<cl_program, Program>;
std::set<cl_mem>& pipes = *new std::set<cl_mem>;

cl_int answer(const void* value, size_t size, size_t room, void* into, size_t* needed) {
    if (into != nullptr && room < size) return CL_INVALID_VALUE;
    if (into != nullptr) std::memcpy(into, value, size);
    if (needed != nullptr) *needed = size;
    return CL_SUCCESS;
}

void noteOptions(cl_program handle, const char* options) {
    Program& program = programs[handle];
    program.options = options == nullptr ? "" : options;
    program.isDescribed =
        program.hasSource && (program.options.find("-cl-kernel-arg-info") != std::string::npos ||
                              std::getenv("DESCRIBE_UNASKED") != nullptr);
}

/// PoCL itself is always to describe parameters.
std::string forPocl(cl_program handle) {
    const Program& program = programs[handle];
    return program.options + " -cl-kernel-arg-info" +
           (program.hasBareKernel && program.isDescribed ? " -Dkernel=?" : "");
}

void changeBuilding() {
    own.clCreateProgramWithSource = [](cl_context context, cl_uint count, const char** strings,
                                       auto... rest) {
        cl_program program = next->clCreateProgramWithSource(context, count, strings, rest...);
        programs[program] = {.hasSource = true, .hasBareKernel = std::strstr(strings[0], "() {") != nullptr};
        return program;
    };
    own.clCreateProgramWithIL = [](cl_context context, const void* il, size_t size, cl_int* status) {
        const auto* text = static_cast<const char*>(il);
        return next->clCreateProgramWithSource(context, 1, &text, &size, status);
    };
    own.clBuildProgram = [](cl_program program, cl_uint count, auto devices, const char* options, auto notify,
                            void* data) {
        noteOptions(program, options);
        const std::string given = forPocl(program);
        if (notify == nullptr || std::getenv("BUILD_AT_ONCE") != nullptr)
            return next->clBuildProgram(program, count, devices, given.c_str(), notify, data);
        std::thread([=] { next->clBuildProgram(program, 0, nullptr, given.c_str(), notify, data); }).detach();
        return CL_SUCCESS;
    };
    own.clCompileProgram = [](cl_program program, cl_uint count, auto devices, const char* options,
                              auto... rest) {
        noteOptions(program, options);
        return next->clCompileProgram(program, count, devices, options, rest...);
    };
    own.clLinkProgram = [](cl_context context, cl_uint count, auto devices, const char* options,
                           cl_uint inputCount, const cl_program* inputs, auto notify, void* data,
                           cl_int* status) -> cl_program {
        if (options != nullptr && *options != '\0') {
            *status = CL_INVALID_LINKER_OPTIONS;
            return nullptr;
        }
        cl_program program =
            next->clLinkProgram(context, count, devices, nullptr, inputCount, inputs, notify, data, status);
        programs[program] = {.isDescribed = programs[inputs[0]].isDescribed};
        return program;
    };
    own.clGetProgramBuildInfo = [](cl_program program, cl_device_id device, cl_uint name, size_t room,
                                   void* into, size_t* needed) {
        if (name != CL_PROGRAM_BUILD_OPTIONS)
            return next->clGetProgramBuildInfo(program, device, name, room, into, needed);
        const std::string& options = programs[program].options;
        return answer(options.c_str(), options.size() + 1, room, into, needed);
    };
    own.clGetKernelArgInfo = [](cl_kernel kernel, cl_uint index, auto... rest) {
        cl_program program = nullptr;
        next->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
        if (programs[program].isDescribed) return next->clGetKernelArgInfo(kernel, index, rest...);
        const cl_int status =
            next->clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr);
        return status == CL_SUCCESS ? CL_KERNEL_ARG_INFO_NOT_AVAILABLE : status;
    };
}

void* allocateHostMemory(cl_context context, const void*, size_t size, cl_uint alignment, cl_int* status) {
    *status = CL_SUCCESS;
    return next->clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, size, alignment);
}

cl_int freeMemory(cl_context context, void* pointer) {
    next->clSVMFree(context, pointer);
    return CL_SUCCESS;
}

void addMemory() {
    own.clCreatePipe = [](cl_context context, cl_mem_flags flags, cl_uint size, cl_uint count, auto,
                          cl_int* status) {
        return *pipes.insert(next->clCreateBuffer(context, flags, size_t{size} * count, nullptr, status))
                    .first;
    };
    own.clGetMemObjectInfo = [](cl_mem object, cl_uint name, size_t room, void* into, size_t* needed) {
        const cl_mem_object_type pipe = CL_MEM_OBJECT_PIPE;
        if (name == CL_MEM_TYPE && pipes.contains(object))
            return answer(&pipe, sizeof pipe, room, into, needed);
        return next->clGetMemObjectInfo(object, name, room, into, needed);
    };
    own.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
        const std::map<std::string, void*> added{
            {"clHostMemAllocINTEL", reinterpret_cast<void*>(allocateHostMemory)},
            {"clMemFreeINTEL", reinterpret_cast<void*>(freeMemory)},
            {"clSetKernelArgMemPointerINTEL", reinterpret_cast<void*>(next->clSetKernelArgSVMPointer)},
            {"clEnqueueMemcpyINTEL", reinterpret_cast<void*>(next->clEnqueueSVMMemcpy)}};
        return added.contains(name) ? added.at(name)
                                    : next->clGetExtensionFunctionAddressForPlatform(platform, name);
    };
}

/// For a program whose buffers have one size, and are made from host memory.
void delayEnds() {
    static auto& callbacks = *new std::map<cl_mem, std::function<void()>>;
    static auto& due = *new std::function<void()>;
    static cl_mem released = nullptr;
    own.clSetMemObjectDestructorCallback = [](cl_mem object, auto notify, void* data) {
        callbacks[object] = [=] { notify(object, data); };
        return CL_SUCCESS;
    };
    own.clReleaseMemObject = [](cl_mem object) {
        due = callbacks[released = object];
        return CL_SUCCESS;
    };
    own.clCreateBuffer = [](cl_context context, cl_mem_flags flags, size_t size, void* content,
                            cl_int* status) {
        if (released == nullptr || content == nullptr)
            return next->clCreateBuffer(context, flags, size, content, status);
        cl_device_id device = nullptr;
        next->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, nullptr);
        cl_command_queue queue = next->clCreateCommandQueueWithProperties(context, device, nullptr, status);
        next->clEnqueueWriteBuffer(queue, released, CL_TRUE, 0, size, content, 0, nullptr, nullptr);
        return std::exchange(released, nullptr);
    };
    own.clSetKernelArg = [](auto... arguments) {
        if (due) std::exchange(due, {})();
        return next->clSetKernelArg(arguments...);
    };
}

}  // namespace

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    return answer(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
}

cl_int clInitLayer(cl_uint /*num_entries*/, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                   const cl_icd_dispatch** layer_dispatch_ret) {
    next = target_dispatch;
    own.clGetPlatformInfo = [](cl_platform_id platform, cl_uint name, size_t room, void* into,
                               size_t* needed) {
        if (name == CL_PLATFORM_NAME)
            return answer("Portable too", sizeof "Portable too", room, into, needed);
        return next->clGetPlatformInfo(platform, name, room, into, needed);
    };
    changeBuilding();
    addMemory();
    if (std::getenv("LATE_ENDS") != nullptr) delayEnds();
    *num_entries_ret = sizeof own / sizeof(void*);
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}
