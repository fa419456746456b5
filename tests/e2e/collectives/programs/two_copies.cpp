// two_copies PLUGIN LIBRARY: uses one copy of the library through a plugin that is linked to it, as PyTorch
// does, and another by looking its functions up. Built with AS_PLUGIN, this is that plugin.

#include <dlfcn.h>

#include <cstddef>

#include "tests/support/scenario.h"

namespace {

using InitAll = int(void** comms, int count, const int* devices);
using AllReduce = int(const void* from, void* to, std::size_t count, int type, int op, void* comm,
                      void* stream);
using Allocate = int(void** pointer, std::size_t size);

void use(InitAll* initAll, Allocate* allocate, AllReduce* allReduce, std::size_t count) {
    void* comm = nullptr;
    void* data = nullptr;
    CHECK(initAll(&comm, 1, nullptr));
    CHECK(allocate(&data, count));
    CHECK(allReduce(data, data, count, 0, 0, comm, nullptr));
}

}  // namespace

#ifdef AS_PLUGIN

extern "C" {
InitAll ncclCommInitAll;
Allocate ncclMemAlloc;
AllReduce ncclAllReduce;

[[gnu::visibility("default")]] void usePlugin() {
    use(ncclCommInitAll, ncclMemAlloc, ncclAllReduce, 11);
}
}

#else

int main(int, char** argv) {
    REQUIRE(dlsym(RTLD_DEFAULT, "ncclAllReduce") == nullptr);
    // The other copy comes first, so the plugin's cannot be found by its name alone.
    void* library = dlopen(argv[2], RTLD_NOW | RTLD_LOCAL);
    void* plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    REQUIRE(library && plugin);
    REQUIRE(dlsym(library, "ncclCommShrink") == nullptr);
    reinterpret_cast<void (*)()>(dlsym(plugin, "usePlugin"))();
    use(reinterpret_cast<InitAll*>(dlsym(library, "ncclCommInitAll")),
        reinterpret_cast<Allocate*>(dlsym(library, "ncclMemAlloc")),
        reinterpret_cast<AllReduce*>(dlsym(library, "ncclAllReduce")), 22);
    return reinterpret_cast<int (*)()>(dlsym(library, "hipDeviceSynchronize"))();
}

#endif
