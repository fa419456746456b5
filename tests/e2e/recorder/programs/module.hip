// A code object that programs load while they run.

#include "tests/e2e/recorder/programs/log.h"

extern "C" {

__device__ int bias = 0;

__global__ void place(char tag, int* out, int value) {
    out[0] = tag + value + bias;
}

__global__ void noteTag(int tag, Log* log) {
    note(log, tag);
}
}
