// Linked to an OpenCL library, as a Python module would be.

#include "capture/opencl/api.h"

extern "C" [[gnu::visibility("default")]] cl_int countPlatforms(cl_uint room, cl_platform_id* platforms,
                                                                cl_uint* count) {
    return clGetPlatformIDs(room, platforms, count);
}
