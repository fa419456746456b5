#include "capture/cuda/driver.h"

#include <dlfcn.h>

#include "capture/guest/lookup.h"

namespace lanescope::cuda {

void* driverSymbol(const char* symbol) {
    static void* const driver = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void* address = driver ? guest::systemDlsym()(driver, symbol) : nullptr;
    // The program must not find our error.
    if (!address) ::dlerror();  // NOLINT(concurrency-mt-unsafe): it is the thread's own.
    return address;
}

}  // namespace lanescope::cuda
