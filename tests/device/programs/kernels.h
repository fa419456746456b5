#pragma once

// The kernels of the CUDA test programs, and the types of their arguments.

#include <vector_types.h>

#include <cstdint>

/// Pointers inside a struct that is passed by value, as PyTorch passes its tensors.
struct Views {
    int count;
    const int* input;
    int* output;
};

struct Link {
    const Link* next;
    long value;
};

enum class Mode : std::uint8_t { Slow = 1, Fast = 2 };

struct Base {
    short id;
};

struct Shape : Base {
    Mode mode;
    unsigned low : 3;
    int high : 5;
    float scale[2];
    float* data;
};

#ifdef __CUDACC__
__global__ void saxpy(int n, float a, const float* x, float* y);
__global__ void kinds(char letter, bool flag, short small, unsigned long long big, double real, float3 point,
                      Shape shape, const void* nothing);
__global__ void gridConstant(int before, const __grid_constant__ Views views, int after);
__global__ void addOne(int* total, int step);
__global__ void addTwice(int* total, int step);
__global__ void addThrice(int* total, int step);
__global__ void mark(int value);
/// Multiplies by `factors`, and counts its launches in `runs`.
__global__ void scaleViews(Views views);
__global__ void sumLinks(const Link* first, int* total);
__global__ void waitForFlag(const volatile int* flag, int* seen);
extern "C" __global__ void store(int* target, int value);

void setFactors(const int (&values)[4]);
int* addressOfRuns();
#endif
