// A chunk says what its thread was called when it took the chunk. These two functions tell of later changes.

#include <dlfcn.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdarg>

#include "capture/guest/lookup.h"
#include "capture/spool/guest.h"

namespace lanescope::guest {
namespace {

using SetName = int (*)(pthread_t thread, const char* name);

SetName systemSetName() {
    static constinit std::atomic<void*> found = nullptr;
    if (!found) found = systemDlsym()(RTLD_NEXT, "pthread_setname_np");
    return reinterpret_cast<SetName>(found.load());
}

/// A lookup waits for the loader's lock. Later, its holder may be a library's constructor that is waiting for
/// the very thread that names itself.
[[gnu::constructor]] void lookUpEarly() {
    systemSetName();
}

/// The id of another thread, or 0. The number of its clock holds it, and nothing else gives it away.
std::uint32_t idOf(pthread_t thread) {
    clockid_t clock = 0;
    return ::pthread_getcpuclockid(thread, &clock) == 0 ? static_cast<std::uint32_t>(~(clock >> 3)) : 0;
}

int setName(pthread_t thread, const char* name) {
    const bool isSelf = ::pthread_equal(thread, ::pthread_self()) != 0;
    // Once it has its name, it may be gone.
    const std::uint32_t other = !isSelf && spool::hasStoredRecords() ? idOf(thread) : 0;
    if (const int error = systemSetName()(thread, name); error != 0) return error;
    const spool::ErrnoGuard errnoGuard;
    if (isSelf) spool::storeNewThreadName();
    if (other != 0) spool::store(spool::RenameRecord{.number = other, .name = name});
    return 0;
}

}  // namespace
}  // namespace lanescope::guest

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int pthread_setname_np(pthread_t thread,
                                                                 const char* name) noexcept {
    return lanescope::guest::setName(thread, name);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int prctl(int option, ...) noexcept {
    std::array<unsigned long, 4> words{};
    std::va_list list;
    va_start(list, option);
    for (unsigned long& word : words) word = va_arg(list, unsigned long);
    va_end(list);
    // The C library's does no more than this, and looking it up is not safe between fork and exec.
    const auto result =
        static_cast<int>(::syscall(SYS_prctl, option, words[0], words[1], words[2], words[3]));
    if (option == PR_SET_NAME && result == 0) lanescope::spool::storeNewThreadName();
    return result;
}
