// Preloaded between the recorder and a real runtime, it makes the arrays that the emulated GPU cannot.

#include <cstdlib>

namespace {

int make(void** array) {
    *array = std::malloc(1);
    return 0;
}

int destroy(void* array) {
    std::free(array);
    return 0;
}

}  // namespace

// The arguments after the first are not read.
#pragma GCC visibility push(default)
extern "C" {
// clang-format off
int hipMallocArray(void** array) { return make(array); }
int hipMalloc3DArray(void** array) { return make(array); }
int hipMallocMipmappedArray(void** array) { return make(array); }
int hipArrayCreate(void** array) { return make(array); }
int hipArray3DCreate(void** array) { return make(array); }
int hipFreeArray(void* array) { return destroy(array); }
int hipArrayDestroy(void* array) { return destroy(array); }
// clang-format on
}
#pragma GCC visibility pop
