#pragma once

// cl_khr_command_buffer's functions, in both of their forms, whichever the installed headers have.

#include "capture/opencl/api.h"

using CreateBuffer = cl_command_buffer_khr(cl_uint, const cl_command_queue*, const cl_properties*, cl_int*);
using UseBuffer = cl_int(cl_command_buffer_khr);
using EnqueueBuffer = cl_int(cl_uint, cl_command_queue*, cl_command_buffer_khr, cl_uint, const cl_event*,
                             cl_event*);
using AddKernel = cl_int(cl_command_buffer_khr, cl_command_queue, const cl_properties*, cl_kernel, cl_uint,
                         const size_t*, const size_t*, const size_t*, cl_uint, const cl_uint*, cl_uint*,
                         cl_mutable_command_khr*);
using AddCopyEarly = cl_int(cl_command_buffer_khr, cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t,
                            cl_uint, const cl_uint*, cl_uint*, cl_mutable_command_khr*);
using AddCopy = cl_int(cl_command_buffer_khr, cl_command_queue, const cl_properties*, cl_mem, cl_mem, size_t,
                       size_t, size_t, cl_uint, const cl_uint*, cl_uint*, cl_mutable_command_khr*);
using UpdateCommands = cl_int(cl_command_buffer_khr, cl_uint, const cl_uint*, const void**);

inline constexpr cl_properties kBufferFlags = 0x1293;
inline constexpr cl_properties kMutableBuffer = 2;
inline constexpr cl_properties kUpdatableFields = 0x12B1;
inline constexpr cl_properties kGlobalSizeAndArguments = 2 | 8;

struct ArgumentUpdate {
    cl_uint index;
    size_t size;
    const void* value;
};

struct DispatchUpdate {
    cl_mutable_command_khr command;
    cl_uint argumentCount;
    cl_uint pointerCount;
    cl_uint executionInfoCount;
    cl_uint dimensions;
    const ArgumentUpdate* arguments;
    const void* pointers;
    const void* executionInfo;
    const size_t* offset;
    const size_t* global;
    const size_t* local;
};
