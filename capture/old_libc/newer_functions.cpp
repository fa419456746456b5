// What the code and its static libraries use of glibc 2.29 to 2.36, for the build that is linked to 2.28
// (cmake/OldLibc.cmake). It is all hidden, so the recorded program keeps its own C library's.

#include <pthread.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

namespace {

/// The older waits know only the wall clock. If that is set during one, it ends early or late.
timespec onWallClock(clockid_t clock, const timespec& deadline) {
    constexpr long kSecond = 1'000'000'000;
    timespec now{};
    timespec wall{};
    ::clock_gettime(clock, &now);
    ::clock_gettime(CLOCK_REALTIME, &wall);
    // A borrowed second keeps the nanoseconds positive.
    const long nanoseconds = wall.tv_nsec + deadline.tv_nsec - now.tv_nsec + kSecond;
    return {wall.tv_sec + (deadline.tv_sec - now.tv_sec) - 1 + nanoseconds / kSecond, nanoseconds % kSecond};
}

}  // namespace

// The C library's headers declare these with default visibility, which an attribute cannot override.
asm(".hidden __libc_single_threaded, gettid, closefrom, sem_clockwait");
asm(".hidden pthread_cond_clockwait, pthread_mutex_clocklock");

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

/// Zero is always right, and only forgoes a shortcut.
char __libc_single_threaded = 0;

pid_t gettid() noexcept {
    return static_cast<pid_t>(::syscall(SYS_gettid));
}

void closefrom(int lowest) noexcept {
    if (::syscall(SYS_close_range, lowest, ~0U, 0) == 0) return;
    // The kernel's own limit, unless that was raised.
    constexpr rlim_t kMostFiles = 1 << 20;
    rlimit limit{kMostFiles, kMostFiles};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    const auto end = static_cast<int>(std::min(limit.rlim_max, kMostFiles));
    for (int file = lowest; file < end; ++file) ::close(file);
}

int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* deadline) {
    const timespec until = onWallClock(clock, *deadline);
    return ::sem_timedwait(semaphore, &until);
}

int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock, const timespec* deadline) noexcept {
    const timespec until = onWallClock(clock, *deadline);
    return ::pthread_mutex_timedlock(mutex, &until);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* deadline) {
    const timespec until = onWallClock(clock, *deadline);
    return ::pthread_cond_timedwait(condition, mutex, &until);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
