// late_loader RUNTIME CODE_OBJECT dlsym|hipGetProcAddress
// Links no HIP library, and opens one privately as Python's extensions do.

#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

void* runtime = nullptr;
bool askRuntime = false;

void* find(const char* name) {
    if (!askRuntime) return dlsym(runtime, name);
    using Lookup = int (*)(const char*, void**, int, std::uint64_t, void*);
    void* address = nullptr;
    reinterpret_cast<Lookup>(dlsym(runtime, "hipGetProcAddress"))(name, &address, 600, 0, nullptr);
    return address;
}

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(find(name));
    if (function && function(arguments...) == 0) return;
    std::fprintf(stderr, "%s failed\n", name);
    std::exit(1);
}

}  // namespace

int main(int argc, char** argv) {
    // A program may look for a runtime before it loads one.
    if (argc != 4 || dlsym(RTLD_DEFAULT, "hipMalloc") || !dlerror()) return 2;
    runtime = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    if (!runtime || dlsym(runtime, "hipNoSuchFunction")) return 2;
    askRuntime = std::string_view(argv[3]) == "hipGetProcAddress";

    void* out = nullptr;
    void* module = nullptr;
    void* place = nullptr;
    char tag = 1;
    call("hipMalloc", &out, sizeof(int));
    call("hipModuleLoad", &module, argv[2]);
    call("hipModuleGetFunction", &place, module, "place");
    for (int value = 40; value < 42; ++value) {
        void* arguments[] = {&tag, static_cast<void*>(&out), &value};
        call("hipModuleLaunchKernel", place, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
    }
    int result = 0;
    call("hipMemcpyDtoH", &result, out, sizeof result);
    std::printf("result %d\n", result);
}
