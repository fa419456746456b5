#pragma once

// OpenCL's declarations, and names for the types that its headers leave unnamed.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_ENABLE_BETA_EXTENSIONS
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

namespace lanescope::opencl {

using cl_result = cl_int;
using cl_execution_status = cl_int;

using cl_error_callback = void (*)(const char* text, const void* details, size_t size, void* data);
using cl_context_callback = void (*)(cl_context context, void* data);
using cl_memory_callback = void (*)(cl_mem memory, void* data);
using cl_program_callback = void (*)(cl_program program, void* data);
using cl_event_callback = void (*)(cl_event event, cl_int status, void* data);
using cl_free_callback = void (*)(cl_command_queue queue, cl_uint count, void** pointers, void* data);
using cl_native_kernel = void (*)(void* arguments);

}  // namespace lanescope::opencl
