// HIP frees managed memory with munmap, which a card's driver hears about from the kernel. Unless we hear of
// it too, a stale pointer could reach whatever the host puts there next.

#include "capture/emulator/api/unmapping.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/emulator/api/support.h"

namespace lanescope::emulator {
namespace {

/// Null until this library's constructors run. Looking it up on first use could re-enter an allocator.
const auto nextMunmap = reinterpret_cast<int (*)(void*, std::size_t)>(dlsym(RTLD_NEXT, "munmap"));

}  // namespace

bool seesUnmapping() {
    Dl_info ours{};
    Dl_info first{};
    return dladdr(reinterpret_cast<void*>(&seesUnmapping), &ours) != 0 &&
           dladdr(dlsym(RTLD_DEFAULT, "munmap"), &first) != 0 && ours.dli_fbase == first.dli_fbase;
}

int unmap(void* address, std::size_t size) LANESCOPE_EXPORT_AS(munmap);
int unmap(void* address, std::size_t size) {
    // Its pages go once no kernel can reach them, by another call to this function.
    Runtime* runtime = Runtime::current();
    if (runtime && runtime->managedMemory().release(addressOf(address))) return 0;
    return nextMunmap ? nextMunmap(address, size) : static_cast<int>(syscall(SYS_munmap, address, size));
}

}  // namespace lanescope::emulator
