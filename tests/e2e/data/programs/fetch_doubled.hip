// Stands in for a kernel of memory.hip. It has no device variables, which a graph could not pass on.

#include <hip/hip_runtime.h>

__global__ void fetch(const float* in, float* out, int at) {
    out[0] = 2 * in[at];
}
