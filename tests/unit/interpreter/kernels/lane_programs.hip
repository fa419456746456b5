#include <hip/hip_runtime.h>

#include "tests/unit/interpreter/kernels/lane_programs.h"

using namespace lanescope::test;

struct Results {
    template <class T>
    __device__ void exact(T value) {
        *next++ = toBits(value);
    }
    template <class T>
    __device__ void near(T value, unsigned) {
        exact(value);
    }

    uint64_t* next;
};

#define EACH_LANE(program)                                                                  \
    extern "C" __global__ void program##_by_lane(const Inputs* inputs, uint64_t* results) { \
        const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;                        \
        Results out{results + item * kMaxResults};                                          \
        program(inputs[item], out);                                                         \
    }

// With inputs that all lanes share, the compiler uses scalar instructions.
#define EACH_GROUP(program)                                                          \
    extern "C" __global__ void program##_by_group(const Inputs* __restrict__ inputs, \
                                                  uint64_t* __restrict__ results) {  \
        Results out{results + blockIdx.x * kMaxResults};                             \
        program(inputs[blockIdx.x], out);                                            \
    }

EACH_LANE(integers)
EACH_GROUP(integers)
EACH_LANE(fields)
EACH_GROUP(fields)
EACH_LANE(singles)
EACH_LANE(doubles)
EACH_LANE(halves)
EACH_LANE(singleMaths)
EACH_LANE(doubleMaths)
EACH_LANE(control)
EACH_GROUP(control)
