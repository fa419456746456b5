// A classifier with a bug: its loss is a NaN.
// Build it with -DFIXED, or see docs/walkthroughs.md, which finds the kernel, lane and line at fault.
#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kClasses = 16;
constexpr int kSamples = 256;

__global__ void scale(const float* scores, float factor, float* logits) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    logits[i] = scores[i] * factor;
}

__global__ void softmax(const float* logits, float* chances) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    const float* own = logits + row * kClasses;
    float largest = 0;
#ifdef FIXED
    for (int k = 0; k < kClasses; ++k) largest = fmaxf(largest, own[k]);
#endif
    float sum = 0;
    for (int k = 0; k < kClasses; ++k) sum += expf(own[k] - largest);
    for (int k = 0; k < kClasses; ++k) chances[row * kClasses + k] = expf(own[k] - largest) / sum;
}

__global__ void squared_error(const float* chances, float* losses) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    const float miss = 1 - chances[row * kClasses + row % kClasses];
    losses[row] = miss * miss;
}

static void check(hipError_t status) {
    if (status == hipSuccess) return;
    std::fprintf(stderr, "softmax: %s\n", hipGetErrorString(status));
    std::exit(2);
}

static float* allocate(int count) {
    float* memory = nullptr;
    check(hipMalloc(&memory, count * sizeof(float)));
    return memory;
}

int main() {
    std::vector<float> given(kSamples * kClasses);
    for (std::size_t i = 0; i < given.size(); ++i) given[i] = std::sin(0.37F * i);
    // One sample is far surer of itself than the others.
    given[147 * kClasses + 147 % kClasses] = 25;

    float* scores = allocate(kSamples * kClasses);
    float* logits = allocate(kSamples * kClasses);
    float* chances = allocate(kSamples * kClasses);
    float* losses = allocate(kSamples);
    check(hipMemcpy(scores, given.data(), given.size() * sizeof(float), hipMemcpyHostToDevice));
    float loss = 0;
    for (int step = 1; step <= 4; ++step) {
        scale<<<kClasses, kSamples>>>(scores, step, logits);
        softmax<<<2, kSamples / 2>>>(logits, chances);
        squared_error<<<2, kSamples / 2>>>(chances, losses);
        std::vector<float> each(kSamples);
        check(hipMemcpy(each.data(), losses, kSamples * sizeof(float), hipMemcpyDeviceToHost));
        loss = 0;
        for (const float one : each) loss += one / kSamples;
        std::printf("Step %d: the loss is %f.\n", step, loss);
    }
    for (float* memory : {scores, logits, chances, losses}) check(hipFree(memory));
    return std::isnan(loss) ? 1 : 0;
}
