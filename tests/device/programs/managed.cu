// The runtime sets managed variables up when a program starts, so they have a program of their own.

namespace counts {
__managed__ int table[2] = {1, 2};
}
__managed__ int calls;

template <class Body>
__global__ void apply(Body body) {
    body();
    ++calls;
}

int main() {
    calls = 10;
    int* target = &counts::table[1];
    int step = 5;
    apply<<<1, 1>>>([=] __device__ { *target += step; });
    return cudaDeviceSynchronize() == cudaSuccess && counts::table[1] == 7 && calls == 11 ? 0 : 1;
}
