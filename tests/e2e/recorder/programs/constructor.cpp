// A library that waits for the device while it is being loaded, and so while the loader's lock is held.

#include <cstddef>
#include <cstdlib>

extern "C" {
int hipMalloc(void** memory, std::size_t size);
int hipMemsetAsync(void* memory, int value, std::size_t size, void* stream);
int hipStreamAddCallback(void* stream, void (*callback)(void*, int, void*), void* data, unsigned flags);
int hipStreamCreate(void** stream);
int hipStreamSynchronize(void* stream);
}

namespace {

[[gnu::constructor]] void fillAndWait() {
    void* memory = nullptr;
    void* stream = nullptr;
    const auto nothing = [](void*, int, void*) {};
    if (hipMalloc(&memory, 64) != 0 || hipStreamCreate(&stream) != 0 ||
        hipMemsetAsync(memory, 0, 64, stream) != 0 ||
        hipStreamAddCallback(stream, nothing, nullptr, 0) != 0 || hipStreamSynchronize(stream) != 0)
        std::abort();
}

}  // namespace
