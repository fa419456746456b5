// late_loader [deep:]LIBRARY FUNCTION ...
// Is linked to no OpenCL library. Opens each library privately, and counts the platforms three times with its
// function.

#include <dlfcn.h>

#include <string_view>

#include "tests/support/scenario.h"

int main(int argc, char** argv) {
    REQUIRE(!::dlsym(RTLD_DEFAULT, "clGetPlatformIDs") && ::dlerror());
    for (int i = 1; i + 1 < argc; i += 2) {
        const bool deep = std::string_view(argv[i]).starts_with("deep:");
        void* library =
            ::dlopen(argv[i] + (deep ? 5 : 0), RTLD_NOW | RTLD_LOCAL | (deep ? RTLD_DEEPBIND : 0));
        REQUIRE(library);
        REQUIRE(!::dlsym(library, "clCreateFromD3D11BufferKHR") && ::dlerror());
        const auto count =
            reinterpret_cast<int (*)(unsigned, void*, unsigned*)>(::dlsym(library, argv[i + 1]));
        REQUIRE(count && !::dlerror());
        unsigned platforms = 0;
        for (int time = 0; time < 3; ++time) CHECK(count(0, nullptr, &platforms));
        report("platforms", platforms);
    }
}
